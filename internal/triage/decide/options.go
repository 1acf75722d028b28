package decide

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/envvar"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/text"
)

const builtin = "builtin"

// Options chooses the classifier and the rules. The fields match the flags of `evalgate triage`, and all are optional.
type Options struct {
	Rules    string // a file
	Provider string
	Model    string // a hosted model's name, or a trained file

	// Only for a hosted model, or for a trained file's embeddings server.
	BaseURL     string
	Concurrency int

	// Only for a hosted model.
	Prompt   string
	Fallback string // a trained file
}

// New loads the classifier and the rules.
func New(o Options) (*Decider, error) {
	provider, model, err := o.choose()
	if err != nil {
		return nil, err
	}
	d := &Decider{Rules: policy.Default()}
	var modelErr, rulesErr error
	if o.Rules != "" {
		d.Rules, rulesErr = policy.Load(o.Rules)
	}
	if provider == builtin {
		if d.Model, modelErr = LoadModel(model); modelErr == nil {
			modelErr = d.UseEmbeddings(llm.Spec{BaseURL: o.BaseURL, Concurrency: o.Concurrency})
		}
	} else if d.Model, modelErr = LoadModel(o.Fallback); modelErr == nil {
		// Someone may be waiting for a page, so the provider gets fewer retries than in the gate.
		spec := llm.Spec{Model: cmp.Or(model, llm.DefaultModel(provider)), BaseURL: o.BaseURL,
			Concurrency: o.Concurrency, Timeout: 30 * time.Second, Retries: new(2)}
		d.Hosted, modelErr = hosted.New(hosted.Options{Provider: provider, Spec: hosted.Spec{Spec: spec, Prompt: o.Prompt}, Labels: d.Model.Labels(), Urgency: true})
	}
	if err := errors.Join(modelErr, rulesErr); err != nil {
		return nil, err
	}
	return d, o.Check(d)
}

// Check reports options that do not apply to the decider, and a provider whose key is missing.
func (o Options) Check(d *Decider) error {
	switch {
	case d.Hosted != nil:
		return d.Hosted.Ready()
	case d.Embeddings != nil && o.Prompt+o.Fallback != "":
		return errors.New("`--prompt` and `--fallback` are only valid with a hosted model; remove them, or set `--provider`")
	case d.Embeddings != nil:
		return d.Embeddings.Ready()
	case o.BaseURL+o.Prompt+o.Fallback != "" || o.Concurrency != 0:
		return errors.New("`--base-url`, `--prompt`, `--concurrency` and `--fallback` are only valid with a hosted model; remove them, or set `--provider`")
	}
	return nil
}

// LoadModel loads a trained file, or the default model for "".
func LoadModel(path string) (*classify.Model, error) {
	if path == "" {
		return classify.Default(), nil
	}
	return classify.Load(path)
}

// choose picks the provider and its model: by flag, else by variable, else by the keys that are set.
func (o Options) choose() (provider, model string, err error) {
	provider, model = providerName(o.Provider), strings.TrimSpace(o.Model)
	envProvider, envModel := providerName(envvar.Get("EVALGATE_PROVIDER")), envvar.Get("EVALGATE_MODEL")
	if provider == "" && isTrained(model) {
		return builtin, model, nil
	}
	provider = cmp.Or(provider, envProvider)
	// EVALGATE_MODEL only applies to the provider that it was meant for.
	if (envProvider == "" || envProvider == provider) && (provider == "" || isTrained(envModel) == (provider == builtin)) {
		model = cmp.Or(model, envModel)
	}
	switch provider {
	case "":
		provider, err = infer(model)
	case llm.OpenAI, llm.Anthropic:
		if isTrained(model) {
			err = fmt.Errorf("with the provider %s, `--model` must be a model's name, but %s is a file; pass a trained file as `--fallback`", provider, model)
		}
	case builtin:
	default:
		err = fmt.Errorf("unknown provider %q%s", text.Excerpt(provider, 40), diag.Suggest(provider, []string{builtin, llm.OpenAI, llm.Anthropic}))
	}
	return provider, model, err
}

// providerName also accepts "offline", which similar tools call their built-in provider.
func providerName(written string) string {
	if name := text.Fold(written); name != "offline" {
		return name
	}
	return builtin
}

func infer(model string) (string, error) {
	openAI, anthropic := envvar.Get(llm.KeyVariable(llm.OpenAI)) != "", envvar.Get(llm.KeyVariable(llm.Anthropic)) != ""
	switch {
	case isTrained(model):
		return builtin, nil
	case anthropic && (!openAI || strings.HasPrefix(text.Fold(model), "claude")):
		return llm.Anthropic, nil
	case openAI:
		return llm.OpenAI, nil
	case model != "":
		return "", fmt.Errorf("the model %q is not a file, and no API key is set; set OPENAI_API_KEY or ANTHROPIC_API_KEY, or pass `--provider`", model)
	}
	return builtin, nil
}

// isTrained tells a file from a hosted model's name. A mistyped path counts as a file, so that it sends no ticket anywhere.
func isTrained(model string) bool {
	if info, err := os.Stat(model); err == nil && !info.IsDir() {
		return true
	}
	return strings.HasSuffix(model, ".model") || strings.HasPrefix(model, ".") || strings.Contains(model, `\`)
}
