package subject

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Question is a case as a subject sees it: never with its label.
type Question struct {
	ID        string `json:"id"` // the case's own, or one made from its text; unique in the suite
	Text      string `json:"text"`
	Requester string `json:"requester,omitempty"`
}

// Answer is what a subject said of one case. A nil pointer means "not given".
type Answer struct {
	Label      string          `json:"label,omitempty"`
	Text       string          `json:"answer,omitempty"`   // for graders, beside a label or in place of one
	Reported   json.RawMessage `json:"reported,omitempty"` // an object that may hold scores
	Urgency    string          `json:"urgency,omitempty"`
	Priority   int             `json:"priority,omitempty"`
	Confidence *float64        `json:"confidence,omitempty"`
	LatencyMS  *float64        `json:"latency_ms,omitempty"`
	CostUSD    *float64        `json:"cost_usd,omitempty"`
	Why        string          `json:"why,omitempty"`
	Error      string          `json:"error,omitempty"` // if set, the case is errored

	Timed bool      `json:"timed,omitempty"` // the latency was measured here, not reported
	Usage llm.Usage `json:"usage,omitzero"`
	// Settled marks an error that asking again would only repeat, at a price.
	Settled bool `json:"-"`
}

var labelTooLong = fmt.Sprintf("the answer is over the limit of %d bytes", cases.MaxLabelLength)

// Valid implements cache.Entry.
func (a Answer) Valid() bool {
	for _, amount := range []*float64{a.Confidence, a.LatencyMS, a.CostUSD} {
		if amount != nil && (*amount < 0 || *amount > maxAmount) {
			return false
		}
	}
	return a.Label+a.Text+a.Error != "" && a.Priority >= 0 && a.Priority <= text.MaxPriority
}

// into makes the answer an attempt's output. For graders it may be any text, of which a sample keeps the start.
func (a Answer) into(o *sample.Attempt, graded bool) {
	if graded {
		o.Answer, o.Reported = cmp.Or(a.Text, a.Label), string(a.Reported)
		a.Label = cmp.Or(a.Label, a.Text)
	}
	names, isSet := cases.LabelSet(a.Label)
	if isSet = isSet && len(a.Label) <= longestSet && (!graded || o.Label != ""); isSet {
		a.Label = cases.JoinLabels(names)
	}
	if graded && (!isSet || o.Label == "") {
		a.Label = sample.Shown(string(mask.JSON([]byte(text.Excerpt(a.Label, longestSet)))), cases.MaxLabelLength)
	}
	switch o.LatencyMS, o.CostUSD = a.LatencyMS, a.CostUSD; {
	case a.Error != "":
		o.Error = sample.Shown(a.Error, 1000)
	case a.Label == "" && graded:
		o.Error = "the subject gave no answer"
	case a.Label == "":
		o.Error = "the subject gave no label"
	case len(a.Label) > cases.MaxLabelLength && !graded && !isSet:
		o.Error = labelTooLong
	default:
		o.Got, o.Urgency, o.Confidence, o.Decision = a.Label, a.Urgency, a.Confidence, priorities[a.Priority]
		if a.Why != "" {
			o.Why = sample.Shown(a.Why, 300)
		}
	}
}

// priorities holds the decisions of a subject that names the priority itself; nil for none.
var priorities = func() (all [text.MaxPriority + 1]*sample.Decision) {
	for p := 1; p < len(all); p++ {
		all[p] = &sample.Decision{Priority: p}
	}
	return all
}()

// Reply takes the answer to the question at an index. It is safe for concurrent use.
type Reply func(index int, a Answer)

const (
	maxAmount  = 1e12
	longestSet = 10_000 // bytes
)

// textAnswers are further names for an answer in a suite with graders.
var textAnswers = []string{"answer", "output", "response"}

// The order of the fields of a prediction.
const (
	fieldID = iota
	fieldText
	fieldLabel
	fieldUrgency
	fieldPriority
	fieldConfidence
	fieldLatency
	fieldCost
	fieldWhy
	fieldError
	fieldAnswer // these two only from a command that has graders
	fieldScores
)

// prediction is a record in a file of predictions, or a line from a command, with the names that its answer may have.
func prediction(answer ...string) datafile.Spec {
	field := func(names ...string) datafile.Field { return datafile.Field{Names: names} }
	return datafile.Spec{Lists: []string{"items", "predictions"}, Fields: []datafile.Field{
		fieldID: field("id"), fieldText: field("text"),
		fieldLabel:   field(answer...),
		fieldUrgency: field("urgency"), fieldPriority: field("priority"), fieldConfidence: field("confidence"),
		fieldLatency: field("latency_ms"), fieldCost: field("cost_usd"), fieldWhy: field("why", "reason"), fieldError: field("error"),
	}}
}

// answerFrom reads the values of a prediction.
func answerFrom(v []string) (Answer, error) {
	a := Answer{Label: v[fieldLabel], Urgency: v[fieldUrgency], Why: v[fieldWhy], Error: v[fieldError]}
	if a.Error == "false" {
		a.Error = ""
	}
	if len(v) > fieldAnswer {
		if a.Text = v[fieldAnswer]; json.Valid([]byte(v[fieldScores])) {
			a.Reported = json.RawMessage(v[fieldScores])
		}
	}
	var err error
	if a.Priority, err = text.Priority(v[fieldPriority]); err != nil {
		return a, fmt.Errorf("priority: %w", err)
	}
	for _, amount := range []struct {
		name, value string
		into        **float64
	}{{"confidence", v[fieldConfidence], &a.Confidence}, {"latency_ms", v[fieldLatency], &a.LatencyMS}, {"cost_usd", v[fieldCost], &a.CostUSD}} {
		if amount.value == "" {
			continue
		}
		number, err := text.Number(amount.value)
		if err == nil && (number < 0 || number > maxAmount) {
			err = fmt.Errorf("%s is not between 0 and 1e12", amount.value)
		}
		if err != nil {
			return a, fmt.Errorf("%s: %w", amount.name, err)
		}
		*amount.into = &number
	}
	return a, nil
}
