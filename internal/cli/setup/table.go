package setup

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/text"
)

// sampleRows is how much of a file is read to tell what it is, and sampleTexts how many texts are kept.
const sampleRows, sampleTexts = 20_000, 200

// The names that a column is known by, best first. The gate finds the usual ones by itself.
var (
	usualText   = []string{"text", "body", "description", "message", "subject", "title"}
	usualLabel  = []string{"label", "category"}
	textNames   = append(slices.Clone(usualText), "ticket", "utterance", "query", "question", "sentence", "input", "content", "summary")
	labelNames  = append(slices.Clone(usualLabel), "intent", "expected", "expected_label", "true_label", "gold", "gold_label", "ground_truth", "y_true", "class", "queue")
	answerNames = []string{"prediction", "predicted", "predicted_label", "predicted_category", "predicted_intent", "pred", "y_pred"}
	otherNames  = []string{"id", "urgency", "priority", "max_priority", "critical", "requester"}
	knownNames  = slices.Concat(textNames, labelNames, answerNames, otherNames)

	namedAsAnswers = regexp.MustCompile(`(?i)pred|answers|(^|[^a-z])out(puts?)?([^a-z]|$)`)
	namedAsLabels  = regexp.MustCompile(`(?i)gold|truth|label|case|test|expected`)
)

// table is a file of labelled cases, or of predictions for one.
type table struct {
	path          string
	text, label   string   // the columns; a file may have ids instead of texts
	answers       []string // the columns that hold some classifier's answers
	labels        map[string]int
	texts         []string
	isPredictions bool
}

// readTable adds a file whose columns are those of cases or predictions.
func (s *survey) readTable(file string) {
	columns, order := sample(file)
	first := func(names ...string) string {
		if i := slices.IndexFunc(names, func(name string) bool { return columns[name] != nil }); i >= 0 {
			return names[i]
		}
		return ""
	}
	t := &table{path: file, text: first(textNames...), label: first(labelNames...), labels: map[string]int{}}
	if t.label == "" {
		t.label, t.isPredictions = first("prediction", "predicted"), true
	}
	if t.label == "" || t.text == "" && columns["id"] == nil {
		return
	}
	for _, label := range columns[t.label] {
		if label != "" {
			t.labels[text.Fold(label)]++
		}
	}
	if rows := len(columns[t.label]); rows < 2 || rows >= 50 && len(t.labels) > rows*9/10 { // captions, not categories
		return
	}
	for _, name := range order {
		if name != t.label && (slices.Contains(answerNames, name) || !slices.Contains(knownNames, name) && agrees(columns[name], columns[t.label])) {
			t.answers = append(t.answers, name)
		}
	}
	if t.answers == nil && (namedAsAnswers.MatchString(stem(file)) || t.text == "" && !namedAsLabels.MatchString(stem(file))) {
		t.isPredictions = true
	}
	texts := columns[t.text]
	for i := 0; i < len(texts); i += 1 + len(texts)/sampleTexts {
		t.texts = append(t.texts, texts[i])
	}
	s.tables = append(s.tables, t)
}

// sample reads the first rows into columns, and leaves out those that are empty throughout.
func sample(file string) (columns map[string][]string, order []string) {
	const mostColumns, mostBytes, mostFaults = 100, 16 << 20, 20
	spec := datafile.Spec{Lists: []string{"items", "cases", "predictions"}}
	for _, name := range knownNames {
		spec.Fields = append(spec.Fields, datafile.Field{Names: []string{name}})
	}
	columns = map[string][]string{}
	rows, size, faults := 0, 0, 0
	set := func(name, value string) {
		column := columns[name]
		if value = strings.TrimSpace(value); value == "" || len(column) > rows || column == nil && len(order) == mostColumns {
			return
		}
		if column == nil {
			order = append(order, name)
		}
		columns[name], size = append(append(column, make([]string, rows-len(column))...), value), size+len(value)
	}
	for row, err := range datafile.ReadFile(file, spec) {
		if rows == sampleRows || size > mostBytes || faults == mostFaults {
			break
		}
		if err != nil { // the gate's trial names it
			faults++
			continue
		}
		for i, name := range knownNames {
			if value := row.Values[i]; !strings.HasPrefix(value, "{\"") && !strings.HasPrefix(value, "[{") {
				set(name, value)
			}
		}
		for i, cell := range row.Cells[:min(len(row.Cells), len(row.Header))] {
			set(text.Key(row.Header[i]), cell)
		}
		for key, value := range gjson.Parse(row.JSON).ForEach {
			if value.Type != gjson.JSON {
				set(text.Key(key.Str), value.String())
			}
		}
		rows++
	}
	return columns, order
}

// agrees reports whether a column follows the labels well above chance (Cohen's
// kappa over 0.4). One that never differs is a copy of them, and would check nothing.
func agrees(column, labels []string) bool {
	given, expected := map[string]float64{}, map[string]float64{}
	var same, both, chance float64
	for i := range min(len(column), len(labels)) {
		if answer, label := text.Fold(column[i]), text.Fold(labels[i]); answer != "" && label != "" {
			given[answer]++
			expected[label]++
			if both++; answer == label {
				same++
			}
		}
	}
	for label, n := range expected {
		chance += n * given[label] / both
	}
	return same < both && 2*both > float64(len(labels)) && same-chance > 0.4*(both-chance)
}

// share is the part of the cases whose label is one of those given.
func (t *table) share(labels []string) float64 {
	var among, all float64
	for _, label := range labels {
		among += float64(t.labels[text.Fold(label)])
	}
	for _, n := range t.labels {
		all += float64(n)
	}
	return among / all
}
