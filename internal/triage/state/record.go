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

// Recorder writes intents, reviews and audit records within one transaction, which no other recorder overlaps.
type Recorder struct {
	Now time.Time // by the database's clock

	store    *Store
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	added    bool // there is new work for workers
}

// Record runs work, and keeps all that it records or none.
func (s *Store) Record(ctx context.Context, work func(*Recorder) error) error {
	return s.fault(s.exclusive(ctx, recordLock, func(tx *sql.Tx) error {
		var now int64
		if err := tx.QueryRowContext(ctx, "SELECT "+s.now).Scan(&now); err != nil {
			return err
		}
		r := &Recorder{Now: time.UnixMilli(now).UTC(), store: s, tx: tx, prepared: map[string]*sql.Stmt{}}
		if err := work(r); err != nil || !r.added {
			return err
		}
		return s.announce(ctx, tx)
	}))
}

// prepare parses each query once, since a transaction records hundreds of items.
func (r *Recorder) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if statement = r.prepared[query]; statement == nil {
		statement, err = r.tx.PrepareContext(ctx, query)
		r.prepared[query] = statement
	}
	return statement, err
}

func (r *Recorder) exec(ctx context.Context, query string, args ...any) error {
	statement, err := r.prepare(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(ctx, args...)
	}
	return err
}

// find scans a query's first row, if it has one.
func (r *Recorder) find(ctx context.Context, query string, args []any, into ...any) (found bool, err error) {
	statement, err := r.prepare(ctx, query)
	if err == nil {
		err = statement.QueryRowContext(ctx, args...).Scan(into...)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// Copies selects the copies of an item. Items that both have a time are compared by it, so that an
// old log read today behaves as it would have then, and reading it again changes nothing.
type Copies struct {
	Fingerprint string
	Happened    time.Time // the item's own time, if it has one
	Seen        time.Time // when it was first recorded
	Window      time.Duration
}

func (c Copies) args(more ...any) []any {
	return append([]any{c.Fingerprint, millis(c.Happened), c.Seen.UnixMilli(), max(1, c.Window.Milliseconds())}, more...)
}

// FindDuplicate returns the key, item and status of the same action on a copy. If that was grouped, it returns the incident's action.
func (r *Recorder) FindDuplicate(ctx context.Context, c Copies, action string) (earlier Intent, found bool, err error) {
	found, err = r.find(ctx, `SELECT key, item_id, status, grouped_with FROM evalgate_actions WHERE fingerprint = $1 AND action = $5 AND
		CASE WHEN happened_at <> 0 AND CAST($2 AS BIGINT) <> 0 THEN abs(happened_at - $2) ELSE $3 - recorded_at END < $4 ORDER BY recorded_at DESC LIMIT 1`,
		c.args(action), &earlier.Key, &earlier.ItemID, &earlier.Status, &earlier.GroupedWith)
	if earlier.GroupedWith != "" {
		found, err = r.find(ctx, "SELECT key, item_id, status FROM evalgate_actions WHERE key = $1", []any{earlier.GroupedWith}, &earlier.Key, &earlier.ItemID, &earlier.Status)
	}
	return earlier, found, err
}

// Add records an action, and returns its idempotency key. For an item with a time of its own, the key
// is the same even if the state is lost. The action is to be taken, unless it is GroupedWith another.
func (r *Recorder) Add(ctx context.Context, in Intent) (key string, err error) {
	when := in.Happened
	if when.IsZero() {
		when = r.Now
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", in.Fingerprint, in.Action, when.UnixMilli()))
	in.Key, in.Status = hex.EncodeToString(sum[:16]), Grouped
	if in.GroupedWith == "" {
		in.Status, r.added = Pending, true
	}
	return in.Key, r.exec(ctx, `INSERT INTO evalgate_actions (key, fingerprint, action, item_id, destination, priority, payload, happened_at, recorded_at, status, grouped_with)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		in.Key, in.Fingerprint, in.Action, in.ItemID, in.Destination, in.Priority, in.Payload, millis(in.Happened), r.Now.UnixMilli(), in.Status, in.GroupedWith)
}

// Retry gives a failed action a new round of attempts under its old key. Any other is left as it is.
func (r *Recorder) Retry(ctx context.Context, key string) error {
	retried, err := r.store.retry(ctx, r.tx, key, 0)
	r.added = r.added || retried
	return err
}

// Audit adds a record, which must be a JSON object, to the audit.
func (r *Recorder) Audit(ctx context.Context, itemID, fingerprint string, record []byte) error {
	return r.exec(ctx, insertAudit, r.Now.UnixMilli(), itemID, fingerprint, string(record))
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
