package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/config/live"
	"github.com/evalgate/evalgate/internal/envvar"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/deliver"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// engineFlags choose the live engine. A command embeds them, and calls decider and dispatcher.
type engineFlags struct {
	deciderFlags `embed:""`
	actingFlags  `embed:""`
}

// actingFlags are what a process needs to record decisions and take their actions.
type actingFlags struct {
	deliveryFlags `embed:""`
	liveFlag      `embed:""`

	Window time.Duration `default:"24h" env:"EVALGATE_WINDOW" help:"Copies of an item within this time of each other share one action."`
}

// dispatcher opens the state, which it creates if need be. The caller closes its Store.
func (f *actingFlags) dispatcher(ctx context.Context, rules *policy.Rules, queue bool) (*deliver.Dispatcher, error) {
	if f.Window <= 0 {
		return nil, errors.New("`--window` must be above 0, such as 30m or 24h")
	}
	o := f.options(f.Live, queue)
	o.Rules, o.Window = rules, f.Window
	return deliver.Open(ctx, o)
}

// rulesFlags choose the rules, and with a suite the classifier too.
type rulesFlags struct {
	Suite  string `env:"EVALGATE_SUITE" placeholder:"NAME" help:"Use the classifier and rules of this suite, exactly as the gate grades them."`
	Config string `default:"evalgate.yaml" placeholder:"FILE" help:"Where --suite is defined (default: evalgate.yaml)."`
	Rules  string `placeholder:"FILE" help:"The rules (default: the built-in ones)."`
}

// deciderFlags choose the classifier and the rules. EVALGATE_PROVIDER and EVALGATE_MODEL
// are not tied to their flags, because --suite ignores the variables but refuses the flags.
type deciderFlags struct {
	rulesFlags `embed:""`

	Provider string `placeholder:"NAME" help:"builtin (or offline), openai or anthropic (default: the one whose key is in OPENAI_API_KEY or ANTHROPIC_API_KEY, else builtin) ($EVALGATE_PROVIDER)."`
	Model    string `placeholder:"NAME|FILE" help:"A hosted model's name, or a file from 'evalgate train' ($EVALGATE_MODEL)."`

	BaseURL     string `placeholder:"URL" help:"The address of the hosted model or the embeddings server, if not the provider's own ($OPENAI_BASE_URL, $ANTHROPIC_BASE_URL)."`
	Prompt      string `placeholder:"FILE" help:"The hosted model's prompt (default: the built-in one)."`
	Concurrency int    `placeholder:"N" help:"How many requests to send to the hosted model at once (default: 4)."`
	Fallback    string `placeholder:"FILE" help:"A file from 'evalgate train' that answers when the hosted model fails (default: the built-in model)."`
}

func (f *deciderFlags) decider() (*decide.Decider, error) {
	return live.Decider(f.Config, f.Suite, decide.Options{
		Rules: f.Rules, Provider: f.Provider, Model: f.Model, BaseURL: f.BaseURL, Prompt: f.Prompt, Fallback: f.Fallback, Concurrency: f.Concurrency,
	})
}

type liveFlag struct {
	Live onOff `env:"EVALGATE_LIVE" negatable:"" help:"Take the actions. Otherwise this is a dry run."`
}

// onOff is a switch that an empty variable leaves off, as a workflow's unset input does.
type onOff bool

func (*onOff) IsBool() bool { return true }

func (o *onOff) Decode(ctx *kong.DecodeContext) (err error) {
	on := true
	if ctx.Scan.Peek().Type == kong.FlagValueToken {
		on, err = text.Bool(ctx.Scan.Pop().String())
	}
	*o = onOff(on)
	return err
}

// deliveryFlags are what a process needs to deliver actions.
type deliveryFlags struct {
	stateFlag `embed:""`

	Destinations string `env:"EVALGATE_DESTINATIONS" placeholder:"FILE" help:"Where each action goes (default: outbox.jsonl in the state's folder)."`
}

func (f *deliveryFlags) options(isLive onOff, queue bool) deliver.Options {
	return deliver.Options{State: f.State, DestinationsFile: f.Destinations, Live: bool(isLive), Queue: queue}
}

type stateFlag struct {
	State state.Location `env:"EVALGATE_STATE" placeholder:"DIR|URL" help:"A folder, or a postgres:// URL (default: .evalgate)."`
}

// age is a duration that may also be written in days or weeks.
type age time.Duration

func (a *age) UnmarshalText(written []byte) error {
	s, hours := string(written), time.Duration(1)
	for unit, n := range map[string]time.Duration{"d": 24, "w": 7 * 24} {
		if number, ok := strings.CutSuffix(string(written), unit); ok {
			s, hours = number+"h", n
		}
	}
	const longest = 100 * 365 * 24 * time.Hour
	d, err := time.ParseDuration(s)
	if err != nil || d < 0 || d > longest/hours {
		return fmt.Errorf("%q is not a length of time; write it as 90m, 24h, 7d or 4w", written)
	}
	*a = age(d * hours)
	return nil
}

// oldVariables fills a flag from its variable's old name.
var oldVariables = kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	for _, name := range flag.Envs {
		if value := envvar.Get(name); value != "" && os.Getenv(name) == "" {
			return value, nil
		}
	}
	return nil, nil
})
