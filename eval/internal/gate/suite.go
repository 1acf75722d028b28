package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Input is one measured suite, with its evidence chosen.
type Input struct {
	Config *suite.Suite
	Suite  *result.Suite
	Diff   *compare.Diff // nil without a baseline
	// Routing is nil with a Diff, which has its own. Without one, it is what an edit of the rules does to head's answers.
	Routing *compare.Routing
	New     bool         // no baseline can exist yet, so a limit that needs one waits
	Base    *suite.Suite // under --base, the suite as it was
}

type judge struct {
	Input
	findings []result.Finding
	errs     diag.List
	listed   map[*compare.Group]bool
	// floorListings has, for a score, the position of the finding that names its failing cases.
	floorListings map[string]int
}

// Suite applies every limit, and fills in the suite's table of metrics. An error means that it cannot judge.
func Suite(in Input) ([]result.Finding, error) {
	j := &judge{Input: in, listed: map[*compare.Group]bool{}, floorListings: map[string]int{}}
	s := j.Suite
	limits := slices.DeleteFunc(j.Config.Limits(), func(l suite.Limit) bool {
		return l.Default && l.Metric.Name == metric.MeanReward && (j.Diff == nil || !j.Diff.Rewarded || !s.Samples.Any(rewarded))
	})
	for _, name := range metric.Sorted(s.Metrics) {
		// With no reward recorded, the mean reward only repeats the pass rate.
		if name == metric.MeanReward && !s.Samples.Any(rewarded) &&
			!slices.ContainsFunc(limits, func(l suite.Limit) bool { return l.Metric.Name == name }) {
			continue
		}
		if name == metric.GraderErrors && s.Metrics[name] == 0 {
			continue
		}
		row := result.Row{Metric: name, Value: s.Metrics[name]}
		if before, after, compared := j.compared(name); compared {
			row.Before, row.After = &before, &after
		}
		s.Rows = append(s.Rows, row)
	}
	// In the order of the metrics, so that the main one leads and lists the cases.
	slices.SortStableFunc(limits, func(a, b suite.Limit) int { return metric.Compare(a.Metric.Name, b.Metric.Name) })
	for _, l := range limits {
		row := &result.Row{}
		if i := slices.IndexFunc(s.Rows, func(r result.Row) bool { return r.Metric == l.Metric.Name }); i >= 0 {
			row = &s.Rows[i]
		}
		var crossed bool
		if l.Bound == suite.Min || l.Bound == suite.Max {
			crossed = j.absolute(l)
		} else if crossed = j.relative(l, row); l.Default && row.Before == nil {
			continue
		}
		row.Limits, row.Failed = append(row.Limits, wording(l)), row.Failed || crossed
	}
	j.preferBroken()
	j.critical()
	j.hardFailures()
	j.noteUngated(limits)
	j.noteResolution(limits)
	return j.findings, j.errs.Err()
}

func rewarded(s *sample.Sample) bool { return s.Rewarded() }

func (j *judge) compared(name string) (before, after float64, ok bool) {
	if j.Diff == nil {
		return 0, 0, false
	}
	before, had := j.Diff.Before[name]
	after, has := j.Diff.After[name]
	return before, after, had && has
}

// add records a finding. Its ID comes from identity: the facts that make it this change and no other.
func (j *judge) add(f result.Finding, identity ...string) {
	f.Suite = j.Suite.Name
	j.findings = append(j.findings, Identify(f, identity...))
}

// Identify gives a finding its ID.
func Identify(f result.Finding, identity ...string) result.Finding {
	f.Place.Col = 0 // reports name lines
	f.ID = sample.Digest(append([]string{string(f.Kind), f.Suite}, identity...)...)
	return f
}

// noteUngated says which defaults a written `max_drop` has switched off.
func (j *judge) noteUngated(limits []suite.Limit) {
	var names, falls []string
	for _, name := range j.Config.DefaultDropLimits() {
		before, after, compared := j.compared(name)
		if !compared || slices.ContainsFunc(limits, func(l suite.Limit) bool { return l.Bound == suite.MaxDrop && l.Metric.Name == name }) {
			continue
		}
		if names = append(names, "`"+name+"`"); exceeds(before, after) {
			falls = append(falls, " Here "+movement(metric.Named(name), before, after)+".")
		}
	}
	if names != nil {
		j.Suite.Notef("`max_drop` switches off the default (no drop) for %s, since it names other metrics only.%s", strings.Join(names, " and "), strings.Join(falls, ""))
	}
}

// noteResolution says how small a drop the suite can tell from chance, where that matters.
func (j *judge) noteResolution(limits []suite.Limit) {
	s := j.Suite
	main := metric.Named(s.Terms().Main)
	if _, known := s.Metrics[main.Name]; !known {
		return
	}
	fewest, pairs := stats.SmallestNetLoss(0), cmp.Or(s.TaskCount, s.Cases)
	drop := new(float64(fewest) / float64(s.Cases))
	if j.Diff != nil {
		drop, pairs = j.Diff.Counts.DetectableDrop, j.Diff.Counts.Shared
	}
	allowed := 0.0
	for _, l := range limits {
		if l.Bound == suite.MaxDrop && l.Metric.Name == main.Name {
			allowed = l.Value
		}
	}
	var note string
	switch {
	case !s.Varies && allowed == 0:
		return
	case drop == nil || pairs < fewest:
		note = fmt.Sprintf("With %s the suite is too small to tell any drop in %s from chance. Add more.", text.Count(pairs, s.Terms().Task), main.Title)
	case allowed > 0 && exceeds(*drop, allowed):
		note = fmt.Sprintf("The suite is too small to detect the allowed drop of %s: the smallest drop in %s that it can tell from chance is %s. That would take at least %s.",
			main.Unit.Change(allowed), main.Title, main.Unit.Change(*drop), text.Count(max(s.Cases+1, int(math.Ceil(*drop/allowed*float64(s.Cases)-1e-9))), s.Terms().Trial))
	case s.Varies && 0 < s.TaskCount && s.TaskCount < s.Cases:
		note = fmt.Sprintf("The subject varies: the smallest drop in %s that this suite can detect is %s, and a drop of any size must reach at least %d tasks.",
			main.Title, main.Unit.Change(*drop), fewest)
	case s.Varies:
		note = fmt.Sprintf("The subject varies: the smallest drop in %s that this suite can detect is %s.", main.Title, main.Unit.Change(*drop))
	default:
		return
	}
	s.Notes = append(s.Notes, note)
}
