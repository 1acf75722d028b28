package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// TestChanges finds the changes to a suite's cases that could hide a regression.
func TestChanges(cfg *suite.Suite, s *result.Suite, d *compare.Diff) []result.Finding {
	var findings []result.Finding
	unseen := hiddenDrop(cfg, s, d)
	add := func(group compare.Group, what, hint string) {
		if group.Count == 0 {
			return
		}
		verb := "were"
		if group.Count == 1 {
			verb = "was"
		}
		f := result.Finding{Kind: result.TestChange, Suite: s.Name, Hint: hint, Items: group.Items, More: group.Count - len(group.Items),
			Message: fmt.Sprintf("%s %s %s", text.Count(group.Count, s.Terms().Task), verb, what)}
		identity := []string{what, group.Digest}
		if unseen != "" {
			f.Message, identity, unseen = f.Message+", and over the whole suite "+unseen, append(identity, unseen), ""
		}
		findings = append(findings, Identify(f, identity...))
	}
	var hint string
	if len(cfg.Transcripts) > 0 && cfg.Task == "" && d.Removed.Count > 0 {
		hint = "Runs are matched by their first user message; if that changes from run to run, set `task` to a key that names it."
	}
	add(d.Removed, "removed", hint)
	if cfg.Relabel != config.RelabelReport {
		add(d.Relabelled, "relabelled", "If you correct labels often, set `relabel: report`.")
	} else if d.Relabelled.Count > 0 {
		note := fmt.Sprintf("The label of %s changed, and the baseline's answers were scored against the new labels:", text.Count(d.Relabelled.Count, "case"))
		for _, item := range d.Relabelled.Items {
			note += fmt.Sprintf(" %s (%s),", item.ID, item.Detail)
		}
		s.Notes = append(s.Notes, note[:len(note)-1]+".")
	}
	add(d.Unlabelled, "left without a label", "")
	add(d.Reworded, "reworded", "")
	add(d.Eased, "made less strict", "")
	add(d.Reexpected, "recorded with other expected calls", "")
	add(d.Refielded, "given another expected value", "")
	if cfg.TooManyGraderErrors(cmp.Or(s.Samples, &sample.Store{})) == nil { // else the errors are listed
		add(d.Unscored, "left without a score", "")
	}
	if cfg.Subject.Hosted() != nil {
		add(d.Trained, "put in the model's prompt", "A model that is shown the test set passes it by copying. Write other examples.")
	} else {
		add(d.Trained, "put in the model's training data", "A model that has seen the test set passes it by memory. Train with `--test-set`, which leaves those cases out.")
	}
	if slices.ContainsFunc(cfg.Limits(), func(l suite.Limit) bool { return l.Metric.Name == metric.WorstSlice }) {
		add(d.Resliced, "moved to another slice", "")
	}
	return findings
}

// hiddenDrop describes the drop that unpaired cases would hide, so that whoever accepts the change sees it.
func hiddenDrop(cfg *suite.Suite, s *result.Suite, d *compare.Diff) string {
	for _, l := range cfg.Limits() {
		before, had := d.Whole[l.Metric.Name]
		after, has := s.Metrics[l.Metric.Name]
		if l.Bound == suite.MaxDrop && had && has && exceeds(before, after+l.Value) {
			return movement(l.Metric, before, after)
		}
	}
	return ""
}

// AnswerField finds predictions that are now read from a field that may hold the expected label.
func AnswerField(base, head *result.Suite) []result.Finding {
	perfect, better := head.Metrics[metric.Accuracy] == 1, head.Comparison.Fixed > 0
	for _, field := range sample.Without(head.AnswerFields, base.AnswerFields) {
		if len(base.AnswerFields) > 0 && (head.Graders != nil || perfect && better || subject.MayBeTrueLabel(field) && (perfect || better)) {
			return []result.Finding{Identify(result.Finding{Kind: result.TestChange, Suite: head.Name,
				Message: fmt.Sprintf("the answers are now read from the field `%s`, not `%s`", field, base.AnswerFields[0]),
				Hint:    "If that field holds the expected label, name the right one with `field`."}, "field", field)}
		}
	}
	return nil
}

// Removed is the finding for a suite or a config of the baseline that is gone.
func Removed(kind, name string) result.Finding {
	return Identify(result.Finding{Kind: result.TestChange, Message: fmt.Sprintf("the %s %q was removed", kind, name)}, kind, name)
}

// WorseBaseline finds a change that makes the committed baseline easier to meet.
// d compares it with the base's.
func WorseBaseline(cfg *suite.Suite, s *result.Suite, d *compare.Diff) []result.Finding {
	var reasons []string
	f := result.Finding{Kind: result.TestChange, Suite: s.Name}
	broke := d.Fell(s.Terms().Main)
	identity := []string{"baseline", broke.Digest, d.Fell(sample.Priority).Digest}
	limits := cfg.Limits()
	for _, name := range metric.Sorted(d.Before) {
		m := metric.Named(name)
		before := d.Before[name]
		after, kept := d.After[name]
		// What is allowed to drop a little each time must not take the baseline down with it.
		watched := name == s.Terms().Main || slices.ContainsFunc(limits, func(l suite.Limit) bool { return l.Metric.Name == name && l.NeedsBaseline() })
		switch {
		case !watched || name == metric.MeanReward && !s.Samples.Any(rewarded) || !kept && m.Unit == metric.Milliseconds && s.OwnTimings:
		case !kept:
			reasons = append(reasons, "it no longer has "+m.Title)
		case m.HigherIsBetter && exceeds(before, after) || !m.HigherIsBetter && exceeds(after, before):
			reasons = append(reasons, movement(m, before, after))
			identity = append(identity, name)
			if !m.HigherIsBetter {
				identity = append(identity, m.Unit.Format(after))
			}
		}
	}
	f.Items = broke.Items
	if decisive := slices.Concat(d.Critical.Items, d.Tasks.Items, d.Worsened.Items); len(decisive) > 0 {
		reasons = append(reasons, "it now records a failure for "+decisive[0].ID)
	}
	for _, name := range d.Regraded {
		if cfg.Graders.Find(name) != nil && !slices.ContainsFunc(s.Graders, func(g result.Grader) bool { return g.Name == name }) {
			reasons, identity = append(reasons, "it no longer has "+name), append(identity, name)
		}
	}
	for _, change := range TestChanges(cfg, &result.Suite{Name: s.Name, Kind: s.Kind}, d) {
		reasons, identity = append(reasons, change.Message), append(identity, change.ID)
		if f.Items == nil {
			f.Items = change.Items
		}
	}
	if reasons == nil {
		return nil
	}
	f.Message = "the committed baseline was made worse: " + reasons[0]
	return []result.Finding{Identify(f, identity...)}
}
