package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// actionsBot writes the comments of any workflow's own token.
const actionsBot = "github-actions[bot]"

// thread is one pull request, as one job's comment and label see it.
type thread struct {
	api api
	Commenting
	number int
}

type comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	URL  string `json:"html_url"`
	User struct {
		Login string `json:"login"`
	} `json:"user"`
	state commentState
}

// comments lists this job's own comments, oldest first. Anyone can write the marker, so the author must match too.
func (t thread) comments(ctx context.Context) ([]comment, error) {
	all, err := list[comment](ctx, t.api, fmt.Sprintf("/issues/%d/comments", t.number), "")
	if err != nil {
		return nil, err
	}
	var own []comment
	var self string
	for _, c := range all {
		var marked bool
		if c.state, marked = parseState(c.Body); !marked || c.state.Key != t.Key {
			continue
		}
		if c.User.Login != actionsBot && self == "" {
			if self, err = t.api.login(ctx); err != nil {
				return nil, err
			}
			if self == "" {
				self = actionsBot
			}
		}
		if c.User.Login != actionsBot && c.User.Login != self {
			continue
		}
		if c.state.Version > stateVersion {
			return nil, fmt.Errorf("a newer evalgate wrote %s: update the Action, or delete that comment", c.URL)
		}
		own = append(own, c)
	}
	return own, nil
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
	if err := t.api.call(ctx, http.MethodGet, fmt.Sprintf("/pulls/%d", t.number), nil, &pr); err != nil {
		return pullState{}, err
	}
	now := pullState{head: pr.Head.SHA}
	if !slices.ContainsFunc(pr.Labels, t.isLabel) {
		return now, nil
	}
	events, err := list[struct {
		ID    int64     `json:"id"`
		Event string    `json:"event"`
		Label label     `json:"label"`
		At    time.Time `json:"created_at"`
	}](ctx, t.api, fmt.Sprintf("/issues/%d/events", t.number), "")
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

func (c Commenting) isLabel(l label) bool {
	return c.Label != none && strings.EqualFold(l.Name, c.Label)
}
