package suite

import (
	"maps"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// GraderTerms gives what each entry of `graders` demands, as a result stores it.
func (s *Suite) GraderTerms() (all []result.Grader) {
	for i, g := range s.Graders {
		stored := result.Grader{Name: g.Name}
		terms, _ := s.graders[i].Terms() // Terms reports the error
		for _, t := range terms {
			stored.Terms = append(stored.Terms, t.Value)
		}
		all = append(all, stored)
	}
	return all
}

// GradedBy returns the base's suite with head's graders, as far as the change leaves them as they were.
// Both sides are then scored by one program and one cache of verdicts, and no grader runs in the base's tree.
func (s *Suite) GradedBy(head *Suite) *Suite {
	if len(s.Graders) == 0 && s.Judge == nil {
		return s
	}
	cfg, now := *s.Suite, head.GraderTerms()
	cfg.Graders = config.Graders{} // not nil, since its answers are still more than labels
	before := s.GraderTerms()
	for i, g := range now {
		// One that is only renamed scores the base too, or accepting the new name would accept an unseen drop.
		renames := func(was result.Grader) bool {
			return !slices.ContainsFunc(now, was.KeptBy) && result.Grader{Name: g.Name, Terms: was.Terms}.KeptBy(g)
		}
		if slices.ContainsFunc(before, func(was result.Grader) bool { return was.KeptBy(g) || renames(was) }) {
			cfg.Graders = append(cfg.Graders, head.Graders[i])
		}
	}
	if len(s.Graders) == 0 {
		cfg.Graders = nil
	}
	if cfg.Judge = nil; s.Judge != nil && grade.SameJudge(s.Suite, head.Suite) {
		cfg.Judge = head.Judge
	}
	return Open(&cfg)
}

// GradesOutside says why grading takes more than the commit's files, or gives "".
func (s *Suite) GradesOutside() string {
	switch {
	case slices.ContainsFunc(s.Graders, func(g *config.Grader) bool { return len(g.Command) > 0 }):
		return "a grader is a command"
	case len(s.GradingModels()) > 0:
		return "a model grades it"
	}
	return ""
}

// graderMetrics lists the metrics that the entries of `graders` add.
func graderMetrics(cfg *config.Suite) (metrics []metric.Metric) {
	for _, g := range cfg.Graders {
		if metrics = append(metrics, metric.OfGrader(g.Name)); g.Human != "" {
			metrics = append(metrics, metric.Named(metric.Kappa+g.Name))
		}
	}
	return metrics
}

// noteGrading says what the judge decided, and makes a grader the headline where there is no label or check to be it.
func (s *Suite) noteGrading(r *result.Suite, set *metric.Set) {
	if judged := set.Count(func(s *sample.Sample) bool { return s.Grading != nil && s.Grading.Prose > 0 }); judged > 0 {
		r.Notef("A model decided prose assertions in %s. They are marked as judged, and may be wrong.", r.Part(judged))
	}
	if set.Count(func(s *sample.Sample) bool { return s.Grading != nil && s.Grading.Unpriced }) > 0 {
		r.Notef("The judge's cost is unknown: its model has no price, or its server counts no tokens. A price goes under `prices`.")
	}
	if len(s.Graders) == 0 {
		return
	}
	if accuracy, labelled := r.Metrics[metric.Accuracy]; labelled {
		if accuracy == 0 && len(r.Labels) > 0 {
			r.Notef("No answer equals its label, such as %q. If the answers are not meant to be labels, set `labelled: false`.", text.Excerpt(r.Samples.Find(func(s *sample.Sample) bool { return s.Label != "" }).Label, 60))
		}
		return
	}
	if set.Count(func(s *sample.Sample) bool { return s.Run != nil && s.Run.Decided > 0 }) > 0 {
		return
	}
	r.MainMetric = s.Graders[0].Name
	// Runs that were only graded pass no check, so a pass rate of 100% would mislead.
	if r.Metrics[metric.PassRate] == 1 {
		maps.DeleteFunc(r.Metrics, func(name string, _ float64) bool { return name == metric.PassRate || metric.Named(name).K() > 0 })
	}
}
