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
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/config/load"
)

// reference is what one suite is compared with.
type reference struct {
	baseline *result.Suite // nil if there is none
	source   string
	stored   bool
	whyNot   string
	isNew    bool // no baseline could exist

	was      *suite.Suite  // the suite as the base's config has it
	listing  *result.Suite // the base's cases, without answers
	options  suite.Options // for evaluating head
	findings []result.Finding
}

func (ref *reference) take(b *stored, head *result.Suite) {
	if found := b.suite(head); found != nil && ref.baseline == nil {
		ref.baseline, ref.source, ref.stored = found, b.name, true
	}
}

func (r *references) forSuite(ctx context.Context, head *suite.Suite) *reference {
	blank := head.Blank()
	ref := &reference{options: suite.Options{Env: subject.Env{Compared: r.tree != nil || r.given != nil || r.own != nil}}}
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

// fromBase takes the first there is of: the base's committed baseline, its tree
// evaluated, --baseline, and a baseline that this change commits.
func (r *references) fromBase(ctx context.Context, head *suite.Suite, ref *reference) {
	blank := head.Blank()
	switch {
	case r.config == nil && len(r.findings) > 0:
		ref.isNew, ref.whyNot = true, fmt.Sprintf("%s has no config to compare with.", r.name)
	case r.config == nil:
		ref.isNew, ref.whyNot = true, fmt.Sprintf("There is no base: %s does not use evalgate yet. The next change will be compared with this one.", r.name)
	case !hasSuite(r.config, head.Name):
		ref.isNew, ref.whyNot = true, fmt.Sprintf("This suite is new since %s.", r.name)
	}
	if ref.isNew {
		ref.take(r.given, blank)
		return
	}
	cfg, _ := r.config.Suite(head.Name)
	ref.was = suite.Open(cfg)
	var err error
	ref.findings, err = gate.Loosened(ref.was, head)
	if ref.was.Kind != head.Kind {
		ref.isNew, ref.whyNot = true, fmt.Sprintf("This suite was of another kind at %s.", r.name)
		return
	}
	ref.take(r.committed, blank)
	if err == nil {
		err = r.evaluateBase(ctx, ref, head.CacheDir())
	}
	if err != nil {
		ref.findings = append(ref.findings, r.brokenBase(head.Name, err))
		ref.isNew, ref.whyNot = true, fmt.Sprintf("The suite cannot be evaluated at %s.", r.name)
	}
	r.checkOwnBaseline(head, ref)
	ref.take(r.given, blank)
	if ref.baseline == nil && r.own.suite(blank) != nil {
		ref.take(&stored{r.own.Result, r.own.name + ", which this change adds"}, blank)
		if slices.ContainsFunc(ref.was.Limits(), func(l suite.Limit) bool { return l.NeedsBaseline() && !l.Default }) {
			ref.findings = append(ref.findings, r.brokenBase(head.Name, errNoStoredBaseline))
		}
	}
	r.applyBaseToHead(ref)
}

// evaluateBase runs the base's suite if the commit determines it and no baseline is committed, and else lists its cases.
func (r *references) evaluateBase(ctx context.Context, ref *reference, cacheDir string) error {
	was := ref.was
	if !r.holds(was, was.CaseFiles) {
		ref.whyNot = needsStored(fmt.Sprintf("its %s are not committed at %s", was.Kind, r.name))
		return nil
	}
	open := r.undetermined(was)
	s, err := was.Evaluate(ctx, suite.Options{Env: subject.Env{Console: r.console, Compared: true, CacheDir: cacheDir}, ListOnly: open != "" || ref.baseline != nil})
	switch {
	case err != nil:
	case open == "" && ref.baseline == nil:
		ref.baseline, ref.source = s, r.name
	default:
		ref.listing, ref.whyNot = s, needsStored(open)
	}
	return err
}

func needsStored(why string) string {
	return "The base cannot be run again, since " + why + ". Commit a baseline with `evalgate baseline`, or pass the base's results.json as `--baseline`."
}

// undetermined says what of a suite's answers lies outside the base commit, or "".
func (r *references) undetermined(s *suite.Suite) string {
	if s.Outside != "" {
		return s.Outside
	}
	for _, path := range s.Files {
		if !r.holds(s, config.Paths{path}) {
			return path.Value + " is not committed"
		}
	}
	return ""
}

func (r *references) holds(s *suite.Suite, paths config.Paths) bool {
	files, err := paths.Files(s.Dir)
	return err == nil && !slices.ContainsFunc(files, func(path string) bool { return !r.tree.Holds(path) })
}

// checkOwnBaseline holds the baseline that head commits to the base's, since the next change will be judged by it.
func (r *references) checkOwnBaseline(head *suite.Suite, ref *reference) {
	if r.own == nil || ref.baseline == nil {
		return
	}
	switch own := r.own.suite(ref.baseline); {
	case own != nil:
		ref.findings = append(ref.findings, gate.WorseBaseline(head, own, compare.Suites(ref.baseline, own, comparing(head)))...)
	case ref.stored:
		ref.findings = append(ref.findings, gate.Removed("committed baseline of the suite", head.Name))
	}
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

var errNoStoredBaseline = errors.New("it has no stored baseline for this suite, and this change brings its own")
