package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage"
	"github.com/evalgate/evalgate/internal/triage/ingest"
	"github.com/evalgate/evalgate/internal/triage/state"
)

type triageCommand struct {
	Paths     []string `arg:"" optional:"" name:"path" help:"Files or folders of tickets, mail and logs; - for standard input."`
	Text      []string `sep:"none" help:"A ticket's text. May be repeated."`
	Requester string   `placeholder:"ADDRESS" help:"Who sent the --text."`
	JSON      bool     `help:"Print a line of JSON for each item, in the order read."`
	Format    string   `enum:",tickets,mail,mbox,log,text" default:"" placeholder:"KIND" help:"Read every input as tickets, mail, mbox, log or text, rather than recognise it."`
	Dates     string   `enum:",dmy,mdy,ymd" default:"" placeholder:"ORDER" help:"How to read a date such as 03/04/26: dmy, mdy or ymd."`
	Zone      string   `placeholder:"NAME" help:"The zone of times that name none, such as Europe/Berlin or Local (default: UTC)."`
	Queue     bool     `help:"With --live, record the actions and leave them to 'evalgate worker'."`

	engineFlags `embed:""`
}

func (*triageCommand) Help() string {
	return `No action is taken without --live. If OPENAI_API_KEY or ANTHROPIC_API_KEY is set, that provider
classifies, unless --provider or --suite says otherwise. The exit status is 1 if an action failed, and 2 if a path could not be read.

Examples:

  evalgate triage fixtures/inbox
  evalgate triage --text "Checkout is down for all customers" --json
  kubectl logs deploy/api | evalgate triage --suite triage --destinations destinations.yaml --live`
}

func (t *triageCommand) Run(ctx context.Context, c *console.Console) error {
	began := time.Now()
	options, inputErr := t.input(c)
	decider, deciderErr := t.decider()
	if err := errors.Join(inputErr, deciderErr); err != nil {
		return err
	}
	t.forWorkers = t.Queue
	actor, err := t.actor(ctx)
	if err != nil {
		return err
	}
	defer actor.Store.Close()
	c.Notef("Using the %s.", decider.Describe())

	var summary triage.Summary
	items, unread := t.read(ctx, c, options, &summary)
	bar := progress.Start(c.Err, "Deciding", len(items))
	decisions, err := decider.DecideAll(ctx, items, bar)
	if bar.Stop(); err != nil {
		return err
	}
	actor.Progress = progress.Start(c.Err, "Acting", -1)
	err = actor.Act(ctx, decisions...)
	// A shared state has workers to pick up what a crash left.
	if err == nil && actor.Live && !actor.Queue && !actor.Store.Shared() {
		summary.Resumed, err = actor.Resume(ctx)
	}
	if actor.Progress.Stop(); err != nil {
		return err
	}

	summary.Add(decisions)
	summary.Took = time.Since(began)
	if t.JSON {
		err = writeJSONLines(c, decisions)
		summary.Write(c.Err)
	} else {
		err = triage.WriteQueue(c.Out, decisions, began)
		summary.Write(c.Out)
	}
	if err = errors.Join(err, unread); err == nil && summary.Undelivered(t.Queue) {
		c.Notef("Some actions were not delivered; see 'evalgate actions list'.")
		return console.Exit(console.Failed)
	}
	return err
}

// input checks what is to be read before anything is done, so that a mistyped path costs nothing.
func (t *triageCommand) input(c *console.Console) (ingest.Options, error) {
	o := ingest.Options{Format: t.Format, Dates: ingest.Dates{Order: t.Dates}, Stdin: c.In}
	if !state.IsURL(t.location()) {
		o.Exclude = t.location()
	}
	var errs diag.List
	if len(t.Paths)+len(t.Text) == 0 {
		piped := bufio.NewReader(c.In)
		err := io.EOF
		if !console.IsTerminal(os.Stdin) {
			_, err = piped.Peek(1)
		}
		if err != nil {
			errs.Add(errors.New("nothing to triage; name files or folders, give --text, or pipe something in (with -, it may be empty)"))
		}
		t.Paths, o.Stdin = []string{"-"}, piped
	}
	for _, path := range t.Paths {
		if _, err := os.Stat(path); err != nil && path != "-" {
			errs.Add(diag.File(path, err))
		}
	}
	for _, said := range t.Text {
		if strings.TrimSpace(said) == "" {
			errs.Add(errors.New("--text is empty"))
		}
	}
	if t.Zone != "" {
		var err error
		o.Dates.Zone, err = time.LoadLocation(t.Zone)
		errs.Add(err)
	}
	return o, errs.Err()
}

// read returns the items, and an error for each path that could not be read.
func (t *triageCommand) read(ctx context.Context, c *console.Console, o ingest.Options, summary *triage.Summary) ([]ingest.Item, error) {
	const mostNotices = 100
	var items []ingest.Item
	for _, said := range t.Text {
		items = append(items, ingest.Item{Body: strings.TrimSpace(said), Requester: t.Requester})
	}
	var unread diag.List
	var notices []ingest.Notice
	bar := progress.Start(c.Err, "Reading", -1)
	for item, err := range ingest.Read(t.Paths, o) {
		if notice, ok := errors.AsType[ingest.Notice](err); ok {
			if summary.Count(notice); notice.Cost != ingest.PullRequest {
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
		if notice.Cost == ingest.Kept {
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

func writeJSONLines[T any](c *console.Console, values []T) error {
	out := bufio.NewWriter(c.Out)
	for _, v := range values {
		line, err := json.Marshal(v)
		if err != nil {
			return err
		}
		writeJSONLine(out, line)
	}
	return out.Flush()
}

// writeJSONLine escapes the one sequence that a GitHub runner would obey within a line. In JSON it can stand only in a string.
func writeJSONLine(out *bufio.Writer, line []byte) {
	fmt.Fprintf(out, "%s\n", bytes.ReplaceAll(line, []byte("##["), []byte(`##\u005b`)))
}
