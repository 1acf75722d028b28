package llm

import (
	"regexp"
	"sync"
	"time"
)

const (
	failuresInARow = 4
	sameRefusals   = 3
	pause          = 30 * time.Second
)

// breaker keeps a dead provider from costing a cycle of retries for every request.
// After several failures in a row it lets one request through in each pause, until one is answered.
type breaker struct {
	mu       sync.Mutex
	answered int // replies so far
	failures int // since the last of them
	last     error
	until    time.Time

	accepted bool           // the server has accepted a request, so their form is valid
	refusals map[string]int // by message, until then
}

// permit lets one request through.
type permit struct{ answered, retries int }

func (b *breaker) admit(retries int) (permit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.failures < failuresInARow:
		return permit{b.answered, retries}, nil
	case time.Now().Before(b.until):
		return permit{}, fail(fatal, "not asked, after %d failures in a row: %v", failuresInARow, b.last)
	}
	b.until = time.Now().Add(pause)
	return permit{answered: b.answered}, nil
}

// digits finds the request ids and counts that make two equal messages differ.
var digits = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// record takes a request's outcome. It returns err, made fatal if the server keeps refusing requests in the same words.
func (b *breaker) record(p permit, err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.accepted = b.accepted || err == nil || Rejected(err); !b.accepted && kindOf(err) == invalid {
		message := digits.ReplaceAllString(err.Error(), "")
		if b.refusals[message]++; b.refusals[message] >= sameRefusals {
			err = fail(fatal, "%v; the server has refused %d requests in this way, so %s", err, sameRefusals, changeSettings)
		}
	}
	switch k := kindOf(err); {
	case k != unavailable && k != fatal:
		b.answered, b.failures = b.answered+1, 0
	case p.answered == b.answered: // if others were answered meanwhile, the provider is alive
		b.failures, b.last, b.until = b.failures+1, err, time.Now().Add(pause)
	}
	return err
}
