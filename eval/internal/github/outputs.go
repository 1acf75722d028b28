// Package github runs the gate as a GitHub Action: its inputs and
// outputs, the base of each event, the comment, and accepting by label.
//
// Only the gate decides the exit status. A failure to publish is a warning,
// and a label that cannot be read accepts nothing.
package github

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/job"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/report"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/githubrunner"
)

// summaryLimit is the size past which GitHub drops a step's summary whole.
const summaryLimit = 1 << 20

func writeSummary(r *githubrunner.Runner, res *result.Result, footer string) {
	const margin = 4 << 10
	r.Summary(report.Folded(res, summaryLimit-margin-len(footer)) + footer)
}

func outputResult(r *githubrunner.Runner, res *result.Result) {
	r.Output("verdict", string(res.Verdict))
	r.Output("status", strconv.Itoa(res.Verdict.Status()))
	r.Output("headline", res.Headline)
	for _, name := range []string{metric.Accuracy, metric.MacroF1, metric.PassRate} {
		for _, s := range res.Suites {
			if value, ok := s.Metrics[name]; ok {
				r.Output(strings.ReplaceAll(name, "_", "-"), strconv.FormatFloat(value, 'f', -1, 64))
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
		r.Output("broke", strconv.Itoa(broke))
		r.Output("fixed", strconv.Itoa(fixed))
	}
	if encoded, err := json.Marshal(metrics); err == nil {
		r.Output("metrics", string(encoded))
	}
}

// outputPaths names the reports in out, absolutely: the next step may run in another folder.
func outputPaths(r *githubrunner.Runner, out string) {
	for name, file := range map[string]string{"report": job.ReportFile, "results": job.ResultsFile, "junit": job.JUnitFile, "html": job.HTMLFile} {
		path, _ := filepath.Abs(filepath.Join(out, file))
		if _, err := os.Stat(path); err == nil {
			r.Output(name, path)
		}
	}
}
