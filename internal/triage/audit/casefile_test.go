package audit

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

func TestTheGateReadsTheTextThatWasTriaged(t *testing.T) {
	items := []ingest.Item{
		{Subject: "Site down", Body: "Since noon.\n\n\tat a.B.c(B.java:1)\n  indented \n---\n# end"},
		{Subject: "null"},
		{Body: "no"},
		{Subject: "Same", Body: "Same"},
		{Subject: "- a: [b", Body: "\x1b[31m \u2028 \u0085 é 👩‍🔧\r!"},
	}
	for _, name := range []string{"cases.yaml", "cases.jsonl"} {
		path := filepath.Join(t.TempDir(), name)
		for i, item := range items {
			made := []Case{{ID: fmt.Sprint(i), Subject: item.Subject, Body: item.Body, Requester: "a@example.com", Label: "1.0", MaxPriority: 2, Critical: true}}
			if added, err := AddCases(path, made); err != nil || added != 1 {
				t.Fatalf("%s: added %d, %v", name, added, err)
			}
		}
		read := 0
		for c, err := range cases.Read(path, cases.Options{NeedText: true, NeedLabel: true}) {
			if err != nil || c.Text != items[read].Text() || c.Label != "1.0" || c.Requester != "a@example.com" || c.MaxPriority != 2 || !c.Critical {
				t.Errorf("%s: got %#v, %v", name, c, err)
			}
			read++
		}
		if read != len(items) {
			t.Errorf("%s holds %d cases", name, read)
		}
	}
}
