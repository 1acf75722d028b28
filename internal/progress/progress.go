// Package progress shows the progress of long work.
package progress

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/evalgate/evalgate/internal/console"
)

// Bar counts finished items. It draws only on a terminal, and only once the
// work has taken a noticeable time. A nil Bar does nothing.
type Bar struct {
	done atomic.Int64
	stop func()
}

// Start begins a bar for total items, or a counter if total is -1.
func Start(w io.Writer, title string, total int) *Bar {
	if !console.IsTerminal(w) {
		return nil
	}
	quit, finished := make(chan struct{}), make(chan struct{})
	b := &Bar{stop: sync.OnceFunc(func() { close(quit); <-finished })}
	go func() {
		defer close(finished)
		select {
		case <-quit:
			return
		case <-time.After(500 * time.Millisecond):
		}
		bar := progressbar.NewOptions(total, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(console.Safe(title)),
			progressbar.OptionShowCount(), progressbar.OptionSetSpinnerChangeInterval(0))
		// A terminal that cannot be drawn on is no reason to stop the work.
		defer func() { _ = bar.Clear() }()
		for {
			_ = bar.Set64(b.done.Load())
			select {
			case <-quit:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	return b
}

// StartLogged is Start for work that would leave a log silent for long. If w is
// not a terminal, it writes a line every ten seconds. w may be nil.
func StartLogged(w io.Writer, title string, total int) *Bar {
	if w == nil || console.IsTerminal(w) {
		return Start(w, title, total)
	}
	quit, finished := make(chan struct{}), make(chan struct{})
	b := &Bar{stop: sync.OnceFunc(func() { close(quit); <-finished })}
	go func() {
		defer close(finished)
		for {
			select {
			case <-quit:
				return
			case <-time.After(10 * time.Second):
				fmt.Fprintf(w, "%s: %d%%\n", console.Safe(title), 100*b.done.Load()/int64(max(total, 1)))
			}
		}
	}()
	return b
}

// Add counts n more items. It is safe from any goroutine.
func (b *Bar) Add(n int) {
	if b != nil {
		b.done.Add(int64(n))
	}
}

// Stop removes the bar.
func (b *Bar) Stop() {
	if b != nil {
		b.stop()
	}
}
