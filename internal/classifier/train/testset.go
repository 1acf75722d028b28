package train

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
)

// Split keeps a test set out of the cases. If there is a file at path, that is the test set, so that each new
// model is graded on the same cases. Otherwise Split draws a fifth of them, and returns the file to write.
func Split(all []cases.Case, path string, multiLabel bool) (training []cases.Case, file []byte, err error) {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		training, err = without(all, path)
		return training, nil, err
	}
	at := diag.Place{File: path}
	if !strings.EqualFold(filepath.Ext(path), ".jsonl") {
		return nil, nil, at.Errorf("a new test set is written as JSON lines; give `--test-set` a name that ends in .jsonl")
	}
	var out bytes.Buffer
	lines, withIDs := json.NewEncoder(&out), hasUniqueIDs(all)
	lines.SetEscapeHTML(false)
	for _, c := range all {
		// A text's hash decides, so that its copies stay together and a larger export splits the same way.
		if c.Label == weights.None || maskedFingerprint(c)>>16%5 != 0 {
			training = append(training, c)
			continue
		}
		row := testCase{Label: c.Label, Urgency: c.Urgency, Text: mask.Text(c.Text)}
		if withIDs {
			row.ID = c.ID
		}
		if multiLabel {
			row.Label, row.Labels = "", c.Labels()
		}
		if err := lines.Encode(row); err != nil {
			return nil, nil, err
		}
	}
	if out.Len() == 0 {
		return nil, nil, at.Errorf("there are too few cases to draw a test set from; add cases, or leave out `--test-set`")
	}
	return training, out.Bytes(), nil
}

type testCase struct {
	ID      string   `json:"id,omitempty"`
	Label   string   `json:"label,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Urgency string   `json:"urgency,omitempty"`
	Text    string   `json:"text"`
}

// without removes the cases that are in a file: those with the same words or, as a text may have been edited since, the same id.
func without(all []cases.Case, path string) ([]cases.Case, error) {
	ids, texts, byID := map[string]bool{}, map[uint64]bool{}, hasUniqueIDs(all)
	var errs diag.List
	for c, err := range cases.Read(path, cases.Options{NeedText: true, Training: true}) {
		errs.Add(err)
		ids[c.ID], texts[maskedFingerprint(c)] = true, true
	}
	return slices.DeleteFunc(all, func(c cases.Case) bool { return byID && ids[c.ID] || texts[maskedFingerprint(c)] }), errs.Err()
}

func maskedFingerprint(c cases.Case) uint64 {
	masked := mask.Text(c.Text)
	_, core := weights.Fingerprints(masked)
	return cmp.Or(weights.UntaggedFingerprint(masked), core)
}

// hasUniqueIDs is false for the exports of two repositories, whose numbers overlap.
func hasUniqueIDs(all []cases.Case) bool {
	seen := map[string]bool{"": true}
	for _, c := range all {
		if seen[c.ID] {
			return false
		}
		seen[c.ID] = true
	}
	return true
}
