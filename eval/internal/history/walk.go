package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/base"
	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// walk goes back through the commits in one copy of the repository.
type walk struct {
	tree   *base.Tree
	config string               // its path in the copy
	cache  string               // the work tree's default cache, for vectors
	later  map[string]*measured // by suite: the last one that had metrics
}

// measured is a suite's entry, with what it takes to compare it.
type measured struct {
	*Suite
	result        *result.Suite
	terms, inputs string // digests
}

// visit fills in a commit's suites, and what changed from it to the later ones. Faults in the commit's files are not errors.
func (w *walk) visit(ctx context.Context, c *Commit) (err error) {
	if w.config, err = w.tree.Move(ctx, c.Hash, w.config); err != nil {
		return err
	}
	cfg, err := suite.Load(w.config)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("there is no config")
	}
	if err != nil {
		c.Error = w.plain(err)
		return nil
	}
	baseline := sync.OnceValues(func() (*result.Result, error) {
		if !w.tree.Holds(cfg.BaselinePath()) {
			return &result.Result{}, nil
		}
		return result.Read(cfg.BaselinePath(), grade.Again)
	})
	for _, named := range cfg.Suites {
		s, later := suite.Open(named), w.later[named.Name]
		now := &measured{Suite: &Suite{Name: s.Name, Metrics: map[string]float64{}}}
		c.Suites = append(c.Suites, now.Suite)
		why := w.undetermined(s)
		now.terms, now.inputs = digests(cfg, s, why != "")
		if later != nil && now.inputs != "" && now.inputs == later.inputs {
			*now.Suite, now.result = *later.Suite, later.result
		} else if err := now.measure(ctx, s, why, w.cache, baseline); err != nil {
			now.NotEvaluated = w.plain(err)
			continue
		} else if later != nil {
			later.compareWith(now, s)
		}
		w.later[s.Name] = now
	}
	return nil
}

func (w *walk) plain(err error) string { return w.tree.Plain(diag.Split(err)[0].Error()) }

// undetermined says why the commit's files alone do not give the suite's results, or "".
func (w *walk) undetermined(s *suite.Suite) string {
	if len(s.Subject.Command) > 0 {
		return "the subject is a command"
	}
	if why := cmp.Or(s.Outside, s.GradesOutside()); why != "" {
		return why
	}
	for _, path := range slices.Concat(s.CaseFiles, s.Files) {
		files, err := config.Paths{path}.Files(s.Dir)
		if err != nil || slices.ContainsFunc(files, func(file string) bool { return !w.tree.Holds(file) }) {
			return path.Value + " is not committed"
		}
	}
	return ""
}

// measure evaluates the suite or, given a reason why not, takes it from the committed baseline.
func (m *measured) measure(ctx context.Context, s *suite.Suite, why, cache string, baseline func() (*result.Result, error)) (err error) {
	source := evaluated
	if why == "" {
		quiet := &console.Console{Out: io.Discard, Err: io.Discard}
		if m.result, err = s.Evaluate(ctx, suite.Options{Env: subject.Env{Console: quiet, Compared: true, CacheDir: cache, Offline: true}}); err == nil {
			err = s.Measure(m.result)
		}
	} else {
		source = fromBaseline
		m.result, err = stored(s, why, baseline)
	}
	if err != nil {
		return err
	}
	r := m.result
	maps.DeleteFunc(r.Metrics, func(name string, _ float64) bool { return timedHere(r, metric.Named(name)) })
	m.Source, m.Cases, m.Metrics = source, r.Cases, r.Metrics
	for _, name := range slices.Insert(metric.Sorted(r.Metrics), 0, r.Terms().Main) {
		if _, known := r.Metrics[name]; known && metric.Named(name).Unit != metric.Dollars {
			m.MainMetric = name
			break
		}
	}
	return nil
}

// timedHere reports whether a metric says more about today's machine than about the commit.
func timedHere(r *result.Suite, m metric.Metric) bool {
	return r.OwnTimings && m.Unit == metric.Milliseconds
}

func stored(s *suite.Suite, why string, baseline func() (*result.Result, error)) (*result.Suite, error) {
	all, err := baseline()
	if err != nil {
		return nil, err
	}
	r := all.Suite(s.Name)
	if r == nil || r.Kind != s.Kind || r.NotEvaluated != "" {
		return nil, fmt.Errorf("%s, and no baseline is committed for it; commit one with `evalgate baseline`", why)
	}
	// As in the gate, the figures written in a baseline are not trusted.
	r.Metrics = metric.Values(s.Metrics(), metric.Of(r.Samples))
	return r, nil
}

// compareWith records what the gate of the earlier commit finds in this one. The change is
// on the branch, so a regression was accepted. cfg is the earlier commit's suite.
func (m *measured) compareWith(earlier *measured, cfg *suite.Suite) {
	if earlier.result.Kind != m.result.Kind {
		m.TestChanges = []string{"the suite changed between cases and transcripts"}
		return
	}
	metrics := slices.DeleteFunc(cfg.Metrics(), func(one metric.Metric) bool { return timedHere(m.result, one) || timedHere(earlier.result, one) })
	diff := compare.Suites(earlier.result, m.result, compare.Options{Metrics: metrics, Varies: cfg.IsVarying(), Rescore: cfg.Relabel == config.RelabelReport})
	if added := diff.Counts.Added; added > 0 {
		m.TestChanges = append(m.TestChanges, text.Count(added, "new "+m.result.Terms().Task))
	}
	for _, f := range gate.TestChanges(cfg, m.result, diff) {
		m.TestChanges = append(m.TestChanges, f.Message)
	}
	// Failing a new check is no regression, and the two cannot be told apart here.
	if earlier.terms != m.terms {
		m.TestChanges = append(m.TestChanges, "the checks changed")
		return
	}
	m.Change = map[string]float64{}
	for name, before := range diff.Before {
		if after, known := diff.After[name]; known && after != before {
			m.Change[name] = after - before
		}
	}
	m.result.Comparison = &diff.Counts
	findings, _ := gate.Suite(gate.Input{Config: cfg, Suite: m.result, Diff: diff}) // a limit that cannot be applied marks nothing
	for _, f := range findings {
		if f.Kind == result.Regression {
			m.AcceptedDrops = append(m.AcceptedDrops, f.Message)
		}
	}
}
