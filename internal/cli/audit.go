package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage"
)

type auditCommand struct {
	Export exportAuditCommand `cmd:"" help:"Write every decision and action as JSON lines."`
	Cases  auditCasesCommand  `cmd:"" help:"Turn audited items, with corrected labels, into cases for the gate."`
}

type exportAuditCommand struct {
	Out   string        `default:"audit.jsonl" placeholder:"FILE" help:"Where to write; - for standard output (default: audit.jsonl)."`
	Since time.Duration `placeholder:"AGE" help:"Only the records of this last length of time, such as 24h."`

	stateFlag `embed:""`
}

func (*exportAuditCommand) Help() string {
	return `Examples:

  evalgate audit export
  evalgate audit export --since 24h --out - | jq 'select(.needs_human)'`
}

func (e *exportAuditCommand) Run(ctx context.Context, c *console.Console) error {
	store, err := e.existing(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	var since time.Time
	if e.Since > 0 {
		since = time.Now().Add(-e.Since)
	}
	count := 0
	write := func(w io.Writer) error {
		out := bufio.NewWriter(w)
		for record, err := range store.Audit(ctx, since) {
			if err != nil {
				return err
			}
			writeJSONLine(out, record)
			count++
		}
		return out.Flush()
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
	Labels      []string `arg:"" optional:"" name:"item=label" help:"An item's id or fingerprint, and its right label."`
	Corrections string   `placeholder:"FILE" help:"A file with the columns id and label, and optionally urgency, max_priority and critical."`
	Out         string   `required:"" placeholder:"FILE" help:"The .yaml or .jsonl file to add the cases to."`
	MaxPriority string   `placeholder:"P" help:"The least urgent priority that is right for these items."`
	Critical    bool     `help:"Mark the cases as ones that must never break."`
	NewLabel    bool     `help:"Allow a label that the classifier does not have."`
	Suite       string   `placeholder:"NAME" help:"Check the labels against this suite's classifier."`
	Config      string   `default:"evalgate.yaml" placeholder:"FILE" help:"Where --suite is defined (default: evalgate.yaml)."`

	stateFlag `embed:""`
}

func (*auditCasesCommand) Help() string {
	return `A mistake in production becomes a case that the gate holds from then on. Read the cases before you commit them:
keys and tokens are masked, but names and addresses are not.

Examples:

  evalgate audit cases T-1042=security --max-priority 1 --out fixtures/triage/production.yaml
  evalgate audit cases --corrections reviewed.csv --out fixtures/triage/production.yaml`
}

func (a *auditCasesCommand) Run(ctx context.Context, c *console.Console) error {
	corrections, err := a.corrections()
	if err != nil {
		return err
	}
	if err := a.checkLabels(corrections); err != nil {
		return err
	}
	store, err := a.existing(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	made, err := triage.Cases(ctx, store, corrections)
	if err != nil {
		return err
	}
	added, err := triage.AddCases(a.Out, made)
	if err == nil {
		c.Notef("Added %s to %s; %d already there.", text.Count(added, "case"), a.Out, len(made)-added)
	}
	return err
}

func (a *auditCasesCommand) corrections() ([]triage.Correction, error) {
	var all []triage.Correction
	var errs diag.List
	priority, err := text.Priority(a.MaxPriority)
	errs.Add(err)
	for _, pair := range a.Labels {
		// An id may hold "=", as those of mail do.
		cut := strings.LastIndexByte(pair, '=')
		if cut < 1 || cut == len(pair)-1 {
			errs.Add(fmt.Errorf("%q must be written as ITEM=LABEL", pair))
			continue
		}
		all = append(all, triage.Correction{Item: pair[:cut], Label: pair[cut+1:], MaxPriority: priority, Critical: a.Critical})
	}
	if a.Corrections != "" {
		for row, err := range cases.Read(a.Corrections, cases.Options{NeedLabel: true, Columns: cases.Columns{ID: "id"}}) {
			if errs.Add(err); err == nil && row.Label != "" {
				all = append(all, triage.Correction{
					Item: row.ID, Label: row.Label, Urgency: row.Urgency, MaxPriority: cmp.Or(row.MaxPriority, priority), Critical: row.Critical || a.Critical, Place: row.Place,
				})
			}
		}
	}
	if len(all) == 0 && errs.Err() == nil {
		return nil, errors.New("no corrections; give ITEM=LABEL or --corrections FILE")
	}
	return all, errs.Err()
}

// checkLabels keeps a slip of the keyboard from becoming a case that can never pass.
func (a *auditCasesCommand) checkLabels(corrections []triage.Correction) error {
	if a.NewLabel {
		return nil
	}
	labels, err := knownLabels(a.Config, a.Suite)
	if err != nil {
		return err
	}
	var errs diag.List
	for _, c := range corrections {
		if !slices.ContainsFunc(labels, func(label string) bool { return text.Fold(label) == text.Fold(c.Label) }) {
			errs.Add(c.Place.Errorf("the classifier has no label %q (give --suite for your own, or --new-label)%s", c.Label, diag.Suggest(c.Label, labels)))
		}
	}
	return errs.Err()
}
