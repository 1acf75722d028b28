package gate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/text"
)

// sideAlpha is the level for the default limits beside the main metric's. At
// 5% each, they would together fail an unchanged subject more often than that.
const sideAlpha = 0.005

// relative applies max_drop or max_growth.
func (j *judge) relative(l suite.Limit, row *result.Row) (crossed bool) {
	m := l.Metric
	if _, known := j.Suite.Metrics[m.Name]; j.Diff == nil || !known && !l.Default {
		j.absent(l)
		return false
	}
	before, after, compared := j.compared(m.Name)
	if !compared {
		return j.uncompared(l)
	}
	allowed := l.Value
	if l.Relative() {
		allowed *= math.Abs(before)
	}
	if m.HigherIsBetter && !exceeds(before, after+allowed) || !m.HigherIsBetter && !exceeds(after, before+allowed) {
		return false
	}
	f := result.Finding{Kind: result.Regression, Place: l.Place, Message: movement(m, before, after)}
	if l.Value > 0 {
		f.Message += ", and the gate allows " + allowance(l)
	}
	// A change that chance could explain is known by its metric alone, or no run could ever repeat it.
	identity := []string{m.Name}
	if j.Suite.Varies || j.Suite.OwnTimings && m.Unit == metric.Milliseconds {
		level := stats.Alpha
		if l.Default && m.Name != j.Suite.Terms().Main {
			level = sideAlpha
		}
		chance := m.Chance(j.Diff.Pairs)
		if row.Noise = chance > level; row.Noise {
			j.noteNoise(m, f.Message, level)
			return false
		}
		f.Message += fmt.Sprintf(" (one-sided p = %.2g)", chance)
	} else if m.Unit != metric.Milliseconds {
		identity = append(identity, j.cause(m, before, after))
	}
	if fell := j.Diff.Fell(m.Score); m.ByScore {
		if m.Score == j.Suite.Terms().Main && !j.listed[fell] {
			f.Message += "; " + flips(j.Suite)
		}
		j.list(&f, fell)
	} else if concerns := j.concerned(m); concerns != nil {
		for was, now := range j.Diff.Pairs {
			if before, _ := was.Sum(m.Score); before > 0 && concerns(now[0]) {
				if worst, why := now.Worst(m.Score); why != "" {
					addItem(&f, result.Item{ID: worst.Name(), Detail: why, Place: worst.Place()})
				}
			}
		}
	}
	j.add(f, identity...)
	return true
}

// noteNoise says, of the first change that chance could explain, what would settle it.
func (j *judge) noteNoise(m metric.Metric, change string, level float64) {
	s := j.Suite
	if s.Caveat != "" {
		return
	}
	s.Caveat, s.Headline = result.WithinNoise, change+", which is within noise"
	if needed := m.TasksNeeded(j.Diff.Pairs, level); needed > 0 {
		s.Headline += "; about " + text.Count(needed, s.Terms().Task) + " would settle it"
	}
}

// cause identifies a drop by the cases behind it where there are such, since its size moves with the base.
func (j *judge) cause(m metric.Metric, before, after float64) string {
	switch {
	case m.HigherIsBetter && j.Diff.Fell(m.Score).Count > 0:
		return j.Diff.Fell(m.Score).Digest
	case before == 0:
		return strconv.FormatFloat(after, 'g', 2, 64)
	}
	return strconv.FormatFloat(after/before-1, 'g', 2, 64)
}

// uncompared handles a limit on a metric that one side lacks on what both have.
func (j *judge) uncompared(l suite.Limit) (crossed bool) {
	m, name := l.Metric, l.Metric.Name
	_, had := j.Diff.Before[name]
	isNew := j.Base != nil && !slices.ContainsFunc(j.Base.Limits(), func(b suite.Limit) bool { return b.Bound == l.Bound && b.Metric.Name == name })
	switch {
	case had:
		j.add(result.Finding{Kind: result.Regression, Place: l.Place, Message: l.Metric.Title + " was measured in the baseline, and no longer is"}, name, "lost")
		return true
	case j.ungraded(m.Score):
	case l.Default || isNew || j.Diff.Counts.Shared == 0 && j.Diff.Removed.Count > 0:
	case j.Suite.OwnTimings && l.Metric.Unit == metric.Milliseconds:
		j.errs.Add(l.Place.Errorf("the baseline has no %s, since a committed one leaves out evalgate's own timings; limit it under `max` instead", name))
	default:
		j.errs.Add(l.Place.Errorf("the baseline has no %s to compare with; refresh it with `evalgate baseline`", name))
	}
	return false
}

// movement words a change: "accuracy fell 1.8 points (91.2% → 89.4%)".
func movement(m metric.Metric, before, after float64) string {
	verb, size := "rose", m.Unit.Change(after-before)
	if after < before {
		verb = "fell"
	}
	if m.Unit != metric.Share && !m.HigherIsBetter && before > 0 {
		size = metric.Number.Format(math.Abs(100*(after/before-1))) + "%"
	}
	from, to := m.Unit.FormatPair(before, after)
	return fmt.Sprintf("%s %s %s (%s → %s)", m.Title, verb, size, from, to)
}

// flips words a comparison: "79 cases broke, 24 were fixed".
func flips(s *result.Suite) string {
	c := s.Comparison
	if s.MainMetric != "" {
		lower := text.Count(c.Broke, s.Terms().Task)
		if c.Broke == 0 {
			lower = "no " + s.Terms().Task
		}
		return strings.TrimSuffix(fmt.Sprintf("%s scored lower on it, %s higher", lower, text.Grouped(c.Fixed)), ", 0 higher")
	}
	broke := text.Count(c.Broke, s.Terms().Task) + " broke"
	if c.Broke == 0 {
		broke = "no " + s.Terms().Task + " broke"
	}
	switch c.Fixed {
	case 0:
		return broke
	case 1:
		return broke + ", 1 was fixed"
	}
	return broke + ", " + text.Grouped(c.Fixed) + " were fixed"
}

// list names a group's items under the first finding that concerns it.
func (j *judge) list(f *result.Finding, group *compare.Group) {
	if !j.listed[group] {
		j.listed[group] = true
		f.Items, f.More = group.Items, group.Count-len(group.Items)
	}
}
