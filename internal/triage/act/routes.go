package act

import (
	"cmp"
	"context"
	"errors"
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

// A destination makes one attempt at a delivery, and returns a receipt for the audit.
type destination interface {
	validate() error   // of what was written
	secrets() []secret // that it reads from the environment
	send(ctx context.Context, client web.Client, d Delivery) (receipt string, err error)
}

// Routes gives each action its destination. It is safe for concurrent use.
type Routes struct {
	Retry  Retry
	routes map[string]*route
}

type route struct {
	kind   string
	to     destination
	chosen bool // by the user, rather than by default
	pace   time.Duration

	mu   sync.Mutex
	next time.Time
}

// Retry says how hard to try.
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
func Load(path, outboxPath string) (*Routes, error) {
	f := file{Retry: Retry{Attempts: 7, Backoff: time.Second, Timeout: 15 * time.Second}}
	var errs diag.List
	if path != "" {
		node, err := yamlfile.Read(path)
		if err != nil {
			return nil, err
		}
		if err = node.Decode(&f); f.Version.Set() && f.Version.Value != 1 {
			return nil, f.Version.Place.Errorf("this evalgate reads destinations of version 1, not %d; upgrade it", f.Version.Value)
		} else if err != nil {
			return nil, err
		}
	}
	if f.Retry.Attempts < 1 || f.Retry.Attempts > 1000 || f.Retry.Timeout == 0 {
		errs.Add(f.Retry.Place.Errorf("retry needs from 1 to 1000 attempts and a timeout above 0"))
	}
	r := &Routes{Retry: f.Retry, routes: map[string]*route{}}
	for _, action := range policy.Actions() {
		r.routes[action] = &route{kind: "outbox", to: &outbox{Path: outboxPath}}
	}
	for _, entry := range f.Actions {
		if box := entry.Value.Outbox; box != nil && box.Path == "" {
			box.Path = outboxPath
		} else if box != nil && !filepath.IsAbs(box.Path) {
			box.Path = filepath.Join(filepath.Dir(path), box.Path)
		}
		action := text.Key(entry.Key)
		if r.routes[action] == nil {
			errs.Add(entry.Place.Errorf("unknown action %q%s", entry.Key, diag.Suggest(action, policy.Actions())))
			continue
		}
		chosen, err := entry.Value.route(entry.Place)
		errs.Add(err)
		r.routes[action] = chosen
	}
	return r, errs.Err()
}

func (t target) route(at diag.Place) (*route, error) {
	// The paces keep within Slack's message a second and GitHub's 80 new issues a minute.
	written := slices.DeleteFunc([]*route{
		{kind: "outbox", to: t.Outbox, chosen: t.Outbox != nil},
		{kind: "pagerduty", to: t.PagerDuty, chosen: t.PagerDuty != nil},
		{kind: "github", to: t.GitHub, chosen: t.GitHub != nil, pace: time.Second},
		{kind: "slack", to: t.Slack, chosen: t.Slack != nil, pace: time.Second},
		{kind: "smtp", to: t.SMTP, chosen: t.SMTP != nil},
		{kind: "webhook", to: t.Webhook, chosen: t.Webhook != nil},
	}, func(r *route) bool { return !r.chosen })
	if len(written) != 1 {
		return &route{}, at.Errorf("an action takes exactly one of outbox, pagerduty, github, slack, smtp and webhook")
	}
	r := written[0]
	r.pace = *cmp.Or(t.Pace, &r.pace)
	errs := []error{r.to.validate()}
	for _, s := range r.to.secrets() {
		errs = append(errs, s.validate())
	}
	return r, errors.Join(errs...)
}

// Kind names the destination of an action, or is "" for an unknown action.
func (r *Routes) Kind(action string) string {
	if route := r.routes[action]; route != nil {
		return route.kind
	}
	return ""
}

// Chosen reports whether the destinations file names the action.
func (r *Routes) Chosen(action string) bool {
	return r.routes[action] != nil && r.routes[action].chosen
}

// Ready reports each secret that the environment lacks.
func (r *Routes) Ready() error {
	var errs diag.List
	for _, action := range policy.Actions() {
		for _, s := range r.routes[action].to.secrets() {
			errs.Add(s.present())
		}
	}
	return errs.Err()
}

// Longest is how long Send can take when n calls of it run at once.
func (r *Routes) Longest(n int) time.Duration {
	var pace time.Duration
	for _, route := range r.routes {
		pace = max(pace, route.pace)
	}
	return r.Retry.Timeout + time.Duration(n)*pace
}

// Failure is an attempt that did not deliver. Its text holds no secret.
type Failure struct {
	Cause     string
	Temporary bool          // another attempt may succeed
	Wait      time.Duration // as the destination asked
}

// Send makes one attempt.
func (r *Routes) Send(ctx context.Context, d Delivery) (receipt string, failure *Failure) {
	route := r.routes[d.Action]
	if route == nil {
		return "", &Failure{Cause: "this evalgate does not know the action " + d.Action}
	}
	route.waitTurn(ctx)
	ctx, cancel := context.WithTimeout(ctx, r.Retry.Timeout)
	defer cancel()
	receipt, err := route.to.send(ctx, web.Client{Attempts: 1, Timeout: r.Retry.Timeout}, d)
	if err == nil {
		return redact(receipt, route.to.secrets()), nil
	}
	failure = &Failure{}
	if _, final := errors.AsType[refusal](err); !final {
		failure.Temporary, failure.Wait = web.Temporary(err)
	}
	// The reply is cleaned before it is cut short, or half a secret could stay.
	if reply, ok := errors.AsType[*web.StatusError](err); ok {
		reply.Body = []byte(redact(string(reply.Body[:min(len(reply.Body), 64<<10)]), route.to.secrets()))
	}
	failure.Cause = redact(err.Error(), route.to.secrets())
	return "", failure
}

// refusal is an error that trying again will not mend.
type refusal struct{ error }

func (r *route) waitTurn(ctx context.Context) {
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
