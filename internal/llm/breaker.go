package llm

import (
	"sync"
	"time"
)

const (
	failuresInARow = 4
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

func (b *breaker) record(p permit, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch k := kindOf(err); {
	case k != unavailable && k != fatal:
		b.answered, b.failures = b.answered+1, 0
	case p.answered == b.answered: // if others were answered meanwhile, the provider is alive
		b.failures, b.last, b.until = b.failures+1, err, time.Now().Add(pause)
	}
}
