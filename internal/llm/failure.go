package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
)

// failure wraps nothing, so that no reply's body, which may echo the key, travels with it.
type failure struct {
	kind    kind
	message string
}

type kind int

const (
	failed      kind = iota // this request went wrong, and others may not
	invalid                 // the server refused the request, for a reason that may apply to all
	rejected                // the model replied, and the reply is of no use
	unavailable             // the server did not answer, for now
	fatal                   // no request will do better
)

func (f *failure) Error() string { return f.message }

func kindOf(err error) kind {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.kind
	}
	return failed
}

// Rejected reports that the model replied and was paid, but the reply is unusable, such as a refusal.
func Rejected(err error) bool { return kindOf(err) == rejected }

// Fatal reports that further requests are pointless: the key, the model, a
// setting or the quota is at fault, or the server has failed several times in a row.
func Fatal(err error) bool { return kindOf(err) == fatal }

// Reject is the error for a reply that the caller cannot use.
func Reject(format string, args ...any) error { return fail(rejected, format, args...) }

func (c *Client) unreadable(response []byte) error {
	return fail(unavailable, "the response is not in the format of the %s API: %s", c.Provider, c.Quote(ErrorMessage(response)))
}

// stopped turns either provider's stop reason into an error, if the reply is incomplete.
func (c *Client) stopped(reason, refusal string) error {
	switch reason {
	case "refusal", "content_filter":
		return Reject("%s", strings.TrimSuffix("the model refused: "+c.Quote(refusal), ": "))
	case "length", "max_tokens", "model_context_window_exceeded":
		return Reject("the reply was cut off (%s); raise `max_tokens`, which is %d and includes thinking", reason, c.Spec.MaxTokens)
	case "error", "abort", "pause_turn":
		return fail(failed, "the server broke off the reply (%s)", reason)
	}
	return nil
}

func fail(k kind, format string, args ...any) error {
	return &failure{k, fmt.Sprintf(format, args...)}
}

// Quote masks and shortens text from the server for display. It masks first, since a cut could leave half of the key.
func (c *Client) Quote(message string) string {
	const placeholderKey = 5 // local servers take keys such as "x" and "EMPTY"
	if len(c.key) > placeholderKey {
		message = strings.ReplaceAll(message, c.key, mask.Masked)
	}
	return strings.Clone(text.Excerpt(text.OneLine(mask.Text(message)), 300))
}

// What the body of a 4xx response blames.
var (
	badAccount = regexp.MustCompile(`insufficient_quota|credit.balance|spend_limit|usage.limit|billing_hard_limit|organization_on_hold|model_not_found`)
	badSetting = regexp.MustCompile(`unsupported_parameter|unsupported_value|unknown_parameter|Invalid schema|Extra inputs are not permitted|` +
		`(deprecated|not supported) (for|with|on|by) this model`)
	badInput = regexp.MustCompile(`(?i)too long|context.(length|window|size)|content.(filter|policy|management)|invalid_prompt|flagged`)
)

const changeSettings = "change the model's settings, or remove a field from the request with `extra_body: {FIELD: null}`"

// AccountProblem reports that a response blames the account, such as its quota or its access to a model.
func AccountProblem(status int, body []byte) bool {
	return status == http.StatusPaymentRequired || status == http.StatusForbidden || status/100 == 4 && badAccount.Match(body)
}

// explain classifies and describes an error that remained after the retries.
func (c *Client) explain(err error, path string) error {
	status, replied := errors.AsType[*web.StatusError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fail(unavailable, "%s gave no reply within %v; raise `timeout` if the model is slow", c.Host(), c.Spec.Timeout)
	case !replied:
		return fail(unavailable, "%s cannot be reached: %s", c.Host(), c.Quote(err.Error()))
	}
	message := strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status.Status, c.Quote(ErrorMessage(status.Body))), ": ")
	temporary, wait := web.Temporary(err)
	switch code := status.Status; {
	case code == http.StatusUnauthorized && c.key == "":
		return fail(fatal, "HTTP 401: %s needs a key; set %s", c.Host(), c.keyVariable())
	case code == http.StatusUnauthorized: // the reply shows a part of the key
		return fail(fatal, "HTTP 401: %s did not accept the key in %s", c.Host(), c.keyVariable())
	case code == http.StatusNotFound || code == http.StatusMethodNotAllowed || code/100 == 3:
		return fail(fatal, "%s (check the model's name and the base URL; the path was %s)", message, path)
	case AccountProblem(code, status.Body):
		return fail(fatal, "%s", message)
	case code/100 == 4 && badSetting.Match(status.Body):
		return fail(fatal, "%s; %s", strings.TrimSuffix(message, "."), changeSettings)
	case temporary && wait > time.Second:
		return fail(unavailable, "%s (it asks for a wait of %v)", message, wait.Round(time.Second))
	case temporary:
		return fail(unavailable, "%s", message)
	case !badInput.Match(status.Body):
		return fail(invalid, "%s", message)
	}
	return fail(failed, "%s", message)
}

// ErrorMessage finds the message in the error bodies of OpenAI, Anthropic, Ollama and vLLM.
func ErrorMessage(body []byte) string {
	if !gjson.ValidBytes(body) {
		return string(body)
	}
	parsed := gjson.ParseBytes(body)
	return cmp.Or(parsed.Get("error.message").Str, parsed.Get("error").Str, parsed.Get("message").Str, string(body))
}
