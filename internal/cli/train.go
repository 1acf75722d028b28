package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/classifier/train"
	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/text"
)

type trainCommand struct {
	Cases          []string `arg:"" help:"Files or globs of labelled cases: YAML, JSON, JSONL, CSV or TSV, or an export of GitHub issues."`
	Out            string   `required:"" placeholder:"MODEL" help:"Where to write the model."`
	TextColumn     string   `placeholder:"NAME" help:"The column of texts, if not text, body, description or message."`
	LabelColumn    string   `placeholder:"NAME" help:"The column of labels, if not label, category or labels."`
	UrgencyColumn  string   `placeholder:"NAME" help:"The column of urgencies, if there is one and it is not urgency."`
	Labels         []string `placeholder:"NAME[=NEW]" help:"Learn only these labels, and rename those with =NEW. A * matches any text."`
	MultiLabel     bool     `help:"Learn to give a case several labels."`
	Extend         bool     `help:"Also learn from the default model's cases."`
	SkipUnlabelled bool     `help:"Leave out the cases that have no label."`
	TestSet        string   `placeholder:"FILE" help:"Do not learn from the cases in this file. If it does not exist, put a fifth of the cases there."`
	WriteRules     string   `placeholder:"FILE" help:"Write starter rules for the model's labels, unless the file exists."`
	Embeddings     string   `placeholder:"NAME" help:"Also learn from this embeddings model's vectors, which helps most with few cases."`
	BaseURL        string   `placeholder:"URL" help:"The OpenAI-compatible server for --embeddings ($OPENAI_BASE_URL)."`
	Cache          string   `placeholder:"DIR" help:"Where to keep the vectors (default: .evalgate/cache)."`
	Suspects       int      `default:"10" placeholder:"N" help:"How many likely mislabelled cases to show (default: 10)."`
	JSON           bool     `help:"Print the whole report as JSON."`
}

func (*trainCommand) Help() string {
	return `Trains a classifier on labelled cases, and reports its accuracy by cross-validation.
The same cases always give the same model file.

Examples:

  evalgate train tickets.csv --out triage.model
  evalgate train 'exports/*.csv' --text-column Summary --label-column Queue --out triage.model
  evalgate train corrections.yaml --extend --out triage.model
  evalgate train issues.json --labels bug,enhancement,question --test-set issues-test.jsonl --out issues.model
  evalgate train tickets.csv --embeddings all-minilm --base-url http://localhost:11434/v1 --out triage.model`
}

func (t *trainCommand) Run(ctx context.Context, c *console.Console) error {
	options, err := t.options(c)
	if err = errors.Join(err, t.checkOutputs()); err != nil {
		return err
	}
	all, left, testSet, err := t.read(c)
	if err != nil {
		return err
	}
	trained, report, err := train.Run(ctx, all, options)
	if err != nil {
		return err
	}
	report.LeftOut = left
	if thin := report.SmallLabels(); len(thin) > 0 {
		c.Notef("warning: too few cases to learn %s well: %s", text.Count(len(thin), "label"), text.Excerpt(strings.Join(thin, ", "), 200))
	}
	if e := report.Embeddings; e != nil && e.Share == 0 {
		c.Notef("The vectors added nothing on these cases. Unless you expect other languages, train without `--embeddings`: that model needs no server.")
	}
	if err := t.write(c, trained, testSet, left.TestSet); err != nil {
		return err
	}
	if t.JSON {
		return json.NewEncoder(c.Out).Encode(report)
	}
	return report.Print(c.Out, t.Suspects)
}

