package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/githubapi"
)

// thread is one pull request, as one job's comment and label see it.
type thread struct {
	api githubapi.Client
	Commenting
	number int
}

// marked reports whether a comment's text has this job's marker.
func (t thread) marked(body string) bool {
	state, ok := parseState(body)
	return ok && state.Key == t.Key
}

// comments lists this job's own comments, oldest first, with the state in the last.
func (t thread) comments(ctx context.Context) (own []githubapi.Comment, last commentState, err error) {
	own, err = t.api.OwnComments(ctx, t.number, t.marked)
	for _, c := range own {
		if last, _ = parseState(c.Body); last.Version > stateVersion {
			return nil, last, fmt.Errorf("a newer evalgate wrote %s: update the Action, or delete that comment", c.URL)
		}
	}
	return own, last, err
}

// pullState is a pull request as it is now. A re-run's event is out of date.
type pullState struct {
	head string
	// labelEvent is the id of the event that last added the label, or 0 if the label is off.
	labelEvent int64
	addedAt    time.Time
}

func (t thread) current(ctx context.Context) (pullState, error) {
	var pr pullRequest
	if err := t.api.Call(ctx, http.MethodGet, fmt.Sprintf("/pulls/%d", t.number), nil, &pr); err != nil {
		return pullState{}, err
	}
	now := pullState{head: pr.Head.SHA}
	if !slices.ContainsFunc(pr.Labels, t.isLabel) {
		return now, nil
	}
	events, err := t.api.IssueEvents(ctx, t.number)
	if err != nil {
		return now, err
	}
	for _, e := range events {
		if e.Event == "labeled" && t.isLabel(e.Label) && e.ID > now.labelEvent {
			now.labelEvent, now.addedAt = e.ID, e.At
		}
	}
	if now.labelEvent == 0 {
		return now, fmt.Errorf("GitHub does not say when %s was added: remove it and add it again", t.Label)
	}
	return now, nil
}

func (c Commenting) isLabel(l githubapi.Label) bool {
	return c.Label != none && strings.EqualFold(l.Name, c.Label)
}
