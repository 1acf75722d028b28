package subject

import (
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// The names under which a file of predictions may have its answers. The last two may also hold the true label.
var (
	plainAnswers  = []string{"prediction", "predicted"}
	unsureAnswers = []string{"label", "category"}
	answerNames   = slices.Concat(plainAnswers, unsureAnswers)

	namesAnswer = regexp.MustCompile(`pred|answer|output|guess|response|result|hat$|^got$|classif|infer`)
	namesTruth  = regexp.MustCompile(`true|truth|gold|expect|target|reference|correct`)
	namesOther  = regexp.MustCompile(namesTruth.String() + `|score|prob|conf|time|token|_at$|_ms$|id$`)
)

// answerField finds the one field that holds a file's answers. Chosen record
// by record, a missing answer would fall back on the true label beside it.
func answerField(path string, graded bool) (string, error) {
	const sampled = 500
	var keys []string
	values, records := map[string][]string{}, 0
	for row, err := range datafile.ReadFile(path, prediction(answerNames...)) {
		if err != nil {
			continue // reported when the file is read
		}
		for key, value := range row.All {
			if !slices.Contains(keys, key) && len(keys) < sampled {
				keys = append(keys, key)
			}
			if records < sampled && value != "" {
				values[key] = append(values[key], text.Fold(value))
			}
		}
		if records++; row.Header != nil && records == sampled {
			break
		}
	}
	among := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(keys, name) })
	}
	candidates := among(plainAnswers)
	if len(candidates) == 0 {
		candidates = among(unsureAnswers)
		for _, key := range keys {
			if !isPredictionKey(key) && !namesOther.MatchString(key) && (namesAnswer.MatchString(key) || len(candidates) > 0 && mostlyAmong(values[key], values[candidates[0]])) {
				candidates = append(candidates, key)
			}
		}
	}
	at := diag.Place{File: path, Line: 1}
	switch last := len(candidates) - 1; {
	case last < 0:
		return unsureAnswers[0], nil // each case then errors, for want of an answer
	case last > 0:
		return "", at.Errorf("it is unclear whether the answers are under `%s`; name the field beside `predictions`, as in `field: %s`", strings.Join(candidates, "` or `"), candidates[last])
	case !isPredictionKey(candidates[0]) && (!graded || !slices.Contains(textAnswers, candidates[0])):
		return "", at.Errorf("no field is named `prediction` or `label`; if the answers are under `%s`, add `field: %[1]s` beside `predictions`", candidates[0])
	}
	return candidates[0], nil
}

func isPredictionKey(key string) bool {
	return slices.ContainsFunc(prediction(answerNames...).Fields, func(f datafile.Field) bool { return slices.Contains(f.Names, key) })
}

func mostlyAmong(values, labels []string) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !slices.Contains(labels, v) })) > len(values)
}

// MayBeTrueLabel reports whether a field of this name could hold the expected label instead of the answer.
func MayBeTrueLabel(field string) bool {
	return slices.Contains(unsureAnswers, field) || namesTruth.MatchString(field)
}
