package hosted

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
	rejected                // the model replied, and the reply is of no use
	unavailable             // the server did not answer, for now
	hopeless                // no request will do better
)

func (f *failure) Error() string { return f.message }

func kindOf(err error) kind {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.kind
	}
	return failed
}

// Rejected reports that the model replied with a refusal, a cut-off or no known label.
func Rejected(err error) bool { return kindOf(err) == rejected }

// Hopeless reports that asking about other texts is pointless: the key, the model, a
// setting or the quota is at fault, or the server has failed several times in a row.
func Hopeless(err error) bool { return kindOf(err) == hopeless }

func fail(k kind, format string, args ...any) error {
	return &failure{k, fmt.Sprintf(format, args...)}
}

// quote makes the server's words fit to show. The key goes first, since a cut could leave half of it.
func (c *Classifier) quote(said string) string {
	const placeholderKey = 5 // local servers take keys such as "x" and "EMPTY"
	if len(c.key) > placeholderKey {
		said = strings.ReplaceAll(said, c.key, mask.Masked)
	}
	return strings.Clone(text.Excerpt(oneLine(mask.Text(said)), 300))
}

// lasting matches the codes and words with which a 400 or a 429 says that every request will get the same.
var lasting = regexp.MustCompile(`insufficient_quota|credit.balance|spend_limit|usage.limit|billing_hard_limit|organization_on_hold|` +
	`model_not_found|unsupported_parameter|unsupported_value|unknown_parameter|Invalid schema|Extra inputs are not permitted`)

// undelivered words an error that outlasted the retries.
func (c *Classifier) undelivered(err error) error {
	status, replied := errors.AsType[*web.StatusError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fail(unavailable, "%s gave no reply within %v", c.Host(), c.spec.Timeout)
	case !replied:
		return fail(unavailable, "%s cannot be reached: %s", c.Host(), c.quote(err.Error()))
	}
	said := strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status.Status, c.quote(messageIn(status.Body))), ": ")
	temporary, wait := web.Temporary(err)
	switch code := status.Status; {
	case code == http.StatusUnauthorized && c.key == "":
		return fail(hopeless, "HTTP 401: %s wants a key, and %s is not set", c.Host(), c.keyVariable())
	case code == http.StatusUnauthorized: // the reply shows a part of the key
		return fail(hopeless, "HTTP 401: %s did not accept the key in %s", c.Host(), c.keyVariable())
	case code == http.StatusNotFound || code == http.StatusMethodNotAllowed || code/100 == 3:
		return fail(hopeless, "%s (check the model's name and the base URL; the path asked for was %s)", said, c.endpoint.Path)
	case code == http.StatusPaymentRequired || code == http.StatusForbidden || code/100 == 4 && lasting.Match(status.Body):
		return fail(hopeless, "%s", said)
	case temporary && wait > time.Second:
		return fail(unavailable, "%s (it asks for a wait of %v)", said, wait.Round(time.Second))
	case temporary:
		return fail(unavailable, "%s", said)
	}
	return fail(failed, "%s", said)
}

// messageIn finds the message in the error bodies of OpenAI, Anthropic, Ollama and vLLM.
func messageIn(body []byte) string {
	if !gjson.ValidBytes(body) {
		return string(body)
	}
	parsed := gjson.ParseBytes(body)
	return cmp.Or(parsed.Get("error.message").Str, parsed.Get("error").Str, parsed.Get("message").Str, string(body))
}
