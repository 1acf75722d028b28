package cli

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
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage"
)

const builtin = "builtin"

// deciderFlags choose the classifier and the rules. ORCH_PROVIDER and ORCH_MODEL
// are read apart from their flags, since --suite ignores the one and refuses the other.
type deciderFlags struct {
	Suite    string `env:"ORCH_SUITE" placeholder:"NAME" help:"Use exactly the classifier and rules that the gate grades in this suite."`
	Config   string `default:"evalgate.yaml" placeholder:"FILE" help:"Where --suite is defined (default: evalgate.yaml)."`
	Rules    string `placeholder:"FILE" help:"The rules (default: the built-in ones)."`
	Provider string `placeholder:"NAME" help:"builtin, openai or anthropic (default: the one whose key is in OPENAI_API_KEY or ANTHROPIC_API_KEY, else builtin) ($ORCH_PROVIDER)."`
	Model    string `placeholder:"NAME|FILE" help:"A hosted model's name, or a file from 'evalgate train' ($ORCH_MODEL)."`

	BaseURL     string `placeholder:"URL" help:"Another server than the provider's ($OPENAI_BASE_URL, $ANTHROPIC_BASE_URL)."`
	Prompt      string `placeholder:"FILE" help:"The hosted model's prompt (default: the built-in one)."`
	Concurrency int    `placeholder:"N" help:"How many items the hosted model is asked about at once (default: 4)."`
	Fallback    string `placeholder:"FILE" help:"A file from 'evalgate train' that answers when the hosted model fails (default: the built-in model)."`
}

// decider loads the classifier and the rules. It touches no state.
func (f *deciderFlags) decider() (*triage.Decider, error) {
	if f.Concurrency < 0 || f.Concurrency > llm.MaxConcurrency {
		return nil, fmt.Errorf("--concurrency must be from 1 to %d", llm.MaxConcurrency)
	}
	load := f.ofFlags
	if f.Suite != "" {
		load = f.ofSuite
	}
	d, err := load()
	switch {
	case err != nil:
		return nil, err
	case d.Hosted != nil:
		return d, d.Hosted.Ready()
	case f.BaseURL+f.Prompt+f.Fallback != "" || f.Concurrency != 0:
		return nil, errors.New("--base-url, --prompt, --concurrency and --fallback are for a hosted model, and the classifier is the built-in one; see --provider")
	}
	return d, nil
}

func (f *deciderFlags) ofFlags() (*triage.Decider, error) {
	provider, model, err := f.choose()
	if err != nil {
		return nil, err
	}
	d := &triage.Decider{Rules: policy.Default()}
	var modelErr, rulesErr error
	if f.Rules != "" {
		d.Rules, rulesErr = policy.Load(f.Rules)
	}
	if provider == builtin {
		d.Model, modelErr = trained(model)
	} else if d.Model, modelErr = trained(f.Fallback); modelErr == nil {
		// Someone may be waiting for a page, so the provider gets less patience than in the gate.
		spec := hosted.Spec{Prompt: f.Prompt, Spec: llm.Spec{Model: cmp.Or(model, llm.DefaultModel(provider)), BaseURL: f.BaseURL,
			Concurrency: f.Concurrency, Timeout: 30 * time.Second, Retries: new(2)}}
		d.Hosted, modelErr = hosted.New(hosted.Options{Provider: provider, Spec: spec, Labels: d.Model.Labels(), Urgency: true})
	}
	return d, errors.Join(modelErr, rulesErr)
}

func trained(path string) (*classify.Model, error) {
	if path == "" {
		return classify.Default(), nil
	}
	return classify.Load(path)
}

// choose settles the provider and its model: by flag, else by variable, else by the keys that are set.
func (f *deciderFlags) choose() (provider, model string, err error) {
	provider, model = text.Fold(f.Provider), strings.TrimSpace(f.Model)
	envProvider, envModel := text.Fold(os.Getenv("ORCH_PROVIDER")), variable("ORCH_MODEL")
	if provider == "" && isTrained(model) {
		return builtin, model, nil
	}
	provider = cmp.Or(provider, envProvider)
	// ORCH_MODEL is no default for another provider than the one it was meant for.
	if (envProvider == "" || envProvider == provider) && (provider == "" || isTrained(envModel) == (provider == builtin)) {
		model = cmp.Or(model, envModel)
	}
	switch provider {
	case "":
		provider, err = infer(model)
	case llm.OpenAI, llm.Anthropic:
		if isTrained(model) {
			err = fmt.Errorf("with %s, --model is the name of a model, and %s is a file; give a trained file as --fallback", provider, model)
		}
	case builtin:
	default:
		err = fmt.Errorf("unknown provider %q%s", text.Excerpt(provider, 40), diag.Suggest(provider, []string{builtin, llm.OpenAI, llm.Anthropic}))
	}
	return provider, model, err
}

func infer(model string) (string, error) {
	openAI, anthropic := variable(llm.KeyVariable(llm.OpenAI)) != "", variable(llm.KeyVariable(llm.Anthropic)) != ""
	switch {
	case isTrained(model):
		return builtin, nil
	case anthropic && (!openAI || strings.HasPrefix(text.Fold(model), "claude")):
		return llm.Anthropic, nil
	case openAI:
		return llm.OpenAI, nil
	case model != "":
		return "", fmt.Errorf("the model %q is no file, and no provider's key is set; set OPENAI_API_KEY or ANTHROPIC_API_KEY, or give --provider", model)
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

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
