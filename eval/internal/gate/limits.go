// Package gate turns metrics and their changes into findings, and findings into a verdict.
package gate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// exceeds reports whether a is above b by more than rounding can explain.
func exceeds(a, b float64) bool { return a-b > 1e-12*max(math.Abs(a), math.Abs(b)) }

// wording is a limit as the table of metrics shows it.
func wording(l suite.Limit) string {
	switch {
	case l.Bound == suite.Min:
		return "≥ " + l.Metric.Unit.Format(l.Value)
	case l.Bound == suite.Max:
		return "≤ " + l.Metric.Unit.Format(l.Value)
	case l.Value == 0:
		return "no " + direction(l)
	}
	return direction(l) + " ≤ " + allowance(l)
}

func direction(l suite.Limit) string { return strings.TrimPrefix(string(l.Bound), "max_") }

func allowance(l suite.Limit) string {
	if l.Relative() {
		return metric.Number.Format(100*l.Value) + "%"
	}
	return l.Metric.Unit.Change(l.Value)
}

// absolute applies a floor or a ceiling.
func (j *judge) absolute(l suite.Limit) (crossed bool) {
	value, known := j.Suite.Metrics[l.Metric.Name]
	if l.Metric.Name == metric.Errors {
		value, known = float64(j.Suite.Errors), true
	}
	if !known {
		j.absent(l)
		return false
	}
	if l.Bound == suite.Min && !exceeds(l.Value, value) || l.Bound == suite.Max && !exceeds(value, l.Value) {
		return false
	}
	got, limit := l.Metric.Unit.FormatPair(value, l.Value)
	f := result.Finding{Kind: result.Limit, Place: l.Place, Message: fmt.Sprintf("%s is %s, above the ceiling of %s", l.Metric.Title, got, limit)}
	switch {
	case l.Metric.Name == metric.Errors:
		f.Kind, f.Message = result.Errored, fmt.Sprintf("%s of %s errored", text.Grouped(j.Suite.Errors), j.Suite.Size())
		if l.Value > 0 {
			f.Message += ", and the gate allows " + limit
		}
		j.listSamples(&f, func(s *sample.Sample) string { return s.Error })
	case l.Metric.Name == metric.GraderErrors:
		f.Kind, f.Message = result.Errored, j.Suite.Part(int(value))+" could not be graded"
		if l.Value > 0 {
			f.Message += ", and the gate allows " + limit
		}
		j.listSamples(&f, (*sample.Sample).GraderError)
	case l.Metric.Name == metric.DecisionsChanged:
		f.Message = fmt.Sprintf("the decision changes for %s, and the gate allows %s", text.Count(int(value), "ticket"), limit)
		j.listRerouted(&f)
	case l.Metric.Name == metric.PassRate:
		f.Message = fmt.Sprintf("%s of %s failed: the pass rate is %s, below the floor of %s", text.Grouped(j.Suite.Totals.FailedRuns), j.Suite.Size(), got, limit)
		if l.Default && j.Suite.Varies {
			f.Hint = "Every run must pass unless the gate names another floor, as in `min: {pass_rate: 0.75}`."
		}
		j.listFailing(&f, sample.Checks)
	case l.Bound == suite.Min:
		f.Message = fmt.Sprintf("%s is %s, below the floor of %s", l.Metric.Title, got, limit)
		if l.Metric.ByScore {
			j.listFailing(&f, l.Metric.Score)
		}
		if l.Metric.Name == metric.WorstSlice {
			f.Message += ", where " + j.Suite.Slices[0].Name()
		}
		j.listConcerned(&f, l.Metric)
	}
	j.add(f, string(l.Bound), l.Metric.Name)
	return true
}

// absent refuses a written limit on a metric that has no value.
func (j *judge) absent(l suite.Limit) {
	if l.Default || l.NeedsBaseline() && j.Diff == nil && j.New {
		return
	}
	if l.NeedsBaseline() && j.Diff == nil {
		j.errs.Add(l.Place.Errorf("`%s` on `%s` needs a baseline. %s", l.Bound, l.Metric.Name, j.Suite.NotCompared))
		return
	}
	advice := "Provide that, or remove the limit."
	if i := slices.IndexFunc(j.Suite.Notes, func(note string) bool { return strings.HasPrefix(note, "The cost is unknown") }); i >= 0 && l.Metric.Unit == metric.Dollars {
		advice = j.Suite.Notes[i]
	}
	if _, label, _ := strings.Cut(l.Metric.Name, "."); label != "" && l.Metric.Concerns != nil {
		advice = fmt.Sprintf("There is no label %q%s", label, diag.Suggest(label, j.Suite.Labels))
	}
	j.errs.Add(l.Place.Errorf("the gate limits `%s`, which the suite %q does not have: it needs %s. %s", l.Metric.Name, j.Suite.Name, l.Metric.Needs, advice))
}
