package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/config/load"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// edits gathers the ways in which a suite's config asks less than it did at the base.
type edits struct {
	base, head *suite.Suite
	findings   []result.Finding
}

// Loosened compares a suite's config with the base's. An error means that the base's files cannot be read.
func Loosened(base, head *suite.Suite) ([]result.Finding, error) {
	e := &edits{base: base, head: head}
	if base.Kind != head.Kind {
		e.add(head.Place, "the suite changed between cases and transcripts")
		return e.findings, nil
	}
	e.settings()
	e.subject()
	e.inputs()
	err := errors.Join(e.checks(), e.prices())
	return e.findings, err
}

func (e *edits) add(at diag.Place, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	e.findings = append(e.findings, Identify(result.Finding{Kind: result.TestChange, Suite: e.head.Name, Message: message, Place: at}, message))
}

// LoosenedLimits compares a suite's limits with the base's. cases are the base's, or nil if they are not known.
func LoosenedLimits(base, head *suite.Suite, cases *result.Suite) []result.Finding {
	e, now := &edits{base: base, head: head}, head.Limits()
	var defaults []string
	for _, was := range e.base.Limits() {
		i := slices.IndexFunc(now, func(l suite.Limit) bool {
			return l.Bound == was.Bound && text.Fold(l.Metric.Name) == text.Fold(was.Metric.Name)
		})
		switch {
		case was.Default && was.Metric.Name == metric.MeanReward && len(e.base.Transcripts) == 0: // there is no reward
		case was.Default && cases != nil && !expects(cases.Samples, was.Metric.Score): // naming it would be an error
		case i < 0 && was.Default && !slices.ContainsFunc(e.head.Metrics(), func(m metric.Metric) bool { return m.Name == was.Metric.Name }): // its grader was removed
		case i < 0 && was.Default:
			defaults = append(defaults, was.Metric.Title)
		case i < 0:
			e.add(e.head.Place, "the limit on %s (%s) was removed", was.Metric.Title, wording(was))
		case looser(now[i], was):
			e.add(now[i].Place, "the limit on %s was loosened (%s → %s)", was.Metric.Title, wording(was), wording(now[i]))
		}
	}
	if defaults != nil {
		e.add(e.head.Place, "`max_drop` replaces the default (no drop) and does not name %s; add them to keep them gated", strings.Join(defaults, ", "))
	}
	return e.findings
}

// expects is false for the score of a label or a priority that no case has.
func expects(cases *sample.Store, score string) bool {
	return cases.Any(func(s *sample.Sample) bool {
		return (score != sample.Label || s.Label != "") && (score != sample.Priority || s.MaxPriority > 0)
	})
}

func looser(now, was suite.Limit) bool {
	switch {
	case now.Bound == suite.Min:
		return exceeds(was.Value, now.Value)
	case now.Relative() != was.Relative():
		return now.Value > 0 // a percentage and an amount cannot be ranked
	}
	return exceeds(now.Value, was.Value)
}

func (e *edits) settings() {
	base, head := e.base, e.head
	for _, setting := range []struct {
		eased   bool
		message string
	}{
		{head.IsVarying() && !base.IsVarying(), "the suite now counts as varying, so a small drop would pass; `varies: false` keeps it strict"},
		{head.Relabel == config.RelabelReport && base.Relabel != config.RelabelReport, "`relabel` is now `report`, so a changed label would pass"},
		{head.Trials.Value < base.Trials.Value, fmt.Sprintf("`trials` was lowered from %d to %d", base.Trials.Value, max(1, head.Trials.Value))},
		{base.Subject.OnBase.Value && !head.Subject.OnBase.Value, "`on_base` was removed, so the next change would not be compared with its base"},
		{len(sample.Without(base.Slices, head.Slices)) > 0 && slices.ContainsFunc(base.Limits(), func(l suite.Limit) bool { return l.Metric.Name == metric.WorstSlice }),
			"`slices` no longer names " + strings.Join(sample.Without(base.Slices, head.Slices), ", ")},
		{len(head.Replay) == 0 && len(base.Replay) > 0, "`replay` was removed"},
		{head.RulesName() == "" && base.RulesName() != "", "`rules` was removed, so an edit to " + base.RulesName() + " would pass"},
	} {
		if setting.eased {
			e.add(head.Place, "%s", setting.message)
		}
	}
	for _, pattern := range sample.Without(head.Subject.ModelCalls.Patterns(), base.Subject.ModelCalls.Patterns()) {
		e.add(head.Subject.ModelCalls.Place, "`model_calls` now ignores /%s/, so a change to such text would pass on old recordings", pattern)
	}
	for _, name := range head.RequiresEnv {
		if !slices.Contains(base.RequiresEnv, name) {
			e.add(head.Place, "`requires_env` now names %s, so a fork would skip the suite", name)
		}
	}
}

func (e *edits) subject() {
	was, now := e.base.Subject, e.head.Subject
	label := func(s *suite.Suite) string { return text.Key(cmp.Or(s.Columns.Label, s.Columns.Category)) }
	switch {
	case was.Kind() != now.Kind():
		e.add(now.Place, "the subject was changed from %s to %s", was.Kind(), now.Kind())
	case text.Key(was.Column) != text.Key(now.Column):
		e.add(now.Place, "the answers are now taken from the column %q, not %q", now.Column, was.Column)
	case answersFromKey(e.head) && !answersFromKey(e.base):
		e.add(now.Place, "the predictions are now read from the cases' own file")
	}
	// Otherwise the cases themselves show it, as relabelled.
	selfGraded := now.Column != "" && label(e.head) == text.Key(now.Column)
	if (selfGraded || e.head.Relabel == config.RelabelReport) && label(e.base) != label(e.head) {
		e.add(e.head.Place, "the labels are now taken from the column %q", cmp.Or(label(e.head), "label"))
	}
}

func answersFromKey(s *suite.Suite) bool {
	// A file that is missing is reported where it is read.
	predictions, _ := s.Subject.Predictions.Files(s.Dir)
	cases, _ := s.Cases.Files(s.Dir)
	return slices.ContainsFunc(predictions, func(path string) bool { return slices.Contains(cases, path) })
}

func (e *edits) prices() error {
	if e.base.Prices == nil && e.head.Prices == nil {
		return nil
	}
	was, err := load.Prices(e.base.Suite)
	if err != nil {
		return err
	}
	now, err := load.Prices(e.head.Suite)
	if err != nil {
		return nil //nolint:nilerr // head's fault, which its evaluation reports
	}
	// A first price can still undercut an embedded one, which matters once cost is gated.
	gated := slices.ContainsFunc(e.base.Limits(), func(l suite.Limit) bool { return l.Metric.Unit == metric.Dollars })
	if was.Fingerprint() != now.Fingerprint() && (was.Fingerprint() != "" || gated) {
		e.findings = append(e.findings, Identify(result.Finding{Kind: result.TestChange, Suite: e.head.Name, Place: e.head.Place,
			Message: "the prices were edited"}, "prices", now.Fingerprint()))
	}
	return nil
}
