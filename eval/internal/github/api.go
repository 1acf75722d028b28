package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/evalgate/evalgate/internal/web"
)

const pageSize, maxPages = 100, 100

// api calls GitHub about the workflow's repository.
type api struct {
	root, repository, token string
}

func newAPI(token string) api {
	return api{strings.TrimSuffix(os.Getenv("GITHUB_API_URL"), "/"), os.Getenv("GITHUB_REPOSITORY"), token}
}

// call sends body, unless nil, to a path under the repository, and decodes the reply, unless nil.
func (a api) call(ctx context.Context, method, path string, body, reply any) error {
	return a.send(ctx, method, a.root+"/repos/"+a.repository+path, body, reply)
}

func (a api) send(ctx context.Context, method, address string, body, reply any) error {
	if a.root == "" || a.repository == "" {
		return errors.New("`GITHUB_API_URL` or `GITHUB_REPOSITORY` is not set; set both, as a runner does")
	}
	request := web.Request{Method: method, URL: address, Header: http.Header{"Accept": {"application/vnd.github+json"}}}
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	if body != nil {
		var err error
		if request.Body, err = json.Marshal(body); err != nil {
			return err
		}
	}
	response, err := web.Client{}.Do(ctx, request)
	if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(response.Body, reply)
}

// list reads every page of a list. Some endpoints wrap theirs in an object, under key.
func list[T any](ctx context.Context, a api, path, key string) ([]T, error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	var all []T
	for page := 1; page <= maxPages; page++ {
		var raw json.RawMessage
		err := a.call(ctx, http.MethodGet, fmt.Sprintf("%s%sper_page=%d&page=%d", path, separator, pageSize, page), nil, &raw)
		if err == nil && key != "" {
			var wrapped map[string]json.RawMessage
			err = json.Unmarshal(raw, &wrapped)
			raw = wrapped[key]
		}
		var items []T
		if err == nil {
			err = json.Unmarshal(raw, &items)
		}
		if err != nil {
			return nil, err
		}
		if all = append(all, items...); len(items) < pageSize {
			return all, nil
		}
	}
	return nil, fmt.Errorf("%s lists more than %d entries", path, pageSize*maxPages)
}

// login names the token's owner. REST does not answer that for an app's token; GraphQL does.
func (a api) login(ctx context.Context) (string, error) {
	var reply struct {
		Data struct{ Viewer struct{ Login string } }
	}
	address := strings.TrimSuffix(a.root, "/v3") + "/graphql"
	err := a.send(ctx, http.MethodPost, address, map[string]string{"query": "{viewer{login}}"}, &reply)
	if refused(err) {
		return "", nil
	}
	return reply.Data.Viewer.Login, err
}

// mergeBase finds the commit at which head left base, which a shallow checkout cannot.
func (a api) mergeBase(ctx context.Context, base, head string) (string, error) {
	var reply struct {
		Commit struct{ SHA string } `json:"merge_base_commit"`
	}
	err := a.call(ctx, http.MethodGet, "/compare/"+escapeRef(base)+"..."+escapeRef(head)+"?per_page=1", nil, &reply)
	if err == nil && reply.Commit.SHA == "" {
		err = errors.New("they have no common commit")
	}
	return reply.Commit.SHA, err
}

func escapeRef(ref string) string { return strings.ReplaceAll(url.PathEscape(ref), "%2F", "/") }

// refused reports whether the token lacks a permission, as opposed to being rate-limited.
func refused(err error) bool {
	reply, ok := errors.AsType[*web.StatusError](err)
	temporary, _ := web.Temporary(err)
	return ok && !temporary && (reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden || reply.Status == http.StatusNotFound)
}
