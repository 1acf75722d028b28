package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/base"
	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
)

// stored is a baseline file.
type stored struct {
	*result.Result
	name string
}

// suite returns the outcomes of a suite of that name and kind, or nil.
func (b *stored) suite(s *result.Suite) *result.Suite {
	if b == nil {
		return nil
	}
	if found := b.Suite(s.Name); found != nil && found.Kind == s.Kind && found.NotEvaluated == "" {
		return found
	}
	return nil
}

func readBaseline(path, name string) (*stored, error) {
	r, err := result.Read(path, grade.Again)
	switch at := (diag.Place{File: path}); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, at.Errorf("the baseline is missing; write it with `evalgate baseline`, or pass any run's results.json as `--baseline`")
	case err != nil:
		return nil, err
	case r.Shard != nil:
		return nil, at.Errorf("this is shard %d/%d, which cannot be a baseline; use the result of `evalgate merge`", r.Shard.Index, r.Shard.Count)
	case !slices.ContainsFunc(r.Suites, func(s *result.Suite) bool { return s.Cases > 0 }):
		return nil, at.Errorf("the run that wrote this evaluated nothing, so it cannot be a baseline; use another run's results")
	}
	return &stored{r, filepath.ToSlash(name)}, nil
}

// references is everything that head may be compared with.
type references struct {
	console  *console.Console
	given    *stored           // by --baseline
	own      *stored           // the one that head's config names
	oldNames map[string]string // of renamed suites

	// Under --base.
	tree      *base.Tree
	name      string
	config    *config.Config // nil if the base has none, or a broken one
	committed *stored        // the one that the base's config names, as the base has it
	findings  []result.Finding
	setups    map[string]error // how each `setup` ended
}

func (r *references) close() {
	if r.tree != nil {
		r.tree.Close()
	}
}

func (j *job) gatherReferences(ctx context.Context) (*references, error) {
	r := &references{console: j.console, setups: map[string]error{}}
	given := j.Baseline
	if j.Base != "" {
		if err := r.checkOut(ctx, j); err != nil {
			return r, err
		}
		// A baseline in the repository is within the change's reach.
		if given != "" {
			given = cmp.Or(r.tree.Twin(given), given)
		}
	}
	var givenErr, ownErr error
	if given != "" {
		r.given, givenErr = readBaseline(given, j.Baseline)
	}
	if j.config != nil && j.config.BaselinePath() != "" && (given == "" || r.committed != nil) {
		r.own, ownErr = readBaseline(j.config.BaselinePath(), j.config.BaselinePath())
	}
	return r, errors.Join(givenErr, ownErr)
}

func (r *references) checkOut(ctx context.Context, j *job) (err error) {
	if r.tree, err = base.Checkout(ctx, j.Config, j.Base); err != nil {
		return err
	}
	r.name = r.tree.Commit[:7]
	// The reports call the other side Head.
	if name := cmp.Or(j.BaseName, j.Base); strings.Contains(name, "HEAD") {
		r.name = "commit " + r.name
	} else if !strings.HasPrefix(r.tree.Commit, name) {
		r.name = fmt.Sprintf("%s (%s)", name, r.name)
	}
	deleted, err := r.tree.DeletedYAML(ctx)
	if err != nil {
		return err
	}
	path := r.tree.Twin(j.Config)
	for _, other := range deleted {
		was, err := suite.Load(other)
		switch {
		case err != nil || other == path:
		case path == "" && j.config != nil && sharesSuite(was, j.config):
			path = other // renaming the config does not shake off the base
		default:
			r.findings = append(r.findings, gate.Removed("config", r.tree.Plain(other)))
		}
	}
	if path == "" {
		return nil
	}
	if r.config, err = suite.Load(path); err == nil && r.tree.Holds(r.config.BaselinePath()) {
		r.committed, err = readBaseline(r.config.BaselinePath(), r.tree.Plain(r.config.BaselinePath())+" at "+r.name)
	}
	if err != nil {
		r.findings = append(r.findings, r.brokenBase("", err))
	}
	return nil
}

func sharesSuite(a, b *config.Config) bool {
	return slices.ContainsFunc(a.Suites, func(s *config.Suite) bool { return hasSuite(b, s.Name) })
}

func hasSuite(c *config.Config, name string) bool {
	_, err := c.Suite(name)
	return err == nil
}

func (r *references) brokenBase(suite string, err error) result.Finding {
	cause := mask.Text(r.tree.Plain(diag.Split(err)[0].Error()))
	return gate.Identify(result.Finding{Kind: result.NoBase, Suite: suite, Message: "the base cannot be evaluated: " + cause,
		Hint: "If this change fixes that, accept it."}, cause)
}

// removals finds what the base, or without one the baseline, has and head lacks.
func (r *references) removals(head *config.Config) []result.Finding {
	findings := r.findings
	if r.config != nil && r.committed != nil && head.BaselinePath() == "" {
		findings = append(findings, gate.Removed("committed baseline", r.config.Baseline.Value))
	}
	renamed := slices.Collect(maps.Values(r.oldNames))
	for _, name := range r.baseNames() {
		if !hasSuite(head, name) && !slices.Contains(renamed, name) {
			findings = append(findings, gate.Removed("suite", name))
		}
	}
	return findings
}

// configRemoved judges a change that deletes the config; missing is the error if the base has none either.
func (j *job) configRemoved(r *references, missing error) error {
	if r.config == nil {
		return missing
	}
	j.result.Findings = append([]result.Finding{gate.Removed("config", filepath.ToSlash(j.Config))}, r.findings...)
	for _, cfg := range r.config.Suites {
		s := suite.Open(cfg).Blank()
		s.NotEvaluated = "Its config was removed."
		j.result.Suites = append(j.result.Suites, s)
	}
	return nil
}
