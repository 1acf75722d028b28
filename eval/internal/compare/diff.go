// Package compare compares a suite's samples with its baseline's, task by task.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/text"
)

// Options says how to compare.
type Options struct {
	Metrics  []metric.Metric
	Varies   bool
	Recorded bool // the texts are recorded prompts
	Rescore  bool // score the baseline's answers against the new labels
	// Regraded names the baseline's graders that were edited or removed. Suites sets it.
	Regraded []string
	graders  []string // of either side
}

// Diff is how a suite differs from its baseline.
type Diff struct {
	Options
	Counts result.Comparison
	Base   *result.Suite // nil if only the tests were compared

	// The metrics of each side, over what both have. They are computed from the
	// samples: the figures written in a baseline are never trusted.
	Before, After             map[string]float64
	F1Change                  map[string]float64 // by folded label
	LabelsBefore, LabelsAfter []metric.LabelScore
	SlicesBefore, SlicesAfter []metric.Slice
	// Whole has the baseline's metrics over all of its tasks, if some are not compared.
	Whole map[string]float64

	// Critical cases that broke, and tasks that did, fail the gate whatever else was fixed.
	Critical, Tasks, Unrewarded Group
	// Worsened tasks failed already, and now fail a check that held.
	Worsened Group

	// Changes to the tests.
	Removed, Relabelled, Unlabelled, Reworded, Eased, Reexpected, Resliced Group
	// Refielded cases have another expected field, and Unscored ones have lost a grader's score.
	Refielded, Unscored Group
	// Trained lists the cases that have become training data.
	Trained Group

	Routing  Routing
	Rewarded bool // the baseline has recorded rewards

	*pairing
	samples    *sample.Store // head's
	looseTexts bool
	excluded   []bool // by head's task: the baseline's answer was to another test
	moves      map[string]*moves
}

// moves sums up how one score changed.
type moves struct {
	fell              Group
	rose, tasks, size int
	lost, gained      float64
}

// Fell lists the tasks in which a score fell, the largest fall first.
func (d *Diff) Fell(score string) *Group { return &d.movesOf(score).fell }

func (d *Diff) movesOf(score string) *moves {
	if d.moves[score] == nil {
		d.moves[score] = &moves{}
	}
	return d.moves[score]
}

// Suites compares two suites of one kind.
func Suites(base, head *result.Suite, o Options) *Diff {
	o.Regraded = regraded(base, head)
	for _, g := range slices.Concat(base.Graders, head.Graders) {
		o.graders = append(o.graders, sample.Without([]string{g.Name}, o.graders)...)
	}
	d := Tests(base.Samples, head.Samples, o)
	d.Base, d.moves = base, map[string]*moves{}
	var before, after metric.Set
	uneven := false
	for was, now := range d.Pairs {
		counted := min(len(was), len(now))
		before.Add(was, counted)
		after.Add(now, counted)
		d.addMoves(was, now, counted)
		d.Routing.Add(now[0], was[0].Got, was[0].Decision)
		// A released baseline does not say what was trained on, so there only a fixed case counts.
		if now[0].Trained && !was[0].Trained && (base.SubjectDigest != "" || !was[0].Answers(now[0].Label) && now[0].Answers(now[0].Label)) {
			d.Trained.addCase(now[0], "")
		}
		d.Rewarded = d.Rewarded || was[0].Run != nil && was[0].Rewarded()
		d.Counts.Shared, uneven = d.Counts.Shared+1, uneven || len(was) != len(now)
	}
	d.Before, d.After, d.F1Change = metric.Values(o.Metrics, &before), metric.Values(o.Metrics, &after), map[string]float64{}
	for name, m := range d.moves {
		// An extra run is a new case, however it ends: only the flips move the mean.
		if value, known := d.Before[name]; known && uneven && !o.Varies {
			d.After[name] = value + (m.gained-m.lost)/float64(m.size)
		}
	}
	if d.Counts.Shared < d.base.Len() {
		d.Whole = metric.Values(o.Metrics, metric.Of(base.Samples))
	}
	d.LabelsBefore, d.LabelsAfter, d.SlicesBefore, d.SlicesAfter = before.Confusion().Scores(), after.Confusion().Scores(), before.Slices(), after.Slices()
	for _, score := range d.LabelsAfter {
		d.F1Change[text.Fold(score.Label)] += score.F1
	}
	for _, score := range d.LabelsBefore {
		d.F1Change[text.Fold(score.Label)] -= score.F1
	}
	c, main := &d.Counts, d.movesOf(head.Terms().Main)
	c.DecisionsChanged = d.Routing.changed
	c.Broke, c.Fixed, c.DetectableDrop = main.fell.Count, main.rose, main.detectable()
	c.Removed, c.Reworded, c.Relabelled = d.Removed.Count, d.Reworded.Count, d.Relabelled.Count+d.Unlabelled.Count
	c.McNemarP = stats.McNemar(c.Broke, c.Fixed)
	return d
}

// Pairs yields the trials of each task that both sides have.
func (d *Diff) Pairs(yield func(was, now sample.Trials) bool) {
	for i := range d.partner {
		if was, now := d.trials(i); was != nil && !yield(was, now) {
			return
		}
	}
}

