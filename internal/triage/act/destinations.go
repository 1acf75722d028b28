package act

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// A sender makes one attempt at a delivery, and returns a receipt for the audit.
type sender interface {
	validate() error
	secrets() []secret // that it reads from the environment
	send(ctx context.Context, client web.Client, d Delivery) (receipt string, err error)
}

// Destinations gives each action its destination. It is safe for concurrent use.
type Destinations struct {
	Retry    Retry
	byAction map[string]*destination
}

type destination struct {
	kind       string
	to         sender
	configured bool // in the file, rather than the default
	place      diag.Place
	pace       time.Duration

	mu   sync.Mutex
	next time.Time
}

// Retry is the retry policy.
type Retry struct {
	Attempts int           `yaml:"attempts"`
	Backoff  time.Duration `yaml:"backoff"` // the first wait, doubled each time
	Timeout  time.Duration `yaml:"timeout"` // of one attempt
	Place    diag.Place
}

// Wait is how long to wait after the given number of failed attempts.
func (r Retry) Wait(failures int) time.Duration {
	const longest = 5 * time.Minute
	wait := min(min(r.Backoff, longest)<<min(max(failures-1, 0), 16), longest)
	return wait + rand.N(wait/5+1)
}

type file struct {
	Version yamlfile.At[int]         `yaml:"version"`
	Actions yamlfile.Entries[target] `yaml:"actions"`
	Retry   Retry                    `yaml:"retry"`
}

type target struct {
	Outbox    *outbox        `yaml:"outbox"`
	PagerDuty *pagerDuty     `yaml:"pagerduty"`
	GitHub    *gitHub        `yaml:"github"`
	Slack     *slack         `yaml:"slack"`
	SMTP      *mailer        `yaml:"smtp"`
	Webhook   *webhook       `yaml:"webhook"`
	Pace      *time.Duration `yaml:"pace"`
}

// Load reads a destinations file, if path names one. Other actions go to the outbox file.
func Load(path, outboxPath string) (*Destinations, error) {
	f := file{Retry: Retry{Attempts: 7, Backoff: time.Second, Timeout: 15 * time.Second}}
	var errs diag.List
	if path != "" {
		node, err := yamlfile.Read(path)
		if err != nil {
			return nil, err
		}
		if err = node.Decode(&f); f.Version.Set() && f.Version.Value != 1 {
			return nil, f.Version.Place.Errorf("this file has version %d, but this evalgate only reads version 1; upgrade evalgate", f.Version.Value)
		} else if err != nil {
			return nil, err
		}
	}
	if f.Retry.Attempts < 1 || f.Retry.Attempts > 1000 || f.Retry.Timeout == 0 {
		errs.Add(f.Retry.Place.Errorf("`retry` needs `attempts` from 1 to 1000 and a `timeout` above 0"))
	}
	r := &Destinations{Retry: f.Retry, byAction: map[string]*destination{}}
	for _, action := range policy.Actions() {
		r.byAction[action] = &destination{kind: "outbox", to: &outbox{Path: outboxPath}}
	}
	for _, entry := range f.Actions {
		if box := entry.Value.Outbox; box != nil && box.Path == "" {
			box.Path = outboxPath
		} else if box != nil && !filepath.IsAbs(box.Path) {
			box.Path = filepath.Join(filepath.Dir(path), box.Path)
		}
		action := text.Key(entry.Key)
		if err := policy.CheckActionName(action); err != nil {
			errs.Add(entry.Place.Errorf("%w", err))
			continue
		}
		configured, err := entry.Value.destination(entry.Place)
		errs.Add(err)
		r.byAction[action] = configured
	}
	return r, errs.Err()
}

