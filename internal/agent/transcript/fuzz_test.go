package transcript_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/filetest"
)

// checkAnyInput holds for all bytes: there is a run or an error, and calls hold valid JSON.
func checkAnyInput(t *testing.T, path string, data []byte) {
	filetest.Write(t, path, string(data))
	silent := true
	for run, err := range transcript.Read(path, transcript.Options{TaskKey: "case.id"}) {
		if silent = false; err != nil {
			continue
		}
		for _, c := range run.Calls {
			if !json.Valid(c.Args) || c.Result != nil && !json.Valid(c.Result) {
				t.Errorf("not JSON: %s → %s", c.Args, c.Result)
			}
		}
	}
	if silent {
		t.Error("neither a run nor an error")
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.files[0].Data)
	}
	path := filepath.Join(f.TempDir(), "f.json")
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyInput(t, path, data) })
}

// A fuzzer seldom keeps JSON valid, so this takes away each key in turn, or gives it a value of another type.
func TestEveryKeyMayBeMissingOrOdd(t *testing.T) {
	path, key := filepath.Join(t.TempDir(), "f.json"), regexp.MustCompile(`"[\w.]+": ?`)
	odd := []string{"null", "[]", "{}", `""`, "-1e999", "[null]", `"["`, "NaN"}
	for _, s := range samples(t) {
		data := s.files[0].Data
		for i, at := range key.FindAllIndex(data, -1) {
			checkAnyInput(t, path, slices.Concat(data[:at[0]], []byte(`"other":`), data[at[1]:]))
			checkAnyInput(t, path, slices.Concat(data[:at[1]], []byte(odd[i%len(odd)]+`,"other":`), data[at[1]:]))
		}
	}
}
