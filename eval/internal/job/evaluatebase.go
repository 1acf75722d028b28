package job

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/process"
	"github.com/evalgate/evalgate/internal/text"
)

// evaluateBase runs the base's suite if the commit determines it, and else lists its cases.
func (r *references) evaluateBase(ctx context.Context, ref *reference, head *suite.Suite) error {
	was := ref.was.GradedBy(head)
	open := was.Outside
	if unset := unsetVariables(was); open == "" && (was.Subject.OnBase.Value || was.GradesOutside() != "") && unset != "" {
		open = unset + " is not set"
	}
	if open == "" {
		if err := r.setUp(ctx, was); err != nil {
			return err
		}
		was.Subject.Command, was.Subject.Env = r.tree.Redirect(was.Subject.Command, was.Dir)
	}
	if !r.holds(was, was.CaseFiles) {
		ref.whyNot = needsStored(fmt.Sprintf("its %s are not committed at %s", was.Kind, r.name))
		return nil
	}
	for _, path := range was.Files {
		if open == "" && !r.holds(was, config.Paths{path}) {
			open = path.Value + " is not committed"
		}
	}
	options := suite.Options{Env: subject.Env{Console: r.console, OnBase: true, Compared: true, CacheDir: head.CacheDir()}, ListOnly: open != ""}
	if ref.baseline != nil {
		options.Like = ref.baseline.Samples
	}
	s, err := was.Evaluate(ctx, options)
	switch {
	case err != nil:
		return err
	case open != "":
		ref.listing, ref.whyNot = s, needsStored(open)
		return nil
	}
	r.reconcile(ref, s)
	ref.baseline, ref.source, ref.stored = s, r.name, false
	// A base that crashes on every case would make any head look like a fix.
	if n := errored(s); was.Subject.OnBase.Value && float64(n) > was.ErrorsAllowed() {
		first := s.Samples.Find(func(s *sample.Sample) bool { return s.Error != "" })
		return fmt.Errorf("%s errored there; if it needs dependencies installed, add `setup`. The first is %s: %s", s.Part(n), first.Name(), first.Error)
	}
	return was.TooManyGraderErrors(s.Samples)
}

func errored(s *result.Suite) (n int) {
	for one := range s.Samples.All {
		if one.Error != "" {
			n++
		}
	}
	return n
}

// reconcile sets the evaluated base against its committed baseline, if it has one.
func (r *references) reconcile(ref *reference, evaluated *result.Suite) {
	committed := ref.baseline
	if committed == nil {
		return
	}
	// The base has just run on head's evalgate. If the subject's files are those of the
	// baseline, only evalgate can have changed an answer, and only the baseline knows the old one.
	if evaluated.SubjectDigest != "" && evaluated.SubjectDigest == committed.SubjectDigest ||
		committed.SubjectDigest == "" && ref.was.Subject.Builtin != nil && len(ref.was.Files) == 0 && committed.Subject == evaluated.Subject {
		if n := compare.Restore(evaluated.Samples, committed.Samples); n > 0 {
			ref.notes = append(ref.notes, fmt.Sprintf("This version of evalgate answers or routes %s differently from the one that wrote %s, so the base's answers to them come from that file. "+
				"Refresh it with `evalgate baseline`.", text.Count(n, "case"), ref.source))
		}
	}
	if lag := lagOf(compare.Suites(committed, evaluated, comparing(ref.was))); lag != "" && !ref.was.IsVarying() {
		ref.lag = fmt.Sprintf("The baseline %s is older than that commit (%s), so the commit itself was compared. Refresh it with `evalgate baseline`.", ref.source, lag)
	}
}

// lagOf words how far a stored baseline is behind, or gives "".
func lagOf(d *compare.Diff) string {
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{{d.Counts.Broke, "broke"}, {d.Counts.Fixed, "fixed"}, {d.Counts.Added, "added"}, {d.Counts.Removed, "removed"},
		{d.Counts.Relabelled + d.Counts.Reworded, "edited"}, {d.Counts.DecisionsChanged, "routed differently"}} {
		if part.n > 0 {
			parts = append(parts, text.Grouped(part.n)+" "+part.what)
		}
	}
	return strings.Join(parts, ", ")
}

// setupLimit is how long a `setup` command may take.
const setupLimit = 30 * time.Minute

// setUp runs a suite's `setup` in the base's tree, once for all suites that share it.
func (r *references) setUp(ctx context.Context, s *suite.Suite) error {
	command := strings.Join(s.Subject.Setup, " ")
	if err, done := r.setups[command]; done || command == "" {
		return err
	}
	r.console.Notef("%s: running `%s` at %s", s.Name, sample.Shown(command, 100), r.name)
	p, err := process.Start(ctx, s.Subject.Setup, s.Dir)
	if err == nil {
		go func() { _, _ = io.Copy(io.Discard, p.Stdout) }()
		if err = p.Stop(setupLimit); err != nil {
			err = p.Explain(err)
		}
	}
	if err != nil {
		err = fmt.Errorf("its `setup` failed: %w", err)
	}
	r.setups[command] = err
	return err
}

func needsStored(why string) string {
	return "The base was not run, since " + why + ". Commit a baseline with `evalgate baseline`, or pass the base's results.json as `--baseline`."
}

func (r *references) holds(s *suite.Suite, paths config.Paths) bool {
	files, err := paths.Files(s.Dir)
	return err == nil && !slices.ContainsFunc(files, func(path string) bool { return !r.tree.Holds(path) })
}
