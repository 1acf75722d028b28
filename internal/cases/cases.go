// Package cases reads labelled cases, for the gate and for training.
package cases

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Limits on labels. A column of free text taken for the labels passes them at once.
const (
	MaxLabels      = 2000
	MaxLabelLength = 200
)

// Columns names the columns that do not have their usual names.
type Columns struct {
	ID          string `yaml:"id"`
	Text        string `yaml:"text"`
	Label       string `yaml:"label"`
	Category    string `yaml:"category"` // another name for Label
	Urgency     string `yaml:"urgency"`
	MaxPriority string `yaml:"max_priority"`
	Critical    string `yaml:"critical"`
	Requester   string `yaml:"requester"`
}

// Options says how to read a file of cases.
type Options struct {
	Columns    Columns
	Answer     string   // a further column, read into Case.Answer
	Fields     []string // further columns, or keys of `metadata`, read into Case.Fields
	NeedFields int      // how many of them, from the first, the file must have
	NeedText   bool
	NeedLabel  bool // the file must have the column; a case may still leave it empty
	NoLabel    bool // a column of labels is not read
	Record     bool // keep all of each record, in Case.Record
	// Training also reads a tracker's export: `labels` may hold the label, which may be a LabelList, and `number` the id.
	Training bool
	// LabelSets is for a multi-label model: `labels` may hold the label, which becomes a set, as JoinLabels writes it.
	LabelSets bool
}

// Case is one ticket with what is expected of it. Labels keep their spelling.
type Case struct {
	ID          string // empty if the file gives none
	Text        string // with its subject line, if any, first
	Label       string
	MoreLabels  []string // only in training a multi-label model
	Urgency     string
	Requester   string
	Answer      string
	Record      string            // as a JSON object
	Fields      map[string]string // those of Options.Fields that are not empty
	MaxPriority int               // 0 if none
	Critical    bool
	Must, Never []string // actions
	PullRequest bool     // only in training: GitHub lists pull requests among the issues
	Place       diag.Place
}

// Labels returns Label and MoreLabels.
func (c *Case) Labels() []string { return append([]string{c.Label}, c.MoreLabels...) }

// Field returns a value for the rules, as live triage would for a ticket.
func (c *Case) Field(name string) string {
	switch name {
	case "requester":
		return c.Requester
	case "kind":
		return cmp.Or(c.Fields[name], "ticket")
	}
	return c.Fields[name]
}

// The order of the fields that spec asks for.
const (
	fieldID = iota
	fieldText
	fieldSubject
	fieldLabel
	fieldUrgency
	fieldMaxPriority
	fieldCritical
	fieldRequester
	fieldAnswer
	fieldPullRequest
	fieldMust
	fieldNever
	fieldMore // the first of Options.Fields
)

func (o Options) spec() datafile.Spec {
	field := func(named string, required bool, usual ...string) datafile.Field {
		if named != "" {
			return datafile.Field{Names: []string{named}, Required: true}
		}
		// The column of answers is never taken for another by its name alone.
		var names []string
		for i, name := range usual {
			if i == 0 || name != text.Key(o.Answer) {
				names = append(names, name)
			}
		}
		return datafile.Field{Names: names, Required: required}
	}
	guarded := func(named, usual string) datafile.Field {
		f := field(named, false, usual)
		f.Guarded = named == ""
		return f
	}
	c := o.Columns
	subject := field("", false, "subject", "title")
	if c.Text != "" {
		subject = datafile.Field{}
	}
	ids, labels, pullRequest := []string{"id"}, []string{"label", "category"}, datafile.Field{}
	if o.Training || o.LabelSets {
		labels = append(labels, "labels")
	}
	if o.Training {
		ids, pullRequest = []string{"number", "iid", "id"}, field("", false, "pull_request")
	}
	spec := datafile.Spec{Lists: []string{"items", "cases"}, Fields: []datafile.Field{
		fieldID:          field(c.ID, false, ids...),
		fieldText:        field(c.Text, o.NeedText, "text", "body", "description", "message", "subject", "title"),
		fieldSubject:     subject,
		fieldLabel:       field(cmp.Or(c.Label, c.Category), o.NeedLabel, labels...),
		fieldUrgency:     field(c.Urgency, false, "urgency"),
		fieldMaxPriority: guarded(c.MaxPriority, "max_priority"),
		fieldCritical:    guarded(c.Critical, "critical"),
		fieldRequester:   field(c.Requester, false, "requester"),
		fieldAnswer:      field(o.Answer, false),
		fieldPullRequest: pullRequest,
		fieldMust:        field("", false, "must"),
		fieldNever:       field("", false, "never"),
	}}
	if o.NoLabel {
		spec.Fields[fieldLabel] = datafile.Field{}
	}
	for i, name := range o.Fields {
		spec.Fields = append(spec.Fields, datafile.Field{Names: []string{name, "metadata." + name}, Required: i < o.NeedFields})
	}
	return spec
}

