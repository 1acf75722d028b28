package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/text"
)

func scores(graders []grade.Grader) []string {
	var names []string
	for _, g := range graders {
		names = append(names, g.Scores()...)
	}
	return names
}

// Metrics lists the metrics that the suite can have.
func (s *Suite) Metrics() []metric.Metric {
	metrics := append(metric.For(scores(s.graders)), graderMetrics(s.Suite)...)
	for _, l := range written(s.Suite) {
		if l.Metric.Concerns != nil && !has(metrics, l.Metric.Name) {
			metrics = append(metrics, l.Metric)
		}
	}
	return metrics
}

// Measure adds the figures to the samples of the whole suite.
func (s *Suite) Measure(r *result.Suite) error {
	for _, g := range s.graders {
		if err := g.Finish(r); err != nil {
			return err
		}
	}
	set, metrics := metric.Of(r.Samples), s.Metrics()
	values := metric.Values(metrics, set)
	r.Intervals = map[string][2]float64{}
	for _, m := range metrics {
		if value, known := values[m.Name]; known {
			r.Metrics[m.Name], r.Intervals[m.Name] = value, m.Measure.Interval(set)
		}
	}
	matrix := set.Confusion()
	r.Cases, r.Errors = r.Samples.Len(), set.Count(func(s *sample.Sample) bool { return s.Error != "" })
	r.Labels, r.Confusion, r.PerLabel, r.Confused = matrix.Labels, matrix.Dense(), matrix.Scores(), matrix.MostConfused()
	r.Latency, r.Slices = set.Histogram(), set.Slices()
	if len(s.Slices) > 0 && r.Slices == nil {
		r.Notef("`slices` has nothing to report, since no case has a label or a grader's score.")
	}
	noteGaps(r, set)
	s.noteGrading(r, set)
	return nil
}

// noteGaps says why the cost is unknown, and where latencies are missing.
func noteGaps(r *result.Suite, set *metric.Set) {
	priced := set.Count(func(s *sample.Sample) bool { return s.CostUSD != nil })
	unpriced := set.Count(func(s *sample.Sample) bool { return s.CostUSD == nil && s.Error == "" })
	switch {
	case r.Tally.UnknownModels[price.NoUsage]:
		r.Notef("The cost is unknown, since some requests recorded no usage. `evalgate inspect` shows in which runs.")
	case len(r.Tally.UnknownModels) > 0:
		models := strings.Join(slices.Sorted(maps.Keys(r.Tally.UnknownModels)), ", ")
		r.Notef("The cost is unknown: there is no price for %s. Add it under `prices`.", text.Excerpt(models, 300))
	case priced > 0 && unpriced > 0:
		r.Notef("The cost is unknown, since neither cost nor tokens are recorded in %s.", r.Part(unpriced))
	}
	timed := set.Count(func(s *sample.Sample) bool { return s.LatencyMS != nil })
	if !r.OwnTimings && timed > 0 && timed < r.Cases-r.Errors {
		r.Notef("Latency is recorded for only %s.", r.Part(timed))
	}
}