func (t target) destination(at diag.Place) (*destination, error) {
	// The paces keep within Slack's message a second and GitHub's 80 new issues a minute.
	written := slices.DeleteFunc([]*destination{
		{kind: "outbox", to: t.Outbox, configured: t.Outbox != nil},
		{kind: "pagerduty", to: t.PagerDuty, configured: t.PagerDuty != nil},
		{kind: "github", to: t.GitHub, configured: t.GitHub != nil, pace: time.Second},
		{kind: "slack", to: t.Slack, configured: t.Slack != nil, pace: time.Second},
		{kind: "smtp", to: t.SMTP, configured: t.SMTP != nil},
		{kind: "webhook", to: t.Webhook, configured: t.Webhook != nil},
	}, func(r *destination) bool { return !r.configured })
	if len(written) != 1 {
		return &destination{}, at.Errorf("this action needs one destination; give it exactly one of `outbox`, `pagerduty`, `github`, `slack`, `smtp` and `webhook`")
	}
	r := written[0]
	r.pace, r.place = *cmp.Or(t.Pace, &r.pace), at
	errs := []error{r.to.validate()}
	for _, s := range r.to.secrets() {
		errs = append(errs, s.validate())
	}
	return r, errors.Join(errs...)
}

// Actions lists the built-in actions, then the file's own in alphabetical order.
func (r *Destinations) Actions() []string {
	builtin := policy.Actions()
	return append(builtin, slices.DeleteFunc(slices.Sorted(maps.Keys(r.byAction)), func(action string) bool { return slices.Contains(builtin, action) })...)
}

// Match reports each action that only the rules, or only the destinations, know. Either is probably misspelt.
func (r *Destinations) Match(rules *policy.Rules) error {
	var errs diag.List
	errs.Add(rules.CheckDestinations(r.Actions()))
	for _, action := range r.Actions() {
		if known := rules.Actions(); !slices.Contains(known, action) {
			errs.Add(r.byAction[action].place.Errorf("unknown action %q: it is not built in, and the rules do not name it%s", action, diag.Suggest(action, known)))
		}
	}
	return errs.Err()
}

// Kind names the destination of an action, or is "" for an unknown action.
func (r *Destinations) Kind(action string) string {
	if destination := r.byAction[action]; destination != nil {
		return destination.kind
	}
	return ""
}

// Configured reports whether the destinations file names the action.
func (r *Destinations) Configured(action string) bool {
	return r.byAction[action] != nil && r.byAction[action].configured
}

// Ready reports each secret that the environment lacks.
func (r *Destinations) Ready() error {
	var errs diag.List
	for _, action := range r.Actions() {
		for _, s := range r.byAction[action].to.secrets() {
			errs.Add(s.present())
		}
	}
	return errs.Err()
}

// Failure is an attempt that did not deliver. Its text holds no secret.
type Failure struct {
	Cause     string
	Temporary bool          // another attempt may succeed
	Wait      time.Duration // as the destination asked
}

// Send makes one attempt. The action must have a Kind.
func (r *Destinations) Send(ctx context.Context, d Delivery) (receipt string, failure *Failure) {
	destination := r.byAction[d.Action]
	destination.waitTurn(ctx)
	ctx, cancel := context.WithTimeout(ctx, r.Retry.Timeout)
	defer cancel()
	receipt, err := destination.to.send(ctx, web.Client{Attempts: 1, Timeout: r.Retry.Timeout}, d)
	if err == nil {
		return redact(receipt, destination.to.secrets()), nil
	}
	failure = &Failure{}
	if _, final := errors.AsType[permanent](err); !final {
		failure.Temporary, failure.Wait = web.Temporary(err)
	}
	// The reply is cleaned before it is cut short, or half a secret could stay.
	if reply, ok := errors.AsType[*web.StatusError](err); ok {
		reply.Body = []byte(redact(string(reply.Body[:min(len(reply.Body), 64<<10)]), destination.to.secrets()))
	}
	failure.Cause = redact(err.Error(), destination.to.secrets())
	return "", failure
}

// permanent is an error that a retry will not fix.
type permanent struct{ error }

func (r *destination) waitTurn(ctx context.Context) {
	if r.pace == 0 {
		return
	}
	r.mu.Lock()
	wait := max(0, time.Until(r.next))
	r.next = time.Now().Add(wait + r.pace)
	r.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}