// Read yields the cases of a file, and an error for each fault in it.
func Read(path string, o Options) iter.Seq2[Case, error] {
	return func(yield func(Case, error) bool) {
		for row, err := range datafile.ReadFile(path, o.spec()) {
			var c Case
			if err == nil {
				c, err = o.fromRow(row.Values, diag.Place{File: path, Line: row.Line})
			}
			if err == nil && o.Record {
				c.Record = row.Object()
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

func (o Options) fromRow(v []string, at diag.Place) (Case, error) {
	c := Case{
		ID: v[fieldID], Text: v[fieldText], Label: v[fieldLabel], Urgency: v[fieldUrgency],
		Requester: v[fieldRequester], Answer: v[fieldAnswer], Place: at,
		PullRequest: strings.HasPrefix(v[fieldPullRequest], "{"),
		Must:        actionNames(v[fieldMust]), Never: actionNames(v[fieldNever]),
	}
	if subject := v[fieldSubject]; subject != "" && subject != c.Text {
		c.Text = strings.TrimSpace(subject + "\n" + c.Text)
	}
	for i, name := range o.Fields {
		if value := v[fieldMore+i]; value != "" {
			if c.Fields == nil {
				c.Fields = map[string]string{}
			}
			c.Fields[name] = value
		}
	}
	var err error
	if c.MaxPriority, err = text.Priority(v[fieldMaxPriority]); err != nil {
		return c, at.Errorf("max_priority: %w", err)
	}
	if c.Critical, err = text.Bool(v[fieldCritical]); err != nil {
		return c, at.Errorf("critical: %w", err)
	}
	switch {
	case c.Text == "" && o.NeedText:
		return c, at.Errorf("this case has no text; add one, or remove the case")
	case c.Text == "" && c.ID == "":
		return c, at.Errorf("this case has neither an id nor a text; add one")
	case o.Training: // it checks each label of a list
		return c, nil
	case o.LabelSets && c.Label != "":
		c.Label = JoinLabels(SplitLabels(c.Label))
		return c, nil
	}
	if names, isSet := LabelSet(c.Label); isSet {
		c.Label = JoinLabels(names)
		return c, CheckLabel(slices.MaxFunc(append(names, ""), func(a, b string) int { return len(a) - len(b) }), at)
	}
	return c, CheckLabel(c.Label, at)
}

// CheckLabel refuses a label that is too long to be one.
func CheckLabel(label string, at diag.Place) error {
	if len(label) > MaxLabelLength {
		return at.Errorf("the label %q is over the limit of %d bytes; is this the right column?", text.Excerpt(label, 40), MaxLabelLength)
	}
	return nil
}

// actionNames reads a list as JSON, Python or a spreadsheet's cell has it.
func actionNames(list string) []string {
	if list == "" {
		return nil
	}
	return strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`[]"',;|`, r) })
}
