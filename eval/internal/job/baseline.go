package job

import (
	"cmp"
	"context"
	"fmt"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
)

// Refresh writes the committed baseline, and says how it moved. It evaluates
// the suites, unless from names a results.json that already holds them.
func Refresh(ctx context.Context, c *console.Console, configPath, from string) error {
	cfg, err := suite.Load(configPath)
	if err != nil {
		return err
	}
	path := cfg.BaselinePath()
	if path == "" {
		return diag.Place{File: configPath, Line: 1}.Errorf("the config names no baseline; add the line `baseline: reports/baseline.json`")
	}
	var source *stored
	if from != "" {
		if source, err = readBaseline(from, from); err != nil {
			return err
		}
	}
	j := &job{console: c}
	fresh := &result.Result{Format: result.Format, Passed: true}
	for _, named := range cfg.Suites {
		s, err := j.forBaseline(ctx, suite.Open(named), source)
		j.errs.Add(err)
		fresh.Suites = append(fresh.Suites, s)
	}
	if err := cmp.Or(ctx.Err(), j.errs.Err()); err != nil {
		return err
	}
	old, _ := readBaseline(path, path) // one that is missing or damaged is what a refresh mends
	if err := atomicfile.Write(path, fresh.WriteBaseline); err != nil {
		return err
	}
	for _, s := range fresh.Suites {
		line := s.Name + ": "
		if was := old.suite(s); was != nil {
			s.Comparison = &compare.Suites(was, s, compare.Options{Varies: s.Varies}).Counts
			line += fmt.Sprintf("%s; %d added, %d removed", gate.Standing(s), s.Comparison.Added, s.Comparison.Removed)
		} else {
			line += gate.Figure(s)
		}
		fmt.Fprintln(c.Out, console.Safe(line))
	}
	c.Notef("Wrote %s; commit it.", path)
	return nil
}

func (j *job) forBaseline(ctx context.Context, head *suite.Suite, source *stored) (*result.Suite, error) {
	s := source.suite(head.Blank())
	switch {
	case source == nil:
		var err error
		if s, err = j.evaluate(ctx, head, suite.Options{Env: subject.Env{Compared: true}}); err != nil {
			return nil, err
		}
		if err = head.Measure(s); err != nil {
			return nil, err
		}
	case s == nil:
		return nil, diag.Place{File: source.name}.Errorf("it has no result for the suite %q; pass a newer run's results, or leave out `--from`", head.Name)
	}
	// An errored case would count as failing already, so that nothing could break it.
	if float64(s.Errors) > head.ErrorsAllowed() {
		return nil, head.Place.Errorf("%s errored in the suite %q, so it cannot be a baseline; `evalgate run` shows why", s.Part(s.Errors), head.Name)
	}
	if err := head.TooManyGraderErrors(s.Samples); err != nil {
		return nil, head.Place.Errorf("the suite %q cannot be a baseline: %w", head.Name, err)
	}
	return s, nil
}
