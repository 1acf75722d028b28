package audit

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/evalgate/evalgate/internal/triage/state"
)

func TestReportShowsDrift(t *testing.T) {
	ctx, now := t.Context(), time.Now()
	store, err := state.Open(ctx, state.Location(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	err = store.Record(ctx, func(r *state.Recorder) error {
		add := func(daysAgo int, format string, args ...any) {
			r.Now = now.AddDate(0, 0, -daysAgo)
			if err := r.Audit(ctx, "", "", fmt.Appendf(nil, `{"at": %q, %s}`, r.Now.Format(time.RFC3339), fmt.Sprintf(format, args...))); err != nil {
				t.Fatal(err)
			}
		}
		const decision = `"type": "decision", "fingerprint": "f%d", "category": %q, "priority": %d, "confidence": %v, "rules_version": %q, "actions": [{"status": %q}]`
		add(15, decision, 0, "ancient", 1, 1, "a", "queued")
		for i := range 100 {
			add(10, decision, i, "bug", 3, 0.9, "a", "queued")
			add(2, decision, i, []string{"bug", "spam"}[i%2], 3+i%2, []float64{0.9, 0.5}[i%2], "b", []string{"queued", "held"}[i%2])
			add(1, decision, i, "again", 3, 0, "b", "duplicate")
		}
		add(1, `"type": "review", "category": "bug", "predicted_category": "spam"`)
		add(1, `"type": "review", "category": "spam", "predicted_category": "spam"`)
		for _, attempt := range []string{"a failed", "a done", "b failed"} {
			add(1, `"type": "action", "event": "attempted", "priority": 1, "key": %q, "status": %q`, attempt[:1], attempt[2:])
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	report, err := NewReport(ctx, store, now, 7*24*time.Hour)
	var out strings.Builder
	if err != nil || report.Write(&out) != nil {
		t.Fatal(err)
	}
	got := regexp.MustCompile(` +`).ReplaceAllString(out.String(), " ")
	for _, want := range []string{
		"Items 100 100", " had an action held 0.0% (0) 50.0% (50) +50.0 *", " corrected the label - 50.0% (1)", " failed - 50.0% (1)", " mean 90.0% 70.0% -20.0",
		" 10th percentile 90.0% 50.0% -40.0", " bug 100.0% (100) 50.0% (50) -50.0 *", " P4 0.0% (0) 50.0% (50) +50.0 *", " live 0.0% (0) 0.0% (0) +0.0",
		"New in this period: classifier , rules b.",
	} {
		if !strings.Contains(got, "\n"+want+"\n") || strings.Contains(got, "ancient") || strings.Contains(got, "again") {
			t.Fatalf("want %q in\n%s", want, &out)
		}
	}
}
