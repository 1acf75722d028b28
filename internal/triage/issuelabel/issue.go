package issuelabel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

var errSkipped = errors.New("nothing to label")

type issue struct {
	Number      int
	Title, Body string
	State       string
	User        struct{ Login string }
	Labels      []githubapi.Label
	PullRequest *struct{} `json:"pull_request"`
}

func (i issue) item() ingest.Item {
	return ingest.Item{ID: strconv.Itoa(i.Number), Kind: ingest.Ticket, Subject: i.Title, Body: i.Body, Requester: i.User.Login}
}

func (s *step) run(ctx context.Context) error {
	s.runner.Notef("Using the %s.", s.decider.Describe())
	if s.number == 0 {
		return fmt.Errorf("%w: the event has no issue. The classifier, the rules and `labels` are valid", errSkipped)
	}
	// Read afresh: in a re-run the event is out of date.
	var current issue
	path := fmt.Sprintf("/issues/%d", s.number)
	if err := s.api.Call(ctx, http.MethodGet, path, nil, &current); err != nil {
		return withAdvice(fmt.Errorf("cannot read issue %d: %w", s.number, err), "check that it exists, and give the job the permission `issues: write`")
	}
	switch {
	case current.PullRequest != nil:
		return fmt.Errorf("%w: %d is a pull request", errSkipped, s.number)
	case current.State == "closed" && !s.dryRun:
		return fmt.Errorf("%w: issue %d is closed", errSkipped, s.number)
	}
	decision := s.decider.Decide(ctx, current.item())
	duplicates, err := likelyDuplicates(ctx, s.api, current)
	if err != nil {
		s.runner.Warnf("cannot look for duplicates: %v", err)
	}
	// The events are read last, so that they hold what a person did meanwhile.
	events, err := s.api.IssueEvents(ctx, s.number)
	if err != nil {
		return fmt.Errorf("cannot read who labelled issue %d, so no label was added: %w; run the job again", s.number, err)
	}
	p := s.plan(current.item(), decision, labelHistory(current.Labels, events))
	if len(p.add) > 0 && !s.dryRun {
		if err := s.api.Call(ctx, http.MethodPost, path+"/labels", map[string][]string{"labels": p.add}, nil); err != nil {
			return withAdvice(fmt.Errorf("cannot label issue %d: %w", s.number, err), "give the job the permission `issues: write`")
		}
	}
	s.publish(ctx, p, duplicates)
	return nil
}

// withAdvice adds what to do if GitHub refused the request.
func withAdvice(err error, advice string) error {
	if githubapi.Refused(err) {
		return fmt.Errorf("%w; %s", err, advice)
	}
	return err
}

// publish only warns, since the labels are already on.
func (s *step) publish(ctx context.Context, p plan, duplicates []int) {
	headline := "added"
	if s.dryRun {
		headline = "dry run; would add"
	}
	if headline += " " + strings.Join(p.add, ", "); len(p.add) == 0 {
		headline += "no label"
	}
	headline = fmt.Sprintf("Issue %d: %s", s.number, headline)
	labels, _ := json.Marshal(append([]string{}, p.add...))
	numbers, _ := json.Marshal(append([]int{}, duplicates...))
	for name, value := range map[string]string{
		"headline": headline, "category": p.category, "priority": strconv.Itoa(p.routed.Priority),
		"needs-human": strconv.FormatBool(p.humanWhy != ""), "labels": string(labels), "duplicates": string(numbers),
	} {
		s.runner.Output(name, value)
	}
	explanation := explain(p, duplicates)
	s.runner.Notef("%s", headline)
	s.runner.Summary(code(headline) + "\n\n" + explanation)
	if !s.comment || s.dryRun {
		return
	}
	if address, err := putComment(ctx, s.api, s.number, explanation); err != nil {
		s.runner.Warnf("cannot comment: %v", withAdvice(err, "give the job the permission `issues: write`, or set the input `comment: never`"))
	} else {
		s.runner.Output("comment-url", address)
	}
}
