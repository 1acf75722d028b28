package hosted

import (
	"fmt"
	"sync"
	"time"
)

const (
	failuresInARow = 4
	pause          = 30 * time.Second
)

// breaker keeps a dead provider from costing a cycle of retries for every text.
// After several failures in a row it lets one request through in each pause, until one is answered.
type breaker struct {
	mu       sync.Mutex
	answered int // replies so far
	failures int // since the last of them
	last     error
	until    time.Time
}

// turn is one admitted request.
type turn struct {
	answered int
	probe    bool
}

func (b *breaker) admit() (turn, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.failures < failuresInARow:
		return turn{answered: b.answered}, nil
	case time.Now().Before(b.until):
		return turn{}, &failure{hopeless, fmt.Sprintf("not asked, after %d failures in a row: %v", failuresInARow, b.last)}
	}
	b.until = time.Now().Add(pause)
	return turn{answered: b.answered, probe: true}, nil
}

func (b *breaker) note(t turn, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch k := kindOf(err); {
	case k != unavailable && k != hopeless:
		b.answered, b.failures = b.answered+1, 0
	case t.answered == b.answered: // if others were answered meanwhile, the provider is alive
		b.failures, b.last, b.until = b.failures+1, err, time.Now().Add(pause)
	}
}
