package act

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
)

// gitHub opens an issue, or labels the item if it already is an issue of the repository.
type gitHub struct {
	URL    string   `yaml:"url"`
	Repo   string   `yaml:"repo"`
	Token  secret   `yaml:"token_env"`
	Labels []string `yaml:"labels"`
	Place  diag.Place
}

func (g *gitHub) validate() error {
	var repoErr, labelErr error
	if labels := strings.Join(g.labels(Message{Category: "any"}), " "); strings.Contains(labels, "{{") {
		labelErr = g.Place.Errorf("`labels` has an unknown placeholder; use `{{category}}` or `{{priority}}`")
	}
	if owner, name, _ := strings.Cut(g.Repo, "/"); owner == "" || name == "" || url.PathEscape(owner+name) != owner+name {
		repoErr = g.Place.Errorf("`repo` must be written as owner/name")
	}
	return errors.Join(checkURL(g.Place, "url", g.URL, "https://api.github.com"), repoErr, labelErr, require(g.Place, "token_env", g.Token))
}

func (g *gitHub) secrets() []secret { return []secret{g.Token} }

func (g *gitHub) issues() string {
	return strings.TrimRight(g.URL, "/") + "/repos/" + g.Repo + "/issues"
}

func (g *gitHub) header() http.Header {
	return http.Header{"Authorization": {"Bearer " + g.Token.value()}, "Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}}
}

var placeholder = regexp.MustCompile(`\{\{ *(category|priority) *\}\}`)

// labels fills in the placeholders.
func (g *gitHub) labels(m Message) []string {
	values := map[string]string{"category": m.Category, "priority": strconv.Itoa(m.Priority)}
	var labels []string
	for _, label := range g.Labels {
		label = placeholder.ReplaceAllStringFunc(label, func(name string) string { return values[strings.Trim(name, "{ }")] })
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// holds reports whether the item is an issue of this repository, by its page's address or the API's.
func (g *gitHub) holds(m Message) bool {
	_, err := strconv.ParseUint(m.ID, 10, 64)
	return err == nil && strings.HasSuffix(strings.ToLower(m.URL), strings.ToLower("/"+g.Repo+"/issues/"+m.ID))
}

func (g *gitHub) send(ctx context.Context, client web.Client, d Delivery) (string, error) {
	labels := g.labels(d.Message)
	switch {
	case !g.holds(d.Message):
		return g.open(ctx, client, d, labels)
	case labels == nil:
		return d.URL + " (already an issue, and there are no `labels` to add)", nil
	}
	_, err := post(ctx, client, g.issues()+"/"+d.ID+"/labels", g.header(), map[string][]string{"labels": labels})
	return d.URL, err
}

func (g *gitHub) open(ctx context.Context, client web.Client, d Delivery, labels []string) (string, error) {
	// GitHub takes no idempotency key, so the issue carries it and a repeat looks for it.
	marker := "<!-- evalgate:" + d.Key + " -->"
	if d.Repeat {
		if found, err := g.find(ctx, client, marker, d.Recorded); found.Exists() || err != nil {
			return found.Get("html_url").Str, err
		}
	}
	type issue struct {
		Title  string   `json:"title"`
		Body   string   `json:"body"`
		Labels []string `json:"labels,omitempty"`
	}
	reply, err := post(ctx, client, g.issues(), g.header(), issue{text.Excerpt(unlinked(d.headline(250)), 250), marker + "\n" + fenced(d.details(20_000)), labels})
	switch {
	case isStatus(err, http.StatusGone):
		return "", permanent{fmt.Errorf("HTTP 410: issues are turned off in %s; turn them on, or choose another `repo`", g.Repo)}
	case err != nil:
		return "", err
	case reply.Status != http.StatusCreated:
		return "", permanent{fmt.Errorf("HTTP %d instead of 201; check that `url` is the address of GitHub's API", reply.Status)}
	}
	receipt := gjson.GetBytes(reply.Body, "html_url").Str
	if int(gjson.GetBytes(reply.Body, "labels.#").Int()) < len(labels) {
		receipt += " (labels were dropped: the token has no push access)"
	}
	return receipt, nil
}

func isStatus(err error, status int) bool {
	reply, ok := errors.AsType[*web.StatusError](err)
	return ok && reply.Status == status
}

// find looks for the marker among the issues touched since the intent was recorded.
func (g *gitHub) find(ctx context.Context, client web.Client, marker string, recorded time.Time) (gjson.Result, error) {
	const pages, perPage, clockSkew = 10, 100, 5 * time.Minute
	for page := 1; page <= pages; page++ {
		query := fmt.Sprintf("?state=all&per_page=%d&page=%d&since=%s", perPage, page, recorded.Add(-clockSkew).UTC().Format(time.RFC3339))
		reply, err := client.Do(ctx, web.Request{Method: http.MethodGet, URL: g.issues() + query, Header: g.header()})
		if err != nil {
			return gjson.Result{}, err
		}
		issues := gjson.ParseBytes(reply.Body).Array()
		for _, issue := range issues {
			if strings.HasPrefix(issue.Get("body").Str, marker) {
				return issue, nil
			}
		}
		if len(issues) < perPage {
			break
		}
	}
	return gjson.Result{}, nil
}

// fenced makes a code block that the text cannot close. Nothing in one mentions, links or loads.
func fenced(s string) string {
	longest, run := 2, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + s + "\n" + fence
}
