// Package github runs the gate as a GitHub Action: its inputs and
// outputs, the base of each event, the comment, and accepting by label.
//
// Only the gate decides the exit status. A failure to publish is a warning,
// and a label that cannot be read accepts nothing.
package github

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/evalgate/evalgate/eval/internal/job"
	"github.com/evalgate/evalgate/eval/internal/report"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/metric"
)

// summaryLimit is the size past which GitHub drops a step's summary whole.
const summaryLimit = 1 << 20

// runner writes outputs, annotations and the summary for the Actions runner.
type runner struct {
	*githubactions.Action
	console *console.Console
	shown   map[string]int // annotations, by level
}

func newRunner(c *console.Console) *runner {
	return &runner{githubactions.New(githubactions.WithWriter(c.Out)), c, map[string]int{}}
}

func (r *runner) warnf(format string, args ...any) {
	r.annotate(annotation{level: warning, title: "evalgate", message: fmt.Sprintf(format, args...)})
}

// toFile calls write if the runner has named that file. The library panics when it cannot write.
func (r *runner) toFile(variable string, write func()) {
	defer func() {
		if fault := recover(); fault != nil {
			r.warnf("%s: %v", variable, fault)
		}
	}()
	if r.Getenv(variable) != "" {
		write()
	}
}

func (r *runner) summarise(res *result.Result, footer string) {
	const margin = 4 << 10
	r.toFile("GITHUB_STEP_SUMMARY", func() {
		r.AddStepSummary(report.Folded(res, summaryLimit-margin-len(footer)) + footer)
	})
}

// output keeps a value to one line that is not the library's fixed delimiter, so it cannot set another.
func (r *runner) output(name, value string) {
	value = strings.ReplaceAll(console.Safe(value), "_GitHubActionsFileCommand", " GitHubActionsFileCommand")
	r.toFile("GITHUB_OUTPUT", func() { r.SetOutput(name, value) })
}

func (r *runner) outputResult(res *result.Result) {
	r.output("verdict", string(res.Verdict))
	r.output("status", strconv.Itoa(res.Verdict.Status()))
	r.output("headline", res.Headline)
	for _, name := range []string{metric.Accuracy, metric.MacroF1, metric.PassRate} {
		for _, s := range res.Suites {
			if value, ok := s.Metrics[name]; ok {
				r.output(strings.ReplaceAll(name, "_", "-"), strconv.FormatFloat(value, 'f', -1, 64))
				break
			}
		}
	}
	metrics := map[string]map[string]float64{}
	compared, broke, fixed := false, 0, 0
	for _, s := range res.Suites {
		metrics[s.Name] = s.Metrics
		if c := s.Comparison; c != nil {
			compared, broke, fixed = true, broke+c.Broke, fixed+c.Fixed
		}
	}
	if compared {
		r.output("broke", strconv.Itoa(broke))
		r.output("fixed", strconv.Itoa(fixed))
	}
	if encoded, err := json.Marshal(metrics); err == nil {
		r.output("metrics", string(encoded))
	}
}

// outputPaths names the reports in out, absolutely: the next step may run in another folder.
func (r *runner) outputPaths(out string) {
	for name, file := range map[string]string{"report": job.ReportFile, "results": job.ResultsFile, "junit": job.JUnitFile, "html": job.HTMLFile} {
		path, _ := filepath.Abs(filepath.Join(out, file))
		if _, err := os.Stat(path); err == nil {
			r.output(name, path)
		}
	}
}
