package classify_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/train"
	"github.com/evalgate/evalgate/internal/filetest"
)

// sample is what the first release trained from v1.csv, and v1-answers.jsonl is what that
// release answered with it. Never regenerate either: they stand for users' committed models.
const sample = "testdata/v1.model"

func loadSample(t *testing.T) *classify.Model {
	t.Helper()
	m, err := classify.Load(sample)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func terms(evidence []classify.Evidence) (terms []string) {
	for _, e := range evidence {
		terms = append(terms, e.Term)
	}
	return terms
}

// On another processor, this also shows that training gives the same bytes there.
func TestTheEmbeddedModelIsTheCorpusTrained(t *testing.T) {
	all, err := train.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	weights, _, err := train.Run(t.Context(), all, train.Options{})
	if err != nil {
		t.Fatal(err)
	}
	fresh, err := weights.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := classify.Load("default.model"); err != nil { // the checks that Default skips
		t.Error(err)
	}
	if embedded, err := os.ReadFile("default.model"); err != nil || !bytes.Equal(fresh, embedded) {
		t.Fatalf("default.model is out of date; run go generate ./engine/classify (read error: %v)", err)
	}
}

func TestAReleasedModelAnswersAsItsReleaseDid(t *testing.T) {
	answers, err := os.ReadFile("testdata/v1-answers.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	m := loadSample(t)
	if m.Version() != "ddeaddffaa53" {
		t.Errorf("the version is %s, which would make stored baselines look stale", m.Version())
	}
	for line := range bytes.Lines(answers) {
		var want struct {
			classify.Answer
			Text     string
			Evidence []classify.Evidence
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if got, why := m.Classify(want.Text), m.Explain(want.Text); got != want.Answer || !slices.Equal(why, want.Evidence) {
			t.Errorf("got %+v for %v, want %+v", got, why, want)
		}
	}
}

func TestWholeWordsAreTheEvidence(t *testing.T) {
	m := loadSample(t)
	for text, want := range map[string][2]string{
		"DOWN!":       {"outage", "down"},
		"Refunded":    {"billing", "refunded"}, // a form that training never saw
		"invoicce":    {"billing", "invoicce"},
		"our receipt": {"billing", "receipt"}, // of the same family as invoice
		"請求書":         {"billing", "請求"},
	} {
		if got, why := m.Classify(text).Category, terms(m.Explain(text)); got != want[0] || !slices.Contains(why, want[1]) {
			t.Errorf("%q is %s for %q, want %q", text, got, why, want)
		}
	}
	for _, text := range []string{"downtown", "markdown", "", "?!", "qzx vbnm"} {
		if got, why := m.Classify(text), m.Explain(text); got.Confidence != 0 || len(why) > 0 {
			t.Errorf("%q holds no evidence, yet got %+v for %v", text, got, why)
		}
	}
	if why := terms(m.ExplainUrgency("it is down")); len(why) == 0 || why[0] != "down" {
		t.Errorf("the urgency rests on %q", why)
	}
}

func TestTrainedOn(t *testing.T) {
	if m := loadSample(t); !m.TrainedOn(" the SITE is\ndown.") || m.TrainedOn("The site is down today") {
		t.Error("a text is known by its words, and by all of them")
	}
}

func TestTheDefaultModelFromManyGoroutines(t *testing.T) {
	var group sync.WaitGroup
	for text, want := range map[string][2]string{
		"Production is down for all customers": {"outage", "critical"},
		"Please send a copy of the invoice":    {"billing", "normal"},
		"Buy cheap backlinks and followers":    {"spam", "low"},
	} {
		group.Go(func() {
			for range 200 {
				if got := classify.Default().Classify(text); [2]string{got.Category, got.Urgency} != want {
					t.Errorf("%q got %+v, want %q", text, got, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestOwnTerms(t *testing.T) {
	plain := loadSample(t)
	m, err := plain.WithTerms(filetest.Temp(t, "terms.yaml", `terms:
  - {any_of: [code red, sev1], category: OUTAGE, urgency: high}
  - {any_of: drill, category: outage, weight: -9}`))
	if err != nil {
		t.Fatal(err)
	}
	const text = "Code  Red, sev1: the invoice"
	if got := m.Classify(text); got.Category != "outage" || got.Urgency != "high" {
		t.Errorf("got %+v", got)
	}
	if why := m.Explain(text); why[0] != (classify.Evidence{Term: "code red", Weight: 2}) || slices.Contains(terms(why), "sev1") {
		t.Errorf("the entry should count once: %v", why)
	}
	if m.Classify("drill: we are down").Category == "outage" {
		t.Error("a negative weight did nothing")
	}
	if plain.Classify(text).Category != "billing" || plain.Version() == m.Version() {
		t.Error("the terms should make a new model and leave the first alone")
	}
}

func TestErrorsInTerms(t *testing.T) {
	_, err := loadSample(t).WithTerms(filetest.Temp(t, "terms.yaml", `terms:
  - {any_of: a, category: outgae}
  - {any_of: b}
  - {any_of: c*, urgency: low, weight: 1000}`))
	for _, want := range []string{`terms.yaml:2:27: the model has no category "outgae"; did you mean "outage"`, "terms.yaml:3:5: a term needs", "not a wildcard", "-100 to 100"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBadModelFiles(t *testing.T) {
	content, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	good := string(content)
	for _, c := range []struct{ content, want string }{
		{"", "not an evalgate model"},
		{"text,label\n", "not an evalgate model"},
		{good[:20], "damaged"},
		{good[:len(good)-1], "damaged"},
		{strings.Replace(good, "outage", "outagf", 1), "damaged"},
		{strings.ReplaceAll(good, "\n", "\r\n"), "damaged"},
		{strings.Replace(good, "\n\x01", "\n\x63", 1), "has format 99"},
		{"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
	} {
		if _, err := classify.Load(filetest.Temp(t, "m.model", c.content)); err == nil || !strings.Contains(err.Error(), "m.model: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func BenchmarkClassify(b *testing.B) {
	all, err := train.BuiltIn()
	if err != nil {
		b.Fatal(err)
	}
	m, i := classify.Default(), 0
	b.ReportAllocs()
	for b.Loop() {
		m.Classify(all[i%len(all)].Text)
		i++
	}
}

func BenchmarkTrain(b *testing.B) {
	all, err := train.BuiltIn()
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, _, err := train.Run(b.Context(), all, train.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := classify.Load("default.model"); err != nil {
			b.Fatal(err)
		}
	}
}

func TestATrainedModelDoubtsUnfamiliarTextAndKnowsCopies(t *testing.T) {
	var all []cases.Case
	for _, thing := range []string{"card", "parcel", "order", "refund", "letter", "key", "ticket", "voucher"} {
		for _, day := range []string{"today", "now", "this week"} {
			all = append(all, cases.Case{Text: "where is my " + thing + " " + day, Label: "track"},
				cases.Case{Text: "Re: cancel my " + thing + " " + day + ". Thanks!", Label: "cancel"})
		}
	}
	weights, _, err := train.Run(t.Context(), all, train.Options{})
	if err != nil {
		t.Fatal(err)
	}
	file, err := weights.Encode()
	if err != nil {
		t.Fatal(err)
	}
	m, err := classify.Load(filetest.Temp(t, "m.model", string(file)))
	if err != nil {
		t.Fatal(err)
	}
	if got := m.Classify("where is my parcel"); got.Category != "track" || got.Confidence < 0.8 || got.OutOfScope {
		t.Errorf("a familiar text got %+v", got)
	}
	for _, text := range []string{"where is my grandmother's famous goulash usually served during Hungarian winters", "wo ist meine Bestellung geblieben, where"} {
		if got := m.Classify(text); got.Confidence >= 0.5 || !got.OutOfScope {
			t.Errorf("%q got %+v", text, got)
		}
	}
	if !m.TrainedOn("Fwd: where is my card today? Thank you") || !m.TrainedOn("cancel my key now") || m.TrainedOn("cancel my key") {
		t.Error("a copy may add or lack a greeting or closing, and nothing else")
	}
}
