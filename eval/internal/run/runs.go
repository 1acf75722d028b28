package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/metrics"
	"github.com/evalgate/evalgate/eval/internal/parallel"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/metric"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
)

// transcriptRun is the evaluation of one suite of transcripts.
type transcriptRun struct {
	*Suite
	options Options
	checker *check.Checker
	prices  *price.Table
	tally   *Tally
	replays sync.Mutex // servers may share files or a port, so one runs at a time
}

// judged is one run on its way from the file to the suite.
type judged struct {
	index   int
	ordinal int // among the runs of its file
	run     *transcript.Run
	err     error

	outcome  result.Run
	verdict  check.Verdict
	unpriced []string
	trace    *result.Trace
}

func (s *Suite) evaluateRuns(ctx context.Context, o Options, r *result.Suite) error {
	files, filesErr := s.Transcripts.Files(s.Dir)
	checker, checkerErr := s.Checker()
	prices, pricesErr := s.PriceTable()
	if err := errors.Join(filesErr, checkerErr, pricesErr); err != nil {
		return err
	}
	t := &transcriptRun{Suite: s, options: o, checker: checker, prices: prices, tally: NewTally()}
	bar := progress.Start(o.Console.Err, s.Name, -1)
	defer bar.Stop()
	var errs diag.List
	words := map[string]string{} // one copy of each file's name and failed check
	share := func(word *string) {
		if known, ok := words[*word]; ok {
			*word = known
		} else if len(words) < 1<<16 {
			words[*word] = *word
		}
	}
	work := func(batch []judged) []judged {
		for i := range batch {
			if j := &batch[i]; j.err == nil {
				j.err = t.judge(ctx, j)
			}
		}
		return batch
	}
	err := parallel.InOrder(ctx, func(yield func([]judged) bool) { t.batches(ctx, files, yield) }, work, func(batch []judged) bool {
		for i := range batch {
			j := &batch[i]
			if errs.Add(j.err); j.err == nil {
				share(&j.outcome.Task)
				share(&j.outcome.Failed)
				if len(r.Runs) == cap(r.Runs) {
					// A step holds the old runs twice, while room that is never used costs no memory.
					r.Runs = result.Reserve(r.Runs, 3*len(r.Runs))
				}
				r.Runs = append(r.Runs, j.outcome)
				t.tally.add(j)
			}
		}
		bar.Add(len(batch))
		return true
	})
	r.Tally = &t.tally.Tally
	if err != nil {
		return err
	}
	return errs.Err()
}

func (t *transcriptRun) batches(ctx context.Context, files []string, yield func([]judged) bool) {
	const mostRuns, mostBytes = 64, 256 << 10
	var batch []judged
	index, size, ordinals := 0, 0, map[string]int{}
	for run, err := range transcript.ReadAll(files, transcript.Options{TaskKey: t.Task, Stop: ctx.Done()}) {
		j := judged{index: index, run: run, err: err}
		if err == nil {
			run.Place.File = filepath.ToSlash(run.Place.File)
			ordinals[run.Place.File]++
			j.ordinal = ordinals[run.Place.File]
			if index++; !t.options.Shard.Holds(j.index) {
				continue
			}
			size += len(run.Prompt) + len(run.Answer)
			for _, call := range run.Calls {
				size += 100 + len(call.Args) + len(call.Result)
			}
		}
		if batch = append(batch, j); len(batch) == mostRuns || size > mostBytes {
			if !yield(batch) {
				return
			}
			batch, size = nil, 0
		}
	}
	yield(batch)
}

func (s *Suite) measureRuns(r *result.Suite) error {
	if !slices.ContainsFunc(r.Runs, func(run result.Run) bool { return run.Decided > 0 }) {
		if i := slices.IndexFunc(r.Runs, func(run result.Run) bool { return run.Error != "" }); i >= 0 {
			return r.Runs[i].Place().Errorf("no run of the suite %q could be checked: %s", s.Name, r.Runs[i].Error)
		}
		return s.Place.Errorf("nothing was checked in the suite %q; give it a workflow, assert, expect or require that the checker can decide", s.Name)
	}
	checker, err := s.Checker()
	if err != nil {
		return err
	}
	s.addMissing(r, checker.Tasks())
	metrics.Runs(r)
	if first := r.Tally.FirstNote; first != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("The checks may not see every call of %s. At %s %s.", text.Count(r.Tally.Noted, "run"), first.Place, first.Actual))
	}

	if len(checker.Routes()) == 0 {
		return nil
	}
	r.Graph = &result.Graph{}
	for _, route := range checker.Routes() {
		if r.Tally.Routes[route] {
			r.Graph.Taken = append(r.Graph.Taken, route)
		} else {
			r.Graph.Uncovered = append(r.Graph.Uncovered, route)
		}
	}
	r.Graph.Chart = checker.Chart(r.Graph.Taken)
	r.Graph.Mermaid = r.Graph.Chart.Mermaid()
	r.Metrics[metric.RouteCoverage] = float64(len(r.Graph.Taken)) / float64(len(checker.Routes()))
	return nil
}
