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
	Export exportAuditCommand `cmd:"" help:"Write every decision and action as JSON lines."`
	Cases  auditCasesCommand  `cmd:"" help:"Turn audited items, with corrected labels, into cases for the gate."`
}

type exportAuditCommand struct {
	Out   string        `default:"audit.jsonl" placeholder:"FILE" help:"Where to write; - for standard output (default: audit.jsonl)."`
	Since time.Duration `placeholder:"AGE" help:"Only records newer than this, such as 24h."`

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
		count, err = audit.Export(ctx, store, e.Since, w)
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
	Labels      []string `arg:"" optional:"" name:"item=label" help:"An item's id or fingerprint, and its correct label."`
	Corrections string   `placeholder:"FILE" help:"A file with the columns id and label, and optionally urgency, max_priority and critical."`
	Out         string   `required:"" placeholder:"FILE" help:"The .yaml or .jsonl file to add the cases to."`
	MaxPriority string   `placeholder:"P" help:"The least urgent priority that is acceptable for these items."`
	Critical    bool     `help:"Mark the cases as ones that must never break."`
	NewLabel    bool     `help:"Allow a label that the classifier does not have."`
	Suite       string   `placeholder:"NAME" help:"Check the labels against this suite's classifier."`
	Config      string   `default:"evalgate.yaml" placeholder:"FILE" help:"Where --suite is defined (default: evalgate.yaml)."`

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
	priority, priorityErr := text.Priority(a.MaxPriority)
	corrections, err := audit.ReadCorrections(a.Labels, a.Corrections, audit.Correction{MaxPriority: priority, Critical: a.Critical})
	if err = errors.Join(priorityErr, err); err == nil && !a.NewLabel {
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
