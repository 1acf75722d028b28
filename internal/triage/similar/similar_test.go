package similar

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/llm"
)

type report struct {
	incident, text string
	signature      Signature
}

// readReports reads "# incident" lines, each followed by its reports as "subject | body".
func readReports(t testing.TB, name string) (reports []report) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	var incident string
	for line := range strings.Lines(string(data)) {
		if text := strings.Replace(strings.TrimSpace(line), " | ", "\n", 1); text[0] == '#' {
			incident = text
		} else {
			reports = append(reports, report{incident, text, Of(text)})
		}
	}
	return reports
}

// errorRates are means over random orders of arrival. As in live triage, a report joins the most similar incident, or starts one.
type errorRates struct {
	missed   float64 // of the reports that followed another of their incident, the share that paged again
	wrong    float64 // of all reports, the share that joined another incident
	silenced float64 // of the incidents, the share that never paged
}

func measure(t *testing.T, reports []report) (e errorRates) {
	t.Helper()
	const orders = 100
	incidents := map[string]bool{}
	for _, r := range reports {
		incidents[r.incident] = true
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range orders {
		var firsts []report
		seen, paged := map[string]bool{}, map[string]bool{}
		for _, i := range rng.Perm(len(reports)) {
			r, best, joined := reports[i], 0.0, ""
			for _, first := range firsts {
				if score, threshold := Score(r.signature, first.signature); score >= threshold && score > best {
					best, joined = score, first.incident
				}
			}
			if joined == "" && seen[r.incident] {
				e.missed += 1 / float64(orders*(len(reports)-len(incidents)))
			}
			if seen[r.incident] = true; joined == "" {
				firsts, paged[r.incident] = append(firsts, r), true
			} else if joined != r.incident {
				e.wrong += 1 / float64(orders*len(reports))
			}
		}
		e.silenced += float64(len(incidents)-len(paged)) / float64(orders*len(incidents))
	}
	t.Logf("missed %.1f%%, wrong %.1f%%, silenced %.1f%%", 100*e.missed, 100*e.wrong, 100*e.silenced)
	return e
}

// Nothing may be tuned on heldout.txt. With EVALGATE_TEST_EMBEDDINGS set to the address
// of a server that has all-MiniLM-L6-v2, this measures grouping with vectors.
func TestHeldOutReports(t *testing.T) {
	reports, limit := readReports(t, "heldout.txt"), errorRates{missed: 0.6, wrong: 0.005, silenced: 0.005}
	if server := os.Getenv("EVALGATE_TEST_EMBEDDINGS"); server != "" {
		source, err := embeddings.Open(embeddings.Options{Spec: llm.Spec{Model: "all-MiniLM-L6-v2", BaseURL: server}})
		if err != nil {
			t.Fatal(err)
		}
		for i, r := range reports {
			signatures, err := Embed(t.Context(), source, []string{r.text})
			if err != nil {
				t.Fatal(err)
			}
			reports[i].signature = signatures[0]
		}
	}
	if e := measure(t, reports); e.missed > limit.missed || e.wrong > limit.wrong || e.silenced > limit.silenced {
		t.Errorf("got %+v, want at most %+v", e, limit)
	}
}

func TestNoTuningReportIsGroupedWrongly(t *testing.T) {
	if e := measure(t, readReports(t, "tune.txt")); e.wrong > 0 || e.missed > 0.15 {
		t.Errorf("got %+v", e)
	}
}

func TestAFormsFixedTextDoesNotMakeReportsAlike(t *testing.T) {
	const form = "\nSubmitted with the contact form. Steps to reproduce: none given. Browser version, operating system, account plan, " +
		"attached screenshots, expected behaviour, actual behaviour: none given. I accept the privacy policy and the terms of use."
	for other, want := range map[string]bool{"Timesheets are down": false, "Payroll outage": true} {
		if score, threshold := Score(Of("Payroll is down"+form), Of(other+form)); score >= threshold != want {
			t.Errorf("%q scores %v", other, score)
		}
	}
}

func TestVectorsCountOnlyAboveTheirFloor(t *testing.T) {
	a, b := Of("Payroll is down"), Of("Monthly payroll run, salary transfers")
	a.Vector, b.Vector = vector.Vector{100, 30}, vector.Vector{100, -30} // a cosine of 0.83
	for floor, want := range map[float64]bool{0: true, 0.8: false} {
		a.Floor = floor
		if score, threshold := Score(a, b); score >= threshold != want {
			t.Errorf("over a floor of %v the score is %v", floor, score)
		}
	}
}
