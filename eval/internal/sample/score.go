package sample

import (
	"cmp"
	"math"
)

// The built-in scores. A score is named after the metric that is its mean.
const (
	Label    = "accuracy"
	Priority = "priority_compliance"
	Actions  = "action_compliance"
	Checks   = "pass_rate"
	Reward   = "mean_reward" // as recorded with a run; it alone may lie outside 0 to 1
)

// No sample has these scores. They mark a suite that has graders, or a judge.
const (
	Graded = "grader_errors"
	Judged = "judge_cost_usd"
)

// Score is one grader's verdict on a sample, from 0 to 1.
type Score struct {
	Name  string
	Value float64
	Why   string // if it is below 1
}

// PassFail is a score of 1, or of 0 if there is a reason against the sample.
func PassFail(name, against string) Score {
	if against != "" {
		return Score{Name: name, Why: against}
	}
	return Score{Name: name, Value: 1}
}

// Full reports whether nothing is missing from the score, rounding aside.
func (s Score) Full() bool { return s.Value >= 1-1e-6 }

// Score finds a score by name. A grader leaves out the samples that it does not apply to.
func (o *Output) Score(name string) (Score, bool) {
	for _, s := range o.Scores {
		if s.Name == name {
			return s, true
		}
	}
	return Score{}, false
}

// Passed reports whether the run passed its checks.
func (o *Output) Passed() bool {
	s, _ := o.Score(Checks)
	return s.Full()
}

// Rewarded reports whether a reward was recorded with the run.
func (o *Output) Rewarded() bool {
	_, has := o.Score(Reward)
	return has
}

// Success is the recorded reward or, without one, 1 for a pass. An errored run gets 0.
func (o *Output) Success() Score {
	if reward, recorded := o.Score(Reward); recorded && o.Error == "" {
		return reward
	}
	s, _ := o.Score(Checks)
	return s
}

// Trials is the samples of one task, in the order read. A labelled case is a task with one trial.
type Trials []*Sample

// Sum adds up a score over the trials, and says whether any has it.
func (t Trials) Sum(name string) (sum float64, scored bool) {
	for _, s := range t {
		score, has := s.Score(name)
		sum, scored = sum+score.Value, scored || has
	}
	return sum, scored
}

// Successes counts the trials with a full Success.
func (t Trials) Successes() int {
	n := 0
	for _, s := range t {
		if s.Success().Full() {
			n++
		}
	}
	return n
}

// Flaky reports whether some trials succeed and some do not.
func (t Trials) Flaky() bool { return len(t) > 1 && t.Successes() > 0 && t.Successes() < len(t) }

// Worst is the first trial with the lowest value of a score, and the reason for that value.
func (t Trials) Worst(name string) (worst *Sample, why string) {
	lowest := math.Inf(1)
	for _, s := range t {
		if score, has := s.Score(name); has && score.Value < lowest {
			worst, lowest, why = s, score.Value, cmp.Or(score.Why, s.Error)
		}
	}
	if worst == nil && len(t) > 0 {
		return t[0], t[0].Error
	}
	return worst, why
}
