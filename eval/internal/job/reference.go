package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config/load"
)

// reference is what one suite is compared with.
type reference struct {
	baseline  *result.Suite // nil if there is none
	source    string
	stored    bool
	whyNot    string
	isNew     bool   // no baseline could exist
	oldName   string // the suite's, at the base
	notes     []string
	refreshed bool   // this change rewrites the committed baseline
	lag       string // how the base's committed baseline is behind the base

	was      *suite.Suite  // the suite as the base's config has it
	listing  *result.Suite // the base's cases, without answers
	options  suite.Options // for evaluating head
	findings []result.Finding
}

func (ref *reference) take(b *stored, head *result.Suite) {
	if found := cmp.Or(b.suite(&result.Suite{Name: ref.oldName, Kind: head.Kind}), b.suite(head)); found != nil && ref.baseline == nil {
		ref.baseline, ref.source, ref.stored = found, b.name, true
	}
}

// baselineFor is the baseline, without the differences from head that are older than the base.
func (ref *reference) baselineFor(head *result.Suite) *result.Suite {
	if ref.listing == nil || ref.baseline == nil {
		return ref.baseline
	}
	updated := *ref.baseline
	updated.Samples = compare.AsOf(updated.Samples, ref.listing.Samples, head.Samples)
	return &updated
}

func (r *references) forSuite(ctx context.Context, head *suite.Suite) *reference {
	blank := head.Blank()
	ref := &reference{options: suite.Options{Env: subject.Env{Compared: r.tree != nil || r.given != nil || r.own != nil}}}
	if ref.oldName = cmp.Or(r.oldNames[head.Name], head.Name); ref.oldName != head.Name {
		ref.notes = append(ref.notes, fmt.Sprintf("This suite was named %q, and is compared with that one.", ref.oldName))
	}
	if r.tree != nil {
		r.fromBase(ctx, head, ref)
		return ref
	}
	baseline := cmp.Or(r.given, r.own)
	if ref.take(baseline, blank); baseline == nil {
		ref.whyNot = "There is no baseline. Pass `--base REF` or `--baseline FILE`, or commit one with `evalgate baseline`."
		return ref
	}
	ref.whyNot = fmt.Sprintf("The baseline %s has no result for this suite. Refresh it with `evalgate baseline`.", baseline.name)
	was := baseline.Suite(head.Name)
	if ref.isNew = was == nil; was != nil && was.Kind != head.Kind {
		ref.findings = append(ref.findings, gate.Removed("suite of "+was.Kind, head.Name))
		ref.isNew = true
	}
	return ref
}

// fromBase takes the first there is of: the base's tree evaluated, its committed
// baseline, --baseline, and a baseline that this change commits.
func (r *references) fromBase(ctx context.Context, head *suite.Suite, ref *reference) {
	blank := head.Blank()
	switch {
	case r.config == nil && len(r.findings) > 0:
		ref.isNew, ref.whyNot = true, fmt.Sprintf("%s has no config to compare with.", r.name)
	case r.config == nil:
		ref.isNew, ref.whyNot = true, fmt.Sprintf("There is no base: %s does not use evalgate yet. The next change will be compared with this one.", r.name)
	case !hasSuite(r.config, ref.oldName):
		ref.isNew, ref.whyNot = true, fmt.Sprintf("This suite is new since %s.", r.name)
	}
	if ref.isNew {
		ref.take(r.given, blank)
		return
	}
	cfg, _ := r.config.Suite(ref.oldName)
	if now := head.Subject; now.OnBase.Value && !cfg.Subject.OnBase.Value && len(cfg.Subject.Command) > 0 {
		cfg.Subject.OnBase, cfg.Subject.Setup = now.OnBase, now.Setup // the change that adds it is compared too
	}
	ref.was = suite.Open(cfg)
	var err error
	ref.findings, err = gate.Loosened(ref.was, head)
	if ref.was.Kind != head.Kind {
		ref.isNew, ref.whyNot = true, fmt.Sprintf("This suite was of another kind at %s.", r.name)
		return
	}
	ref.take(r.committed, blank)
	committed := ref.baseline
	if err == nil {
		err = r.evaluateBase(ctx, ref, head)
	}
	if err != nil {
		ref.findings = append(ref.findings, r.brokenBase(head.Name, err))
		ref.isNew, ref.whyNot = true, fmt.Sprintf("The suite cannot be evaluated at %s.", r.name)
	}
	ref.findings = append(gate.LoosenedLimits(ref.was, head, cmp.Or(ref.listing, ref.baseline)), ref.findings...)
	r.checkOwnBaseline(head, ref, committed)
	ref.take(r.given, blank)
	if ref.baseline == nil && r.own.suite(blank) != nil {
		ref.take(&stored{r.own.Result, r.own.name + ", which this change adds"}, blank)
		if slices.ContainsFunc(ref.was.Limits(), func(l suite.Limit) bool { return l.NeedsBaseline() && !l.Default }) {
			ref.findings = append(ref.findings, r.brokenBase(head.Name, errNoStoredBaseline))
		}
	}
	r.applyBaseToHead(ref)
}

// checkOwnBaseline holds the baseline that head commits to the base, since the next change may be judged by it.
// It may equal either the base itself or the base's committed baseline, which is nil if there is none.
func (r *references) checkOwnBaseline(head *suite.Suite, ref *reference, committed *result.Suite) {
	if r.own == nil || ref.baseline == nil {
		return
	}
	own := cmp.Or(r.own.suite(head.Blank()), r.own.suite(ref.baseline))
	if own == nil {
		if committed != nil {
			ref.findings = append(ref.findings, gate.Removed("committed baseline of the suite", head.Name))
		}
		return
	}
	var worse []result.Finding
	for _, than := range slices.Compact([]*result.Suite{cmp.Or(committed, ref.baseline), ref.baselineFor(own)}) {
		diff := compare.Suites(than, own, comparing(head))
		if lagOf(diff) != "" && than == committed {
			ref.refreshed = true
		}
		if worse = gate.WorseBaseline(head, own, diff); worse == nil {
			return
		}
	}
	ref.findings = append(ref.findings, worse...)
}

// applyBaseToHead has head's answers routed by the base's rules, where nothing
// else can show what an edit of them does, and head's runs judged by the base's
// checks, so that a new check is no regression.
func (r *references) applyBaseToHead(ref *reference) {
	was := ref.was
	if ref.baseline != nil && len(ref.findings) == 0 {
		ref.options.Base = was.Suite
	}
	if ref.baseline == nil && r.tree.Holds(was.RulesPath()) {
		var err error
		if ref.options.BaseRules, err = load.Rules(was.Suite); err != nil {
			ref.findings = append(ref.findings, r.brokenBase(was.Name, err))
		}
	}
}

var errNoStoredBaseline = errors.New("it has no stored baseline for this suite, and the one that this change adds cannot be checked against it")
