package subject

import "testing"

func FuzzPrediction(f *testing.F) {
	f.Add(`{"id": 7, "label": "bug", "priority": "P2", "cost_usd": "0,5"}`)
	f.Add("{\"id\":\"a\",\"ID\":\"b\"}\u2028😀")
	f.Fuzz(func(t *testing.T, s string) {
		if _, a, err := readPrediction(s, true); err == nil && a.Label != "" && !a.Valid() {
			t.Errorf("took %+v", a)
		}
	})
}
