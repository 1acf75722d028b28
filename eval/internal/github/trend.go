package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/evalgate/evalgate/eval/internal/history"
	"github.com/evalgate/evalgate/eval/internal/report"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/git"
)

// mostTrends keeps the comment short.
const mostTrends = 5

// trend is Markdown on how the suites moved up to the base, or "" if none did or the history is not at hand.
func (s step) trend(ctx context.Context, res *result.Result, b base) string {
	if s.trendTimeout == 0 || b.commit == "" || res.Verdict == result.Error {
		return ""
	}
	trends, _ := history.Trends(s.readHistory(ctx, b.commit), "") // only naming a metric can fail
	var lines []string
	for _, t := range trends {
		head := res.Suite(t.Suite)
		if head == nil || !t.Moved() || len(lines) == mostTrends {
			continue
		}
		line := fmt.Sprintf("- `%s` %s", t.Sparkline(), report.Escape(t.Suite+": "+t.Summary()))
		if drops := t.Drops(); len(drops) > 0 {
			line += " (latest: " + report.Escape(drops[len(drops)-1].Short()) + ")"
		}
		if value, known := head.Metrics[t.Metric.Name]; known {
			line += ". With this change: " + report.Escape(t.Metric.Unit.Format(value))
		}
		lines = append(lines, line+"\n")
	}
	if lines == nil {
		return ""
	}
	return "\n\n**Trend on " + report.Escape(cmp.Or(b.branch, short(b.commit))) + "**\n\n" + strings.Join(lines, "")
}

// readHistory runs `evalgate history` as a process of its own, so that nothing in
// an old commit can crash the gate or hold it past the timeout. It fetches nothing.
func (s step) readHistory(ctx context.Context, commit string) (commits []*history.Commit) {
	self, err := os.Executable()
	if err != nil || (git.Repo{}).Commit(ctx, commit+"^") == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.trendTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, "history", "--json", "--config="+s.config, "--timeout="+(s.trendTimeout*3/4).String(), commit)
	temp := cmp.Or(os.Getenv("RUNNER_TEMP"), os.TempDir()) // the runner removes what a killed process leaves there
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_LFS_SKIP_SMUDGE=1", "TMPDIR="+temp, "TMP="+temp)
	cmd.WaitDelay = 50 * time.Millisecond
	out, _ := cmd.Output() // whatever went wrong, the output is then not JSON
	if json.Unmarshal(out, &commits) != nil {
		s.runner.Notef("no trend: the history was not read within `trend-timeout` (%v), or has no results; `evalgate history` shows it", s.trendTimeout)
		return nil
	}
	return commits
}
