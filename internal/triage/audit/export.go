// Package audit reads the audit log: it exports records, reports drift, and turns corrected items into cases for the gate.
package audit

import (
	"bufio"
	"context"
	"io"
	"time"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Export writes the records of the last period, or all for 0, as JSON lines, and returns their number.
func Export(ctx context.Context, store *state.Store, period time.Duration, w io.Writer) (count int, err error) {
	var since time.Time
	if period > 0 {
		since = time.Now().Add(-period)
	}
	out := bufio.NewWriter(w)
	for record, err := range store.Audit(ctx, since) {
		if err != nil {
			return count, err
		}
		console.WriteJSONLine(out, record)
		count++
	}
	return count, out.Flush()
}
