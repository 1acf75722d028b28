// Package web makes all of evalgate's HTTP requests, under one retry policy.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	maxReply = 32 << 20
	maxWait  = 90 * time.Second // a longer Retry-After ends the attempts
)

// Client sends requests. Its zero value has the defaults.
type Client struct {
	Attempts int           // in all; default 5
	Timeout  time.Duration // of one attempt; default 30 s
	Backoff  time.Duration // the first wait, doubled each time; default 500 ms
}

// Request is what to send. A body is JSON unless Header says otherwise.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
}

// Response is a reply, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// StatusError is a reply outside 2xx.
type StatusError struct{ Response }

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.Status, text.Excerpt(text.OneLine(string(e.Body)), 300)), ": ")
}

// Temporary reports whether trying again may help, and how long the server asked to wait.
func Temporary(err error) (temporary bool, wait time.Duration) {
	reply, ok := errors.AsType[*StatusError](err)
	if !ok {
		return err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, errAddress) && !errors.Is(err, errTooLarge), 0
	}
	wait, asked := reply.retryAfter()
	switch reply.Status {
	case http.StatusForbidden: // how GitHub reports some rate limits
		return asked, wait
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true, wait
	}
	return reply.Status >= 500 && reply.Status != http.StatusNotImplemented, wait
}

func (r Response) retryAfter() (time.Duration, bool) {
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second)), true
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(when)), true
	}
	if reset, err := strconv.ParseInt(r.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && r.Header.Get("X-Ratelimit-Remaining") == "0" {
		return max(0, time.Until(time.Unix(reset, 0))), true
	}
	if bytes.Contains(r.Body, []byte("secondary rate limit")) { // GitHub's rule where it names no time
		return time.Minute, true
	}
	return 0, false
}

// Do sends the request, and retries network errors, rate limits and 5xx.
// Errors never hold the URL, which for a webhook is the secret.
func (c Client) Do(ctx context.Context, request Request) (Response, error) {
	var asked time.Duration
	planned := retry.WithMaxRetries(uint64(max(1, cmp.Or(c.Attempts, 5))-1),
		retry.WithJitterPercent(20, retry.WithCappedDuration(30*time.Second, retry.NewExponential(cmp.Or(c.Backoff, 500*time.Millisecond)))))
	backoff := retry.BackoffFunc(func() (time.Duration, bool) {
		wait, stop := planned.Next()
		return max(wait, asked), stop || asked > maxWait
	})
	return retry.DoValue(ctx, backoff, func(ctx context.Context) (Response, error) {
		response, err := c.once(ctx, request)
		var temporary bool
		if temporary, asked = Temporary(err); temporary {
			err = retry.RetryableError(err)
		}
		return response, err
	})
}

var (
	errAddress  = errors.New("the address is not an http or https URL")
	errTooLarge = fmt.Errorf("the response is over the limit of %d MiB", maxReply>>20)
)

func (c Client) once(ctx context.Context, request Request) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.Timeout, 30*time.Second))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, request.Method, request.URL, bytes.NewReader(request.Body))
	if err != nil || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return Response{}, errAddress
	}
	req.Header.Set("User-Agent", "evalgate/"+console.Version())
	if request.Body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(req.Header, request.Header)
	reply, err := client.Do(req)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return Response{}, err
	}
	defer reply.Body.Close()
	response := Response{Status: reply.StatusCode, Header: reply.Header}
	if response.Body, err = io.ReadAll(io.LimitReader(reply.Body, maxReply+1)); err != nil {
		return Response{}, err
	}
	if len(response.Body) > maxReply {
		return Response{}, errTooLarge
	}
	if reply.StatusCode/100 != 2 {
		return response, &StatusError{response}
	}
	return response, nil
}

// client follows a redirect only if it keeps the host and the method: a key in
// a header must not travel, and a POST turned into a GET would look delivered.
var client = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if len(via) > 5 || next.URL.Host != via[0].URL.Host || next.Method != via[0].Method {
		return http.ErrUseLastResponse
	}
	return nil
}}
