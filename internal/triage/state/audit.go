package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"time"
)

// AuditFormat is the version of the audit's records.
const AuditFormat = 1

// Stamp starts every audit record.
type Stamp struct {
	Format int       `json:"format"`
	Type   string    `json:"type"` // "decision", "review" or "action"
	At     time.Time `json:"at"`
}

const insertAudit = "INSERT INTO evalgate_audit (at, item_id, fingerprint, record) VALUES ($1, $2, $3, $4)"

func auditAction(ctx context.Context, tx *sql.Tx, in Intent, event string) error {
	now := time.Now().UTC().Truncate(time.Millisecond)
	record, err := json.Marshal(struct {
		Stamp
		Event string `json:"event"`
		Intent
	}{Stamp{AuditFormat, "action", now}, event, in})
	if err == nil {
		_, err = tx.ExecContext(ctx, insertAudit, now.UnixMilli(), in.ItemID, in.Fingerprint, string(record))
	}
	return err
}

// Audit yields the records made since a time, oldest first. The store must not be used within the loop.
func (s *Store) Audit(ctx context.Context, since time.Time) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		rows, err := s.db.QueryContext(ctx, "SELECT record FROM evalgate_audit WHERE at >= $1 ORDER BY seq", millis(since))
		if err != nil {
			yield(nil, s.fault(err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			var record []byte
			if err := rows.Scan(&record); !yield(record, s.fault(err)) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, s.fault(err))
		}
	}
}
