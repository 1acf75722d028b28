package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Bound is a kind of limit, named by its key.
type Bound string

// The kinds of limit.
const (
	Min       Bound = "min"
	Max       Bound = "max"
	MaxDrop   Bound = "max_drop"
	MaxGrowth Bound = "max_growth"
)

// Limit is one limit on one metric.
type Limit struct {
	Bound  Bound
	Metric metric.Metric
	config.Amount
	Default bool // not written: it holds only where the suite has the metric
	Place   diag.Place
}

// Relative reports whether the amount is a share of the baseline's value.
func (l Limit) Relative() bool { return l.Percent && l.Metric.Unit != metric.Share }

// NeedsBaseline reports whether the limit means nothing without a comparison.
func (l Limit) NeedsBaseline() bool {
	return l.Bound == MaxDrop || l.Bound == MaxGrowth || l.Metric.Name == metric.DecisionsChanged
}

func written(cfg *config.Suite) (limits []Limit) {
	g := cfg.Gate
	add := func(bound Bound, entries yamlfile.Entries[config.Amount]) {
		for _, e := range entries {
			limits = append(limits, Limit{Bound: bound, Metric: metric.Named(metricName(e.Key, cfg.Graders)), Amount: e.Value, Place: e.Place})
		}
	}
	add(Min, g.Min)
	add(Max, g.Max)
	add(MaxDrop, g.MaxDrop)
	add(MaxGrowth, g.MaxGrowth)
	return limits
}

// metricName leaves the label in a name such as recall.how-to as it is spelt, and spells a grader as `graders` does.
func metricName(key string, graders config.Graders) string {
	if g := graders.Find(key); g != nil {
		return g.Name
	}
	if kind, label, found := strings.Cut(key, "."); found {
		if g := graders.Find(label); g != nil && text.Key(kind)+"." == metric.Kappa {
			label = g.Name
		}
		return text.Key(kind) + "." + strings.TrimSpace(label)
	}
	return text.Key(key)
}

// DefaultDropLimits lists the metrics that may not fall unless `max_drop` is written.
func (s *Suite) DefaultDropLimits() []string {
	return slices.DeleteFunc([]string{metric.Accuracy, metric.MacroF1, metric.PriorityCompliance, metric.PassRate},
		func(name string) bool { return !has(s.Metrics(), name) })
}

// HasDefault reports whether a metric is held to a limit that was not written.
func (s *Suite) HasDefault(name string) bool {
	return slices.ContainsFunc(s.Limits(), func(l Limit) bool { return l.Default && l.Metric.Name == name })
}

// ErrorsAllowed is the ceiling on errors.
func (s *Suite) ErrorsAllowed() float64 { return s.ceiling(metric.Errors) }

// TooManyGraderErrors gives the first of the graders' errors if the gate does not allow so many, else nil.
func (s *Suite) TooManyGraderErrors(samples *sample.Store) error {
	failed := func(one *sample.Sample) bool { return one.GraderError() != "" }
	if first := samples.Find(failed); first != nil && float64(metric.Of(samples).Count(failed)) > s.ceiling(metric.GraderErrors) {
		return fmt.Errorf("on %s, %s", first.Name(), first.GraderError())
	}
	return nil
}

func (s *Suite) ceiling(name string) float64 {
	for _, l := range s.Limits() {
		if l.Bound == Max && l.Metric.Name == name {
			return l.Value
		}
	}
	return 0
}

// Limits lists every limit that holds: those written, then the defaults.
func (s *Suite) Limits() []Limit {
	limits, metrics := written(s.Suite), s.Metrics()
	add := func(bound Bound, name string, value float64) {
		m := metric.Named(name)
		named := slices.ContainsFunc(limits, func(l Limit) bool { return l.Bound == bound && l.Metric.Name == name })
		if !named && has(metrics, name) {
			limits = append(limits, Limit{Bound: bound, Metric: m, Amount: config.Amount{Value: value}, Default: true, Place: s.Place})
		}
	}
	add(Max, metric.Errors, 0)
	add(Max, metric.GraderErrors, 0)
	add(Min, metric.PassRate, 1)
	// Each grader tests something of its own, so an allowance for one frees no other.
	for _, g := range s.Graders {
		if s.Gate.MaxDrop == nil || len(s.Gate.MaxDrop) > 0 {
			add(MaxDrop, g.Name, 0)
		}
	}
	if s.Gate.MaxDrop == nil {
		for _, name := range s.DefaultDropLimits() {
			add(MaxDrop, name, 0)
		}
	}
	// The checks may all pass while the task fails, so naming the pass rate does not free the reward.
	if s.Gate.MaxDrop == nil || len(s.Gate.MaxDrop) > 0 && !slices.ContainsFunc(limits, func(l Limit) bool { return l.Bound == MaxDrop && l.Metric.K() > 0 }) {
		add(MaxDrop, metric.MeanReward, 0)
	}
	return limits
}

func has(metrics []metric.Metric, name string) bool {
	return slices.ContainsFunc(metrics, func(m metric.Metric) bool { return m.Name == name })
}

func validateLimits(cfg *config.Suite) error {
	var errs diag.List
	for _, g := range cfg.Graders {
		if _, taken := metric.Find(text.Key(g.Name)); taken {
			return g.Place.Errorf("`%s` is the name of a built-in metric; give the grader another, such as `answer_%[1]s`", g.Name)
		}
	}
	graded := scores(grade.For(cfg, nil))
	for _, l := range written(cfg) {
		errs.Add(l.validate(append(metric.For(graded), graderMetrics(cfg)...), graded != nil))
	}
	return errs.Err()
}

// validate refuses a limit that could never fail, or that points the wrong way.
func (l Limit) validate(metrics []metric.Metric, graded bool) error {
	m := l.Metric
	_, known := metric.Find(m.Name)
	switch {
	case !known && !has(metrics, m.Name):
		return l.Place.Errorf("unknown metric %q%s", m.Name, diag.Suggest(m.Name, metric.Names(metrics)))
	case graded && !has(metrics, m.Name) && (m.Concerns == nil || !has(metrics, m.Score)):
		return l.Place.Errorf("this suite does not measure `%s`; use one of %s", m.Name, strings.Join(metric.Names(metrics), ", "))
	case m.HigherIsBetter && (l.Bound == Max || l.Bound == MaxGrowth):
		return l.Place.Errorf("higher is better for `%s`; move it to `min` or `max_drop`", m.Name)
	case !m.HigherIsBetter && (l.Bound == Min || l.Bound == MaxDrop):
		return l.Place.Errorf("lower is better for `%s`; move it to `max` or `max_growth`", m.Name)
	case m.Measure == nil && (l.Bound == MaxDrop || l.Bound == MaxGrowth):
		return l.Place.Errorf("`%s` is not compared with the baseline; move it to `min` or `max`", m.Name)
	case l.Value < 0 && (m.Name != metric.MeanReward || l.Bound != Min):
		return l.Place.Errorf("the limit on `%s` is below 0; use 0 or more", m.Name)
	case m.Unit == metric.Share && l.Value > 1:
		return l.Place.Errorf("`%s` is a share between 0 and 1; write 0.8 or 80%%", m.Name)
	case strings.HasPrefix(m.Name, metric.Kappa) && l.Value > 1:
		return l.Place.Errorf("kappa is at most 1; write a floor such as 0.6")
	case l.Relative() && (l.Bound == Min || l.Bound == Max):
		return l.Place.Errorf("`%s` under `%s` is a plain number, not a percentage; remove the %%", m.Name, l.Bound)
	}
	return nil
}
