package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/evidence"
	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
)

// gateSuite takes one suite from its outcomes to its findings. merged is nil unless shards gave the outcomes.
func (j *job) gateSuite(ctx context.Context, head *suite.Suite, refs *references, merged *result.Result) *result.Suite {
	ref := refs.forSuite(ctx, head)
	if ref.baseline != nil {
		ref.options.Like = ref.baseline.Samples
	}
	var s *result.Suite
	var err error
	if merged != nil {
		s = merged.Suite(head.Name)
		err = needLabels(head, s, ref.options.Compared)
	} else {
		s, err = j.evaluate(ctx, head, ref.options)
	}
	if err == nil && s.NotEvaluated == "" {
		err = head.Measure(s)
	}
	if err == nil && ref.was != nil {
		err = errors.Join(noteRecordings(s, ref, head.Suite), grade.NoteOverturned(s, ref.was.Suite, head.Suite))
	}
	if err == nil {
		err = refs.checkStale(ctx, head, ref, s)
	}
	if err != nil {
		j.errs.Add(err)
		s = head.Blank()
		s.Verdict, s.NotEvaluated = result.Error, "Its input has errors."
		return s
	}
	options := comparing(head)
	options.Varies = s.Varies
	ref.baseline = ref.baselineFor(s)
	var diff *compare.Diff
	var changes []result.Finding
	switch listing := cmp.Or(ref.baseline, ref.listing); {
	case ref.baseline != nil && s.NotEvaluated == "":
		diff = compare.Suites(ref.baseline, s, options)
		changes = append(gate.TestChanges(head, s, diff), gate.IdleChecks(head, ref.baseline, s, diff)...)
		var atBase []result.Grader
		if ref.was != nil {
			atBase = ref.was.GraderTerms()
		}
		changes = append(changes, gate.Regraded(ref.baseline, s, atBase, diff)...)
		if ref.listing != nil {
			// A stored baseline may be older than the base, whose newer cases and demands count too.
			changes = append(changes, gate.TestChanges(head, s, compare.Tests(compare.NotCovered(ref.listing.Samples, ref.baseline.Samples), s.Samples, options))...)
			changes = append(changes, gate.MissingFromBaseline(s, diff.MissingFromBaseline(ref.listing.Samples))...)
		}
	case listing != nil && s.Cases > 0:
		changes = gate.TestChanges(head, s, compare.Tests(listing.Samples, s.Samples, options))
	}
	if s.NotEvaluated == "" {
		j.judge(head, s, ref, diff)
	} else {
		s.Cases, s.Samples, s.Tally = 0, nil, nil
	}
	j.result.Findings = slices.Concat(j.result.Findings, changes, ref.findings)
	return s
}

func comparing(s *suite.Suite) compare.Options {
	return compare.Options{Metrics: s.Metrics(), Varies: s.IsVarying(), Recorded: s.Recorded, Rescore: s.Relabel == config.RelabelReport}
}

func (j *job) judge(head *suite.Suite, s *result.Suite, ref *reference, diff *compare.Diff) {
	in := gate.Input{Config: head, Suite: s, Diff: diff, New: ref.isNew, Base: ref.was}
	if s.Notes = append(s.Notes, ref.notes...); diff != nil {
		diff.Counts.Source = ref.source
		s.Comparison, s.Impact = &diff.Counts, diff.Routing.Impact()
		j.result.Findings = append(j.result.Findings, gate.AnswerField(ref.baseline, s)...)
		if c := diff.Counts; ref.lag != "" && !ref.refreshed {
			s.Notef("%s", ref.lag)
		} else if ref.stored && !ref.refreshed && (c.Added > 0 || c.Fixed > 0 && !s.Varies) {
			s.Notef("The stored baseline is out of date (%s). Until it is refreshed with `evalgate baseline`, only a floor would catch a failure in those %ss.", lagOf(diff), s.Terms().Task)
		}
	} else {
		in.Routing = compare.RulesEffect(s.Samples)
		s.NotCompared, s.Impact = ref.whyNot, in.Routing.Impact()
	}
	if s.Impact != nil {
		s.Metrics[metric.DecisionsChanged] = float64(s.Impact.Changed)
		evidence.LocateRules(s.Impact, head.RulesPath())
	}
	evidence.Choose(s, diff)
	findings, err := gate.Suite(in)
	if j.errs.Add(err); err != nil {
		s.Verdict = result.Error
	}
	j.result.Findings = append(j.result.Findings, findings...)
}
