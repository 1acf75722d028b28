package job

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/report"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
)

// The files written in Options.Out.
const (
	ReportFile  = "REPORT.md"
	ResultsFile = "results.json"
	JUnitFile   = "junit.xml"
	HTMLFile    = "report.html"
	// previousFile keeps a results.json that is both the baseline and about to be replaced.
	previousFile = "previous.json"
)

var outputs = map[string]func(io.Writer, *result.Result) error{
	ResultsFile: func(w io.Writer, r *result.Result) error { return r.Write(w) },
	ReportFile:  report.Markdown,
	JUnitFile:   report.JUnit,
	HTMLFile:    report.HTML,
}

// clear removes the earlier reports, so that a run that is killed leaves no old pass in place.
func (j *job) clear() error {
	results := filepath.Join(j.Out, ResultsFile)
	inputs := slices.Clone(j.Merge)
	if j.config != nil {
		inputs = append(inputs, j.config.BaselinePath())
	}
	for _, input := range inputs {
		if sameFile(input, results) {
			j.Out = ""
			return diag.Place{File: input}.Errorf("this input is where the results would be written; choose another `--out`")
		}
	}
	if sameFile(j.Baseline, results) {
		j.Baseline = filepath.Join(j.Out, previousFile)
		if err := os.Rename(results, j.Baseline); err != nil {
			return diag.File(results, err)
		}
	}
	return j.removeOutputs()
}

func (j *job) removeOutputs() error {
	for name := range outputs {
		path := filepath.Join(j.Out, name)
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			j.Out = ""
			return diag.File(path, err)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// publish decides, writes the files (unless Out cannot be used) and prints the short form.
func (j *job) publish() *result.Result {
	j.decide()
	if err := j.write(); err != nil {
		// What was written must not claim a pass that the exit status denies.
		j.errs.Add(errors.Join(err, j.removeOutputs()))
		j.decide()
	}
	if len(j.result.Errors) == 0 || slices.ContainsFunc(j.result.Suites, func(s *result.Suite) bool { return s.NotEvaluated == "" }) {
		j.errs.Add(report.Terminal(j.console.Out, j.result, console.Colour(j.console.Out)))
	}
	if err := j.errs.Err(); err != nil {
		j.console.PrintError(err)
	} else {
		j.console.Notef("Report: %s", filepath.Join(j.Out, ReportFile))
	}
	return j.result
}

func (j *job) decide() {
	r := j.result
	r.Errors = nil
	for _, err := range diag.Split(j.errs.Err()) {
		problem := result.Problem{Message: err.Error()}
		if placed, ok := errors.AsType[*diag.Error](err); ok && placed.Error() == problem.Message {
			problem = result.Problem{Message: placed.Cause.Error(), Place: placed.Place}
		} else if errors.Is(err, context.Canceled) {
			problem.Message = "interrupted"
		}
		r.Errors = append(r.Errors, problem)
	}
	if r.Shard == nil || len(r.Errors) > 0 {
		gate.Decide(r, j.Accepts)
	}
}

func (j *job) write() error {
	if j.Out == "" {
		return nil
	}
	var files errgroup.Group
	for name, render := range outputs {
		files.Go(func() error {
			return atomicfile.Write(filepath.Join(j.Out, name), func(w io.Writer) error { return render(w, j.result) })
		})
	}
	return files.Wait()
}
