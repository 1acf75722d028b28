package githubapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// actionsBot writes the comments of any workflow's own token.
const actionsBot = "github-actions[bot]"

// Label is a label on an issue or pull request.
type Label struct {
	Name string `json:"name"`
}

// IssueEvent is something that happened to an issue or pull request, such as "labeled".
type IssueEvent struct {
	ID    int64     `json:"id"`
	Event string    `json:"event"`
	Label Label     `json:"label"`
	At    time.Time `json:"created_at"`
}

// Comment is a comment on an issue or pull request.
type Comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	URL  string `json:"html_url"`
	User struct {
		Login string `json:"login"`
	} `json:"user"`
}

// IssueEvents lists the events of an issue or pull request.
func (c Client) IssueEvents(ctx context.Context, number int) ([]IssueEvent, error) {
	return List[IssueEvent](ctx, c, fmt.Sprintf("/issues/%d/events", number), "")
}

// OwnComments lists the marked comments, oldest first. Anyone can write a marker, so the author must
// be the token's owner or the Actions bot.
func (c Client) OwnComments(ctx context.Context, number int, marked func(body string) bool) ([]Comment, error) {
	all, err := List[Comment](ctx, c, fmt.Sprintf("/issues/%d/comments", number), "")
	if err != nil {
		return nil, err
	}
	var own []Comment
	var self string
	for _, comment := range all {
		if !marked(comment.Body) {
			continue
		}
		if comment.User.Login != actionsBot && self == "" {
			if self, err = c.login(ctx); err != nil {
				return nil, err
			}
		}
		if comment.User.Login == actionsBot || comment.User.Login == self {
			own = append(own, comment)
		}
	}
	return own, nil
}

// PutComment edits the last of own, which OwnComments listed, or adds a comment if there is none.
// It deletes the others, and returns the comment's address.
func (c Client) PutComment(ctx context.Context, number int, marked func(body string) bool, own []Comment, text string) (string, error) {
	var written Comment
	var err error
	body := map[string]string{"body": text}
	if len(own) > 0 {
		err = c.Call(ctx, http.MethodPatch, fmt.Sprintf("/issues/comments/%d", own[len(own)-1].ID), body, &written)
	} else if err = c.Call(ctx, http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), body, &written); err == nil {
		// A retry, or a run at the same moment, may have made a second one.
		own, _ = c.OwnComments(ctx, number, marked)
	}
	if err != nil {
		return "", err
	}
	for i := 0; i < len(own)-1; i++ {
		// Only the latest counts, and the next run tries again.
		_ = c.Call(ctx, http.MethodDelete, fmt.Sprintf("/issues/comments/%d", own[i].ID), nil, nil)
	}
	return written.URL, nil
}

// login names the token's owner. REST does not answer that for an app's token; GraphQL does.
func (c Client) login(ctx context.Context) (string, error) {
	var reply struct {
		Data struct{ Viewer struct{ Login string } }
	}
	address := strings.TrimSuffix(c.Root, "/v3") + "/graphql"
	err := c.send(ctx, http.MethodPost, address, map[string]string{"query": "{viewer{login}}"}, &reply)
	if Refused(err) {
		err = nil
	}
	return cmp.Or(reply.Data.Viewer.Login, actionsBot), err
}
