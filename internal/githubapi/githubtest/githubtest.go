// Package githubtest plays a repository's issue tracker, for tests.
package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/githubapi"
)

// Repository is the tracker's owner/name, and WriteToken the one token that may write.
const (
	Repository = "acme/desk"
	WriteToken = "token-that-writes"
)

// Issue is an issue as the API gives it, with its events and comments.
type Issue struct {
	Number      int               `json:"number"`
	Title       string            `json:"title"`
	Body        *string           `json:"body"` // null if empty
	State       string            `json:"state"`
	Labels      []githubapi.Label `json:"labels"`
	PullRequest *struct{}         `json:"pull_request,omitempty"`

	Events   []githubapi.IssueEvent `json:"-"`
	Comments []githubapi.Comment    `json:"-"`
}

// Label adds a label, as a person would.
func (i *Issue) Label(name string) {
	i.Labels = append(i.Labels, githubapi.Label{Name: name})
	i.Events = append(i.Events, githubapi.IssueEvent{Event: "labeled", Label: githubapi.Label{Name: name}})
}

// Unlabel removes one.
func (i *Issue) Unlabel(name string) {
	i.Labels = slices.DeleteFunc(i.Labels, func(l githubapi.Label) bool { return l.Name == name })
	i.Events = append(i.Events, githubapi.IssueEvent{Event: "unlabeled", Label: githubapi.Label{Name: name}})
}

// LabelNames joins the labels with commas.
func (i *Issue) LabelNames() string {
	var names []string
	for _, label := range i.Labels {
		names = append(names, label.Name)
	}
	return strings.Join(names, ",")
}

// Tracker serves the API under /api/v3. Lock it to read or change its fields once it serves.
type Tracker struct {
	sync.Mutex
	Issues []*Issue
	Writes int    // the requests that were not a GET
	Gone   string // a path with this ending is answered 410
}

// Open adds an issue.
func (t *Tracker) Open(title, body string) *Issue {
	issue := &Issue{Number: len(t.Issues) + 1, Title: title, State: "open"}
	if body != "" {
		issue.Body = &body
	}
	t.Issues = append(t.Issues, issue)
	return issue
}

func (t *Tracker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t.Lock()
	defer t.Unlock()
	if r.Method != http.MethodGet {
		t.Writes++
	}
	var reply any
	switch {
	case r.URL.Path == "/api/graphql", r.Method != http.MethodGet && r.Header.Get("Authorization") != "Bearer "+WriteToken:
		reply = http.StatusForbidden
	case t.Gone != "" && strings.HasSuffix(r.URL.Path, t.Gone):
		reply = http.StatusGone
	default:
		reply = t.answer(r)
	}
	if status, ok := reply.(int); ok {
		http.Error(w, http.StatusText(status), status)
		return
	}
	_ = json.NewEncoder(w).Encode(reply)
}

// answer returns the reply, or a status.
func (t *Tracker) answer(r *http.Request) any {
	var sent struct {
		Body   string
		Labels []string
	}
	_ = json.NewDecoder(r.Body).Decode(&sent)
	path := strings.TrimPrefix(r.URL.Path, "/api/v3/repos/"+Repository+"/issues")
	if path == "" && r.Method == http.MethodGet {
		newestFirst := slices.Clone(t.Issues)
		slices.Reverse(newestFirst)
		return page(r, newestFirst)
	}
	// A comment's id is its issue's number times 1,000, plus its position.
	if digits, ok := strings.CutPrefix(path, "/comments/"); ok && r.Method == http.MethodPatch {
		id, _ := strconv.Atoi(digits)
		comment := &t.Issues[id/1000-1].Comments[id%1000]
		comment.Body = sent.Body
		return comment
	}
	digits, part, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	number, _ := strconv.Atoi(digits)
	if number < 1 || number > len(t.Issues) {
		return http.StatusNotFound
	}
	issue := t.Issues[number-1]
	switch r.Method + " " + part {
	case "GET ":
		return issue
	case "GET events":
		return page(r, issue.Events)
	case "GET comments":
		return page(r, issue.Comments)
	case "POST comments":
		comment := githubapi.Comment{ID: int64(number*1000 + len(issue.Comments)), Body: sent.Body, URL: fmt.Sprintf("/issues/%d#comment", number)}
		comment.User.Login = "github-actions[bot]"
		issue.Comments = append(issue.Comments, comment)
		return comment
	case "POST labels":
		for _, name := range sent.Labels {
			issue.Label(name)
		}
		return issue.Labels
	}
	return http.StatusNotFound
}

func page[T any](r *http.Request, all []T) []T {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	number, _ := strconv.Atoi(r.FormValue("page"))
	start := min((number-1)*size, len(all))
	return append([]T{}, all[start:min(start+size, len(all))]...)
}
