package sample

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/text"
)

// Grading is what it took to grade a sample. Most samples have none.
type Grading struct {
	Error    string  `json:"error,omitempty"`    // of the first grader that failed, and so gave no score
	Verdicts int32   `json:"verdicts,omitempty"` // of a judge
	Prose    int32   `json:"prose,omitempty"`    // those of them that decided an assertion
	CostUSD  float64 `json:"cost_usd,omitempty"`
	Unpriced bool    `json:"unpriced,omitempty"` // CostUSD lacks a verdict's
}

// GraderError says why a grader gave no score, or is "".
func (o *Output) GraderError() string {
	if o.Grading == nil {
		return ""
	}
	return o.Grading.Error
}

// IsGraders reports whether a score comes from an entry of `graders`. The others follow from what is stored.
func IsGraders(score string) bool {
	return score != Label && score != Priority && score != Actions && score != Checks && score != Reward
}

// Mean averages a score over the trials that have it, and counts them.
func (t Trials) Mean(name string) (mean float64, scored int) {
	for _, s := range t {
		if score, has := s.Score(name); has {
			mean, scored = mean+score.Value, scored+1
		}
	}
	return mean / float64(max(1, scored)), scored
}

// Expected is the fields of a case that its graders read, as lines of a key, a tab and
// a value, so that cases can be compared with ==. A key is a grader, a dot and a field.
type Expected string

// HumanVerdict stands in Expected for the field with people's verdict, whose value is Pass or Fail.
const HumanVerdict = "human verdict"

// The verdicts.
const (
	Pass = "pass"
	Fail = "fail"
)

// ExpectedOf sorts the fields, so that their order in a file plays no part.
func ExpectedOf(fields map[string]string) Expected {
	var b strings.Builder
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		b.WriteString(text.OneLine(key) + "\t" + strings.ReplaceAll(fields[key], "\n", " ") + "\n")
	}
	return Expected(b.String())
}

// All yields each key with its value.
func (e Expected) All(yield func(key, value string) bool) { Slices(e).All(yield) }

// Get gives the value under a key, or "".
func (e Expected) Get(key string) string {
	for k, value := range e.All {
		if k == key {
			return value
		}
	}
	return ""
}

// Disagrees says how a judge's score differs from people's verdict, or gives "".
func (s *Sample) Disagrees(grader string) string {
	human := s.Expected.Get(grader + "." + HumanVerdict)
	switch score, scored := s.Score(grader); {
	case human == "" || !scored || s.Error != "" || score.Full() == (human == Pass):
		return ""
	case human == Pass:
		return "people passed it and the judge did not: " + score.Why
	default:
		return "people failed it and the judge did not: " + score.Why
	}
}

// Record is the case or scenario as it was written: a JSON object, or "" where the suite has no graders.
func (a *Attempt) Record() string {
	if a.Scenario != nil {
		return string(a.Scenario.Record)
	}
	return a.Source.Record
}

// Field finds a value in a JSON object as a column is found: by any spelling, with
// dots into objects, or else under `metadata`. It is the zero Result if null or blank.
func Field(object, name string) gjson.Result {
	root, key := gjson.Parse(object), text.Key(name)
	v := member(root, key)
	if !v.Exists() {
		v = member(root, "metadata."+key)
	}
	if v.Type == gjson.Null || v.Type == gjson.String && strings.TrimSpace(v.Str) == "" {
		return gjson.Result{}
	}
	return v
}

func member(object gjson.Result, key string) (found gjson.Result) {
	if object.Type == gjson.String && json.Valid([]byte(object.Str)) { // a sheet's cell
		object = gjson.Parse(object.Str)
	}
	if !object.IsObject() {
		return found
	}
	head, rest, nested := strings.Cut(key, ".")
	for k, v := range object.ForEach {
		if name := text.Key(k.Str); name == key {
			return v
		} else if nested && name == head {
			found = member(v, rest)
		}
	}
	return found
}

// DropScores removes the scores with these names from an output that is not shared.
func (o *Output) DropScores(names []string) {
	o.Scores = slices.DeleteFunc(o.Scores, func(s Score) bool { return slices.Contains(names, s.Name) })
}
