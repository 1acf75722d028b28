package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/train"
	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

type trainCommand struct {
	Cases          []string `arg:"" help:"Files or globs of labelled cases: YAML, JSON, JSONL, CSV or TSV."`
	Out            string   `required:"" placeholder:"MODEL" help:"Where to write the model."`
	TextColumn     string   `placeholder:"NAME" help:"The column of texts, if not text, body, description or message."`
	LabelColumn    string   `placeholder:"NAME" help:"The column of labels, if not label or category."`
	UrgencyColumn  string   `placeholder:"NAME" help:"The column of urgencies, if there is one and it is not urgency."`
	Extend         bool     `help:"Also learn from the default model's cases."`
	SkipUnlabelled bool     `help:"Leave out the cases that have no label."`
	Suspects       int      `default:"10" placeholder:"N" help:"How many likely mislabelled cases to show (default: 10)."`
	JSON           bool     `help:"Print the whole report as JSON."`
}

func (*trainCommand) Help() string {
	return `Learns which words speak for which label, and reports by cross-validation how well that works.
The same cases always give the same model file.

Examples:

  evalgate train tickets.csv --out triage.model
  evalgate train 'exports/*.csv' --text-column Summary --label-column Queue --out triage.model
  evalgate train corrections.yaml --extend --out triage.model`
}

func (t *trainCommand) Run(ctx context.Context, c *console.Console) error {
	if err := checkReplaceable(t.Out); err != nil {
		return err
	}
	all, err := t.read()
	if err != nil {
		return err
	}
	trained, report, err := train.Run(ctx, all, train.Options{Progress: c.Err})
	if err != nil {
		return err
	}
	model, err := trained.Encode()
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(t.Out, model); err != nil {
		return err
	}
	if thin := report.SmallLabels(); len(thin) > 0 {
		c.Notef("warning: too few cases to learn %s well: %s", text.Count(len(thin), "label"), text.Excerpt(strings.Join(thin, ", "), 200))
	}
	c.Notef("Wrote %s (%s kB, version %s).", t.Out, text.Grouped(len(model)/1000), weights.Digest(model))
	if unnamed := unscored(trained.Labels); len(unnamed) > 0 {
		c.Notef("To triage with it, give these labels points in a rules file, or the default rules may archive their tickets: %s", text.Excerpt(strings.Join(unnamed, ", "), 100))
	}
	if t.JSON {
		return json.NewEncoder(c.Out).Encode(report)
	}
	return report.Print(c.Out, t.Suspects)
}

// checkReplaceable keeps a slip such as "--out *.csv" from destroying a file of cases.
func checkReplaceable(path string) error {
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return diag.File(path, err)
	case len(old) > 0 && !weights.IsModel(old):
		return diag.Place{File: path}.Errorf("the model would overwrite this file, which is not a model; give --out another name")
	}
	return nil
}

// unscored lists the labels that the default rules do not name.
func unscored(labels []string) []string {
	known := append(classify.Default().Labels(), weights.None)
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return slices.Contains(known, text.Fold(label)) })
}

func (t *trainCommand) read() ([]cases.Case, error) {
	files, err := train.Files(t.Cases)
	if err != nil {
		return nil, err
	}
	all, err := train.Read(files, cases.Columns{Text: t.TextColumn, Label: t.LabelColumn, Urgency: t.UrgencyColumn}, t.SkipUnlabelled)
	if err != nil || !t.Extend {
		return all, err
	}
	builtIn, err := train.BuiltIn()
	return append(all, builtIn...), err
}
