// Package issuelabel is the Action's triage mode: it labels a GitHub issue by category and priority.
//
// It stores nothing. It only ever adds labels, and the issue's own history says which it may add,
// so a re-run changes nothing and a person's choice stands.
package issuelabel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/githubrunner"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/decide"
)

// Loader loads the classifier and rules of a suite in a config file, or the default ones for "".
type Loader func(config, suite string) (*decide.Decider, error)

// step is one run of the Action.
type step struct {
	runner          *githubrunner.Runner
	api             githubapi.Client
	decider         *decide.Decider
	names           labelNames
	number          int // 0 if the event has no issue
	comment, dryRun bool
}

// Action runs triage mode as action.yml describes, and returns the exit status.
func Action(ctx context.Context, r *githubrunner.Runner, load Loader) int {
	s := &step{runner: r}
	verdict, status := "passed", console.Passed
	err := s.configure(load)
	if err == nil {
		err = s.run(ctx)
	}
	if errors.Is(err, errSkipped) {
		verdict = "skipped"
		r.Notef("%v", err)
	} else if err != nil {
		verdict, status = "error", console.CannotJudge
		for _, one := range diag.Split(err) {
			r.Annotate(githubrunner.Annotation{Level: githubrunner.Error, Title: "evalgate could not triage", Message: one.Error()})
		}
	}
	r.Output("verdict", verdict)
	r.Output("status", strconv.Itoa(status))
	return status
}

func (s *step) configure(load Loader) error {
	var errs diag.List
	token, err := s.runner.Token()
	errs.Add(err)
	s.api = githubapi.ForWorkflow(token)
	s.number, err = issueNumber(s.runner.Input("issue"))
	errs.Add(err)
	if s.dryRun, err = text.Bool(s.runner.Input("dry-run")); err != nil {
		errs.Add(fmt.Errorf("the input `dry-run`: %w", err))
	}
	switch mode := text.Fold(s.runner.Input("comment")); mode {
	case "", "always", "true":
		s.comment = true
	case "never", "false":
	default:
		errs.Add(fmt.Errorf("the input `comment` is %q; in triage mode use `always` or `never`", mode))
	}
	dir := cmp.Or(s.runner.Input("working-directory"), ".")
	config, suite := cmp.Or(s.runner.Input("config"), "evalgate.yaml"), s.runner.Input("suite")
	if err := os.Chdir(dir); err != nil {
		errs.Add(fmt.Errorf("the input `working-directory`: %w", diag.File(dir, err)))
	} else if _, err := os.Stat(config); err != nil && suite != "" {
		errs.Add(fmt.Errorf("%w; the input `suite` needs it, so run `actions/checkout` first", diag.File(config, err)))
	} else if suite == "" && config != "evalgate.yaml" {
		errs.Add(errors.New("in triage mode the input `config` is only valid with `suite`; name the suite whose classifier should label issues"))
	} else if s.decider, err = load(config, suite); err != nil {
		errs.Add(err)
	} else {
		s.names, err = parseLabelNames(s.runner.Input("labels"), s.decider.Labels())
		errs.Add(err)
	}
	return errs.Err()
}

// issueNumber is the input's, or else the event's.
func issueNumber(input string) (int, error) {
	if input != "" {
		number, err := strconv.Atoi(strings.TrimPrefix(input, "#"))
		if err != nil || number < 1 {
			return 0, fmt.Errorf("the input `issue` is %q; give the issue's number", text.Excerpt(input, 80))
		}
		return number, nil
	}
	var event struct{ Issue struct{ Number int } }
	path := os.Getenv("GITHUB_EVENT_PATH")
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read the event: %w; set the input `issue`", diag.File(path, err))
	}
	return event.Issue.Number, nil
}
