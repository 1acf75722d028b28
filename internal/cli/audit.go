package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/config/live"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/audit"
	"github.com/evalgate/evalgate/internal/triage/state"
)

type auditCommand struct {
	Report auditReportCommand `cmd:"" help:"Compare the latest period with the one before, to show drift."`
	Export exportAuditCommand `cmd:"" help:"Write every decision and action as JSON lines."`
	Cases  auditCasesCommand  `cmd:"" help:"Turn audited items, with corrected labels, into cases for the gate."`
	Prune  pruneAuditCommand  `cmd:"" help:"Delete old records, and the text of old actions."`
}

type auditReportCommand struct {
	Since age  `default:"7d" placeholder:"AGE" help:"The length of each period, such as 24h or 30d (default: 7d)."`
	JSON  bool `help:"Print JSON."`

	stateFlag `embed:""`
}

func (*auditReportCommand) Help() string {
	return `Shows the mix of labels and priorities, confidence, the share held, corrections and failed actions.

Examples:

  evalgate audit report --since 7d
  evalgate audit report --since 24h --json | jq .current.held`
}

func (a *auditReportCommand) Run(ctx context.Context, c *console.Console) error {
	if a.Since == 0 {
		return errors.New("`--since` must be above 0, such as 7d")
	}
	store, err := state.OpenExisting(ctx, a.State)
	if err != nil {
		return err
	}
	defer store.Close()
	report, err := audit.NewReport(ctx, store, time.Now(), time.Duration(a.Since))
	switch {
	case err != nil:
		return err
	case a.JSON:
		return console.WriteJSONLines(c.Out, []*audit.Report{report})
	}
	return report.Write(c.Out)
}

type pruneAuditCommand struct {
	OlderThan age  `required:"" placeholder:"AGE" help:"Prune what is older than this, such as 90d."`
	Forget    bool `help:"Also delete the keys of old actions. An old item that is read again then acts again."`

	stateFlag `embed:""`
}

func (*pruneAuditCommand) Help() string {
	return `This cannot be undone. What still waits for a delivery, a retry or a human is kept.

Examples:

  evalgate audit export --out archive.jsonl && evalgate audit prune --older-than 90d`
}

func (p *pruneAuditCommand) Run(ctx context.Context, c *console.Console) error {
	store, err := state.OpenExisting(ctx, p.State)
	if err != nil {
		return err
	}
	defer store.Close()
	records, actions, err := store.Prune(ctx, time.Now().Add(-time.Duration(p.OlderThan)), p.Forget)
	if err == nil {
		c.Notef("Pruned %s and %s.", text.Count(int(records), "audit record"), text.Count(int(actions), "finished action"))
	}
	return err
}

type exportAuditCommand struct {
	Out   string `default:"audit.jsonl" placeholder:"FILE" help:"Where to write; - for standard output (default: audit.jsonl)."`
	Since age    `placeholder:"AGE" help:"Only records newer than this, such as 24h or 7d."`

	stateFlag `embed:""`
}

func (*exportAuditCommand) Help() string {
	return `Examples:

  evalgate audit export
  evalgate audit export --since 24h --out - | jq 'select(.needs_human)'`
}

func (e *exportAuditCommand) Run(ctx context.Context, c *console.Console) error {
	store, err := state.OpenExisting(ctx, e.State)
	if err != nil {
		return err
	}
	defer store.Close()
	count := 0
	write := func(w io.Writer) (err error) {
		count, err = audit.Export(ctx, store, time.Duration(e.Since), w)
		return err
	}
	if e.Out == "-" {
		return write(c.Out)
	}
	if err = atomicfile.Write(e.Out, write); err == nil {
		c.Notef("Wrote %s to %s.", text.Count(count, "record"), e.Out)
	}
	return err
}

type auditCasesCommand struct {
	correctionFlags `embed:""`

	Out      string `required:"" placeholder:"FILE" help:"The .yaml or .jsonl file to add the cases to."`
	NewLabel bool   `help:"Allow a label that the classifier does not have."`
	Suite    string `placeholder:"NAME" help:"Check the labels against this suite's classifier."`
	Config   string `default:"evalgate.yaml" placeholder:"FILE" help:"Where --suite is defined (default: evalgate.yaml)."`

	stateFlag `embed:""`
}

func (*auditCasesCommand) Help() string {
	return `Turns a mistake in production into a test case for the gate. Read the cases before you commit them:
keys and tokens are masked, but names and addresses are not.

Examples:

  evalgate audit cases T-1042=security --max-priority 1 --out fixtures/triage/production.yaml
  evalgate audit cases --corrections reviewed.csv --out fixtures/triage/production.yaml`
}

func (a *auditCasesCommand) Run(ctx context.Context, c *console.Console) error {
	corrections, err := a.read()
	if err == nil && !a.NewLabel {
		var labels []string
		if labels, err = live.Labels(a.Config, a.Suite); err == nil {
			err = audit.CheckLabels(corrections, labels)
		}
	}
	if err != nil {
		return err
	}
	store, err := state.OpenExisting(ctx, a.State)
	if err != nil {
		return err
	}
	defer store.Close()
	made, err := audit.Cases(ctx, store, corrections)
	if err != nil {
		return err
	}
	added, err := audit.AddCases(a.Out, made)
	if err == nil {
		c.Notef("Added %s to %s; %d already there.", text.Count(added, "case"), a.Out, len(made)-added)
	}
	return err
}

// correctionFlags take a person's labels for items.
type correctionFlags struct {
	Labels      []string `arg:"" optional:"" name:"item=label" help:"An item's id or fingerprint, and its correct label."`
	Corrections string   `placeholder:"FILE" help:"A file with the columns id and label, and optionally urgency, max_priority and critical."`
	Urgency     string   `placeholder:"LEVEL" help:"The items' correct urgency, such as critical."`
	MaxPriority string   `placeholder:"P" help:"For the cases: the least urgent priority that is acceptable."`
	Critical    bool     `help:"Mark the cases as ones that must never break."`
}

func (f *correctionFlags) read() ([]audit.Correction, error) {
	priority, priorityErr := text.Priority(f.MaxPriority)
	corrections, err := audit.ReadCorrections(f.Labels, f.Corrections, audit.Correction{Urgency: f.Urgency, MaxPriority: priority, Critical: f.Critical})
	return corrections, errors.Join(priorityErr, err)
}
