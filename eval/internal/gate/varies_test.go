package gate

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// agent simulates 20 tasks of 3 trials.
func agent(random *rand.Rand, reliability float64) *sample.Store {
	s := &sample.Store{}
	for i := range 60 {
		score := sample.Score{Name: sample.Checks}
		if random.Float64() < reliability {
			score.Value = 1
		}
		s.Keep(&sample.Attempt{ID: fmt.Sprint(i / 3), Output: sample.Output{Run: &sample.Run{}, Scores: []sample.Score{score}}})
	}
	return s
}

// classifier simulates 200 cases of 8 labels, each right by chance. Half have a
// max_priority, met by chance too, so that all three default limits are in play.
func classifier(random *rand.Rand, reliability float64) *sample.Store {
	s, prompt, late := &sample.Store{}, &sample.Decision{Priority: 1}, &sample.Decision{Priority: 2}
	for i := range 200 {
		a := sample.Attempt{ID: fmt.Sprint(i), Case: sample.Case{Label: fmt.Sprint(i % 8), MaxPriority: uint8(i % 2)}}
		a.Got, a.Decision = a.Label, prompt
		if random.Float64() >= reliability {
			a.Got = fmt.Sprint((i + 1 + random.IntN(7)) % 8)
		}
		if random.Float64() >= 0.9 {
			a.Decision = late
		}
		grade.Again(&a.Case, &a.Output)
		s.Keep(&a)
	}
	return s
}

func measured(s *suite.Suite, samples *sample.Store) *result.Suite {
	r := s.Blank()
	r.Samples, r.Cases, r.Metrics = samples, samples.Len(), metric.Values(s.Metrics(), metric.Of(samples))
	return r
}

// TestVaryingSubjects is the simulation behind the figures in the docs; -v prints them.
func TestVaryingSubjects(t *testing.T) {
	const rounds = 2000
	ofRuns := suite.Open(&config.Suite{Transcripts: config.Paths{{}}, Subject: &config.Subject{}, Varies: new(true),
		Gate: config.Gate{Min: yamlfile.Entries[config.Amount]{{Key: metric.PassRate}}}})
	ofCases := suite.Open(&config.Suite{Cases: config.Paths{{}}, Subject: &config.Subject{Column: "answer"}, Varies: new(true)})
	for _, c := range []struct {
		name        string
		subject     func(*rand.Rand, float64) *sample.Store
		config      *suite.Suite
		after       float64
		least, most float64
	}{
		{"agent, unchanged", agent, ofRuns, 0.9, 0.01, 0.055},
		{"agent, 90% to 75%", agent, ofRuns, 0.75, 0.55, 1},
		{"agent, 90% to 60%", agent, ofRuns, 0.6, 0.95, 1},
		{"classifier, unchanged", classifier, ofCases, 0.9, 0.01, 0.055},
		{"classifier, 90% to 85%", classifier, ofCases, 0.85, 0.3, 1},
		{"classifier, 90% to 80%", classifier, ofCases, 0.8, 0.8, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			random, failed := rand.New(rand.NewPCG(7, 7)), 0
			for range rounds {
				base, head := measured(c.config, c.subject(random, 0.9)), measured(c.config, c.subject(random, c.after))
				diff := compare.Suites(base, head, compare.Options{Metrics: c.config.Metrics(), Varies: true})
				head.Comparison = &diff.Counts
				findings, err := Suite(Input{Config: c.config, Suite: head, Diff: diff})
				if err != nil {
					t.Fatal(err)
				}
				failed += min(1, len(findings))
			}
			share := float64(failed) / rounds
			t.Logf("the gate failed %.1f%% of the time", 100*share)
			if share < c.least || share > c.most {
				t.Errorf("want between %v and %v", c.least, c.most)
			}
		})
	}
}
