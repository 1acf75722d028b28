package eval

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/evalgate/evalgate/eval/internal/history"
	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/progress"
)

type historyCommand struct {
	Ref     string        `arg:"" optional:"" default:"HEAD" help:"The newest commit or branch (default: HEAD)."`
	Config  string        `default:"evalgate.yaml" placeholder:"FILE" help:"The config (default: evalgate.yaml)."`
	Last    int           `default:"20" placeholder:"N" help:"How many commits to read (default: 20)."`
	Metric  string        `placeholder:"NAME" help:"Show this metric instead of each suite's main one."`
	Chart   string        `placeholder:"FILE" help:"Also draw the trends, as an SVG file."`
	JSON    bool          `help:"Print every metric of every commit as JSON, oldest first."`
	Timeout time.Duration `placeholder:"TIME" help:"Stop after this long, such as 10s, with the newest commits that were read."`
}

func (h *historyCommand) Help() string {
	return `It needs only git. A suite is evaluated at each first-parent commit that holds
all its inputs, and otherwise read from that commit's baseline.

Examples:

  evalgate history
  evalgate history origin/main --last 100 --metric macro_f1 --chart trend.svg`
}

func (h *historyCommand) Run(ctx context.Context, c *console.Console) error {
	if h.Last < 1 || h.Timeout < 0 {
		return errors.New("`--last` and `--timeout` must be above 0; raise the value, or leave the flag out")
	}
	bar := progress.Start(c.Err, "commits", -1)
	commits, err := history.Read(ctx, history.Options{Config: h.Config, Ref: h.Ref, Last: h.Last, Timeout: h.Timeout, Progress: bar})
	if bar.Stop(); err != nil {
		return err
	}
	trends, err := history.Trends(commits, h.Metric)
	if err != nil {
		return err
	}
	if len(trends) == 0 {
		return fmt.Errorf("no commit has a config that can be read: %s", commits[len(commits)-1].Error)
	}
	if len(commits) == 1 && h.Last > 1 {
		c.Notef("Only one commit was read. In a shallow clone, get more with `git fetch --deepen %d`.", h.Last)
	}
	if h.Chart != "" {
		if err := atomicfile.Write(h.Chart, func(w io.Writer) error { return history.Chart(w, trends) }); err != nil {
			return err
		}
		defer c.Notef("Chart: %s", h.Chart)
	}
	if !h.JSON {
		return history.Terminal(c.Out, trends)
	}
	encoded, err := json.MarshalIndent(commits, "", " ")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(c.Out)
	console.WriteJSONLine(out, encoded)
	return out.Flush()
}
