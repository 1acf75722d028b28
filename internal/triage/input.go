package triage

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// Input is what a run reads.
type Input struct {
	ingest.Options
	Paths, Text []string
	Requester   string // of each Text
	Zone        string // the name of Dates.Zone
}

// Check looks at the input before anything is done, so that a mistyped path has no effects.
func (in *Input) Check() error {
	var errs diag.List
	if len(in.Paths)+len(in.Text) == 0 {
		piped := bufio.NewReader(in.Stdin)
		err := io.EOF
		if !console.IsTerminal(os.Stdin) {
			_, err = piped.Peek(1)
		}
		if err != nil {
			errs.Add(errors.New("nothing to triage; name files or folders, pass `--text`, or pipe something in (name `-` to allow an empty pipe)"))
		}
		in.Paths, in.Stdin = []string{"-"}, piped
	}
	for _, path := range in.Paths {
		if _, err := os.Stat(path); err != nil && path != "-" {
			errs.Add(diag.File(path, err))
		}
	}
	for _, ticket := range in.Text {
		if strings.TrimSpace(ticket) == "" {
			errs.Add(errors.New("`--text` is empty; give it the ticket's text"))
		}
	}
	if in.Zone != "" {
		var err error
		in.Dates.Zone, err = time.LoadLocation(in.Zone)
		errs.Add(err)
	}
	return errs.Err()
}

// read returns the items, and an error for each path that could not be read.
func (in *Input) read(ctx context.Context, c *console.Console, s *summary) ([]ingest.Item, error) {
	const mostNotices = 100
	var items []ingest.Item
	for _, ticket := range in.Text {
		items = append(items, ingest.Item{Body: strings.TrimSpace(ticket), Requester: in.Requester})
	}
	var unread diag.List
	var notices []ingest.Notice
	bar := progress.Start(c.Err, "Reading", -1)
	for item, err := range ingest.Read(in.Paths, in.Options) {
		if notice, ok := errors.AsType[ingest.Notice](err); ok {
			if s.skipped[notice.Effect]++; notice.Effect != ingest.PullRequest {
				notices = append(notices, notice)
			}
		} else if unread.Add(err); err == nil {
			items = append(items, item)
		}
		if bar.Add(1); ctx.Err() != nil {
			break
		}
	}
	bar.Stop()
	for _, notice := range notices[:min(len(notices), mostNotices)] {
		if notice.Effect == ingest.Kept {
			c.Notef("%v", notice)
		} else {
			c.Notef("%v (skipped)", notice)
		}
	}
	if more := len(notices) - mostNotices; more > 0 {
		c.Notef("and %s", text.Count(more, "more notice"))
	}
	return items, unread.Err()
}
