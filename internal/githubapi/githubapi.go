// Package githubapi calls GitHub's REST API about one repository.
package githubapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"os"
	"strings"

	"github.com/evalgate/evalgate/internal/web"
)

const pageSize, maxEntries = 100, 10_000

// Client holds the API's address, the repository as owner/name, and the token.
type Client struct {
	Root, Repository, Token string
}

// ForWorkflow is the client for the repository whose workflow is running.
func ForWorkflow(token string) Client {
	return Client{strings.TrimSuffix(os.Getenv("GITHUB_API_URL"), "/"), os.Getenv("GITHUB_REPOSITORY"), token}
}

// Call sends body, unless nil, to a path under the repository, and decodes the reply, unless nil.
func (c Client) Call(ctx context.Context, method, path string, body, reply any) error {
	return c.send(ctx, method, c.Root+"/repos/"+c.Repository+path, body, reply)
}

func (c Client) send(ctx context.Context, method, address string, body, reply any) error {
	if c.Root == "" || c.Repository == "" {
		return errors.New("`GITHUB_API_URL` or `GITHUB_REPOSITORY` is not set; set both, as a runner does")
	}
	request := web.Request{Method: method, URL: address, Header: http.Header{"Accept": {"application/vnd.github+json"}}}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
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

// Entries yields a paged list, and ends after an error. Some endpoints wrap their list in an object, under key.
func Entries[T any](ctx context.Context, c Client, path, key string) iter.Seq2[T, error] {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return func(yield func(T, error) bool) {
		for page := 1; ; page++ {
			var raw json.RawMessage
			err := c.Call(ctx, http.MethodGet, fmt.Sprintf("%s%sper_page=%d&page=%d", path, separator, pageSize, page), nil, &raw)
			if err == nil && key != "" {
				var wrapped map[string]json.RawMessage
				err = json.Unmarshal(raw, &wrapped)
				raw = wrapped[key]
			}
			var entries []T
			if err == nil {
				err = json.Unmarshal(raw, &entries)
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if len(entries) < pageSize {
				return
			}
		}
	}
}

// List returns all of Entries, or an error.
func List[T any](ctx context.Context, c Client, path, key string) ([]T, error) {
	var all []T
	for entry, err := range Entries[T](ctx, c, path, key) {
		if err != nil {
			return nil, err
		}
		if all = append(all, entry); len(all) > maxEntries {
			return nil, fmt.Errorf("%s lists more than %d entries", path, maxEntries)
		}
	}
	return all, nil
}

// Refused reports whether the token lacks a permission, as opposed to being rate-limited.
func Refused(err error) bool {
	reply, ok := errors.AsType[*web.StatusError](err)
	temporary, _ := web.Temporary(err)
	return ok && !temporary && (reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden || reply.Status == http.StatusNotFound)
}