// trials gives head's task and its partner, or nil, both held to the same demands:
// the case's as they are now, and the checks as they were, since adding one is free.
func (d *Diff) trials(task int) (was, now sample.Trials) {
	now = d.headTrials(task)
	if d.partner[task] == none || d.excluded[task] {
		return nil, now
	}
	was = d.base.At(int(d.partner[task]))
	if d.graders != nil {
		was, now = d.alikeScores(was, now)
	}
	if c := now[0].Case; !c.ExpectsAs(was[0].Case) {
		was = edited(was, func(s *sample.Sample) { s.Case = c; grade.Again(c, s.Output) })
	}
	if slices.ContainsFunc(now, excused) {
		now = edited(now, func(s *sample.Sample) {
			if i := slices.IndexFunc(s.Scores, func(s sample.Score) bool { return s.Name == sample.Checks }); excused(s) {
				s.Scores[i] = sample.PassFail(sample.Checks, "")
			}
		})
	}
	return was, now
}

func excused(s *sample.Sample) bool { return s.Run != nil && s.Run.Excused }

// edited changes copies of the trials, whose outputs may be shared.
func edited(trials sample.Trials, edit func(*sample.Sample)) sample.Trials {
	copies := make(sample.Trials, len(trials))
	for i, s := range trials {
		copies[i] = new(*s)
		copies[i].Output = new(*s.Output)
		copies[i].Scores = slices.Clone(s.Scores)
		edit(copies[i])
	}
	return copies
}

const rounding = 1e-9

// flips is the least that a score must have lost, or gained, in a task's trials to give these totals.
func flips(was, now sample.Trials, score string) (lost, gained float64) {
	if sample.IsGraders(score) {
		before, _ := was.Mean(score)
		after, _ := now.Mean(score)
		change := (after - before) * float64(min(len(was), len(now)))
		if math.Abs(change) < rounding {
			return 0, 0
		}
		return max(0, -change), max(0, change)
	}
	before, scored := was.Sum(score)
	after, kept := now.Sum(score)
	if !scored || !kept && score == sample.Reward {
		return 0, 0
	}
	moreHits := after - before
	moreMisses := float64(len(now)-len(was)) - moreHits
	if lost, gained = min(-moreHits, moreMisses), min(moreHits, -moreMisses); lost < rounding && gained < rounding {
		return 0, 0
	}
	return max(0, lost), max(0, gained)
}

func (d *Diff) addMoves(was, now sample.Trials, counted int) {
	var critical *result.Item
	for _, score := range was[0].Scores {
		m := d.movesOf(score.Name)
		lost, gained := flips(was, now, score.Name)
		m.tasks, m.size, m.lost, m.gained = m.tasks+1, m.size+counted, m.lost+lost, m.gained+gained
		if gained > 0 {
			m.rose++
		}
		if lost == 0 {
			continue
		}
		worst, why := now.Worst(score.Name)
		item := result.Item{ID: worst.Name(), Detail: why, Place: worst.Place()}
		before, _ := was.Sum(score.Name)
		after, _ := now.Sum(score.Name)
		if len(was) > 1 || len(now) > 1 {
			item.Detail = fmt.Sprintf("%.3g/%d → %.3g/%d: %s", before, len(was), after, len(now), why)
		}
		switch {
		case sample.IsGraders(score.Name):
			move := ScoreMove(was, now, score.Name)
			item.Detail, why = move+": "+why, move
		case score.Name == sample.Reward:
			item.Detail, why = fmt.Sprintf("reward %.3g → %.3g", before/float64(len(was)), after/float64(len(now))), ""
		case worst.Run != nil:
			why = worst.Run.Failed // what the check found may differ on every run
		}
		m.fell.addSized(item, identity(worst)+why, lost/float64(counted))
		// One trial that flips is no evidence against a subject that varies.
		collapsed := before == float64(len(was)) && after == 0 && len(now) > 1
		switch {
		case was[0].Critical || now[0].Critical:
			critical = cmp.Or(critical, &item)
		case score.Name == sample.Checks && (!d.Varies || collapsed):
			d.Tasks.Add(item, item.ID)
		case score.Name == sample.Reward && was.Successes() == len(was) && now.Successes() < len(now):
			d.Unrewarded.Add(item, item.ID)
		}
	}
	if critical != nil {
		d.Critical.Add(*critical, identity(now[0])+critical.Detail)
	}
	if keys, names := brokenChecks(was, now); keys != nil {
		d.Worsened.Add(result.Item{ID: now[0].Name(), Detail: strings.Join(names, "; "), Place: now[0].Place()}, identity(now[0])+strings.Join(keys, " "))
	}
}

// ChangeOf says how head's task changed, and gives the baseline's trials of it, if it has any.
func (d *Diff) ChangeOf(task int) (result.Change, sample.Trials) {
	was, now := d.trials(task)
	var change result.Change
	if d.partner[task] == none && !d.folded[task] {
		return result.Added, nil
	}
	if keys, _ := brokenChecks(was, now); was != nil && keys != nil {
		return result.Broke, was
	}
	for i := 0; was != nil && i < len(was[0].Scores); i++ {
		if lost, gained := flips(was, now, was[0].Scores[i].Name); lost > 0 {
			return result.Broke, was
		} else if gained > 0 {
			change = result.Fixed
		}
	}
	return change, was
}

// Fall is the most that any score of head's task fell.
func (d *Diff) Fall(task int) (most float64) {
	was, now := d.trials(task)
	for i := 0; was != nil && i < len(was[0].Scores); i++ {
		lost, _ := flips(was, now, was[0].Scores[i].Name)
		most = max(most, lost/float64(min(len(was), len(now))))
	}
	return most
}

// detectable is the smallest drop that the test would support, given as many
// chance flips as were seen. It is nil if no drop would be.
func (m *moves) detectable() *float64 {
	loss := stats.SmallestNetLoss(int(min(m.lost, m.gained)))
	if m.tasks < stats.SmallestNetLoss(0) || loss > m.size {
		return nil
	}
	return new(float64(loss) / float64(m.size))
}
