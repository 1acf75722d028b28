package state

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"time"
)

// Recorder writes intents and audit records within one transaction, which no other recorder overlaps.
type Recorder struct {
	store               *Store
	earlier, add, audit *sql.Stmt
	tx                  *sql.Tx
	added               bool      // there is new work for workers
	Now                 time.Time // by the database's clock
}

// Record runs work, and keeps all that it records or none.
func (s *Store) Record(ctx context.Context, work func(*Recorder) error) error {
	return s.fault(s.exclusive(ctx, recordLock, func(tx *sql.Tx) error {
		r := &Recorder{store: s, tx: tx}
		var now int64
		var errs [4]error
		errs[0] = tx.QueryRowContext(ctx, "SELECT "+s.now).Scan(&now)
		// Items that both have a time are compared by it, so that an old log read
		// today behaves as it would have then, and reading it again changes nothing.
		r.earlier, errs[1] = tx.PrepareContext(ctx, `SELECT key, status FROM evalgate_actions WHERE fingerprint = $1 AND action = $2 AND
			CASE WHEN happened_at <> 0 AND CAST($3 AS BIGINT) <> 0 THEN abs(happened_at - $3) ELSE $4 - recorded_at END < $5 ORDER BY recorded_at DESC LIMIT 1`)
		r.add, errs[2] = tx.PrepareContext(ctx, `INSERT INTO evalgate_actions (key, fingerprint, action, item_id, destination, priority, payload, happened_at, recorded_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`)
		r.audit, errs[3] = tx.PrepareContext(ctx, insertAudit)
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		r.Now = time.UnixMilli(now).UTC()
		if err := work(r); err != nil || !r.added {
			return err
		}
		return s.announce(ctx, tx)
	}))
}

// FindDuplicate returns the key and status of the same action on a copy of the item within the window.
func (r *Recorder) FindDuplicate(ctx context.Context, in Intent, window time.Duration) (earlier Intent, found bool, err error) {
	err = r.earlier.QueryRowContext(ctx, in.Fingerprint, in.Action, millis(in.Happened), r.Now.UnixMilli(), max(1, window.Milliseconds())).
		Scan(&earlier.Key, &earlier.Status)
	if errors.Is(err, sql.ErrNoRows) {
		return earlier, false, nil
	}
	return earlier, err == nil, err
}

// Add records an action to be taken, and returns its idempotency key. For an
// item with a time of its own, the key is the same even if the state is lost.
func (r *Recorder) Add(ctx context.Context, in Intent) (key string, err error) {
	when := in.Happened
	if when.IsZero() {
		when = r.Now
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", in.Fingerprint, in.Action, when.UnixMilli()))
	in.Key = hex.EncodeToString(sum[:16])
	r.added = true
	_, err = r.add.ExecContext(ctx, in.Key, in.Fingerprint, in.Action, in.ItemID, in.Destination, in.Priority, in.Payload, millis(in.Happened), r.Now.UnixMilli())
	return in.Key, err
}

// Retry gives a failed action a new round of attempts under its old key. Any other is left as it is.
func (r *Recorder) Retry(ctx context.Context, key string) error {
	in, err := scanIntent(r.tx.QueryRowContext(ctx, `UPDATE evalgate_actions SET status = 'pending', failures = 0, due_at = 0
		WHERE key = $1 AND status = 'failed' RETURNING `+r.store.columns(), key))
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	r.added = true
	return auditAction(ctx, r.tx, in, "retried")
}

// Audit adds a record, which must be a JSON object, to the audit.
func (r *Recorder) Audit(ctx context.Context, itemID, fingerprint string, record []byte) error {
	_, err := r.audit.ExecContext(ctx, r.Now.UnixMilli(), itemID, fingerprint, string(record))
	return err
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