func (t *trainCommand) options(c *console.Console) (o train.Options, err error) {
	o = train.Options{MultiLabel: t.MultiLabel, Progress: c.Err}
	if strings.TrimSpace(t.Embeddings) != "" {
		spec := llm.Spec{Model: t.Embeddings, BaseURL: t.BaseURL, Timeout: 5 * time.Minute} // a laptop is slow on long texts
		o.Embeddings, err = embeddings.Open(embeddings.Options{Spec: spec, CacheDir: cmp.Or(t.Cache, config.DefaultCacheDir), Progress: c.Err})
	} else if t.BaseURL+t.Cache != "" {
		err = errors.New("`--base-url` and `--cache` are only valid with `--embeddings`; name an embeddings model, or remove them")
	}
	return o, err
}

// read returns the cases to learn from, and the content of a new test set, if one was drawn.
func (t *trainCommand) read(c *console.Console) (all []cases.Case, left *train.LeftOut, testSet []byte, err error) {
	files, err := train.Files(t.Cases)
	if err != nil {
		return nil, nil, nil, err
	}
	all, left, err = train.Read(files, train.ReadOptions{
		Columns: cases.Columns{Text: t.TextColumn, Label: t.LabelColumn, Urgency: t.UrgencyColumn},
		Labels:  t.Labels, MultiLabel: t.MultiLabel, SkipUnlabelled: t.SkipUnlabelled,
	})
	if err != nil {
		return nil, nil, nil, err
	}
	for _, note := range left.Notes() {
		c.Notef("%s", note)
	}
	if before := len(all); t.TestSet != "" && before > 0 {
		all, testSet, err = train.Split(all, t.TestSet, t.MultiLabel)
		left.TestSet = before - len(all)
	}
	if err != nil || !t.Extend {
		return all, left, testSet, err
	}
	builtIn, err := train.BuiltIn()
	return append(all, builtIn...), left, testSet, err
}

func (t *trainCommand) write(c *console.Console, trained *weights.Weights, testSet []byte, heldOut int) error {
	model, err := trained.Encode()
	if err != nil {
		return err
	}
	if testSet != nil {
		if err := atomicfile.WriteBytes(t.TestSet, testSet); err != nil {
			return err
		}
		c.Notef("Wrote %s, with %s that the model does not learn from.", t.TestSet, text.Count(heldOut, "case"))
	} else if t.TestSet != "" {
		c.Notef("Kept %s, and left out the %s that it shares with the training files.", t.TestSet, text.Count(heldOut, "case"))
	}
	if err := atomicfile.WriteBytes(t.Out, model); err != nil {
		return err
	}
	c.Notef("Wrote %s (%s kB, version %s).", t.Out, text.Grouped(len(model)/1000), weights.Digest(model))
	switch _, err := os.Stat(t.WriteRules); {
	case t.WriteRules == "":
		if unnamed := unscored(trained.Labels); len(unnamed) > 0 {
			c.Notef("To triage with it, pass `--write-rules FILE` and give these labels points there: %s", text.Excerpt(strings.Join(unnamed, ", "), 100))
		}
	case err == nil:
		c.Notef("Kept %s. If the model has new labels, give them points there.", t.WriteRules)
	default:
		if err := atomicfile.WriteBytes(t.WriteRules, train.Rules(trained.Labels)); err != nil {
			return err
		}
		c.Notef("Wrote %s. Its points are placeholders, so review them.", t.WriteRules)
	}
	return nil
}

func (t *trainCommand) checkOutputs() error {
	same := func(a, b string) bool { return a != "" && filepath.Clean(a) == filepath.Clean(b) }
	if same(t.TestSet, t.Out) || same(t.WriteRules, t.Out) || same(t.WriteRules, t.TestSet) {
		return errors.New("two of `--out`, `--test-set` and `--write-rules` name the same file; give each its own")
	}
	return checkReplaceable(t.Out)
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
		return diag.Place{File: path}.Errorf("the model would overwrite this file, which is not a model; give `--out` another name")
	}
	return nil
}

// unscored lists the labels that the default rules do not name.
func unscored(labels []string) []string {
	known := append(classify.Default().Labels(), weights.None)
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return slices.Contains(known, text.Fold(label)) })
}
