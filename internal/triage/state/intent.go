package state

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// The statuses of an intent.
const (
	Pending = "pending"
	Done    = "done"
	Failed  = "failed"
	Grouped = "grouped" // never sent: the intent GroupedWith stands for it
)

// Intent is an action that was decided on, and how far it has got.
type Intent struct {
	Key         string    `json:"key"`
	Action      string    `json:"action"`
	ItemID      string    `json:"item_id"`
	Fingerprint string    `json:"fingerprint"`
	Destination string    `json:"destination"`
	Priority    int       `json:"priority"`
	Status      string    `json:"status"`
	Attempts    int       `json:"attempts"`
	Detail      string    `json:"detail,omitempty"` // the last receipt or error
	GroupedWith string    `json:"grouped_with,omitempty"`
	Recorded    time.Time `json:"recorded_at"`

	Payload  string        `json:"-"` // only Claim reads it back
	Happened time.Time     `json:"-"` // the item's own time, if it has one
	Failures int           `json:"-"` // since it was recorded or last retried
	Wait     time.Duration `json:"-"` // until it may be claimed
}

func (s *Store) columns() string {
	return "key, action, item_id, fingerprint, destination, priority, status, attempts, detail, grouped_with, recorded_at, failures, due_at - " + s.now
}

// scanIntent reads the columns, and any that follow them into more.
func scanIntent(row scanner, more ...any) (Intent, error) {
	var in Intent
	var recorded, wait int64
	err := row.Scan(append([]any{&in.Key, &in.Action, &in.ItemID, &in.Fingerprint, &in.Destination, &in.Priority, &in.Status, &in.Attempts, &in.Detail,
		&in.GroupedWith, &recorded, &in.Failures, &wait}, more...)...)
	in.Recorded, in.Wait = time.UnixMilli(recorded).UTC(), time.Duration(max(0, wait))*time.Millisecond
	return in, err
}

// Claim takes a pending intent that is due, for the length of the lease. If the
// claimant dies, the intent falls due again.
func (s *Store) Claim(ctx context.Context, key string, lease time.Duration) (in Intent, claimed bool, err error) {
	var payload string
	in, err = scanIntent(s.db.QueryRowContext(ctx, `UPDATE evalgate_actions SET attempts = attempts + 1, due_at = `+s.now+` + $2
		WHERE key = $1 AND status = 'pending' AND due_at <= `+s.now+` RETURNING `+s.columns()+", payload", key, lease.Milliseconds()), &payload)
	if in.Payload = payload; errors.Is(err, sql.ErrNoRows) {
		return in, false, nil
	}
	return in, err == nil, s.fault(err)
}

// Intent returns the intent with a key.
func (s *Store) Intent(ctx context.Context, key string) (Intent, error) {
	in, err := scanIntent(s.db.QueryRowContext(ctx, "SELECT "+s.columns()+" FROM evalgate_actions WHERE key = $1", key))
	return in, s.fault(err)
}

// Renew extends the lease of a claimed intent.
func (s *Store) Renew(ctx context.Context, in Intent, lease time.Duration) error {
	_, err := s.db.ExecContext(ctx, `UPDATE evalgate_actions SET due_at = `+s.now+` + $3 WHERE key = $1 AND attempts = $2 AND status = 'pending'`,
		in.Key, in.Attempts, lease.Milliseconds())
	return s.fault(err)
}

// Finish stores and audits the outcome of an attempt. One whose lease has passed to another claimant
// changes the intent only if it delivered. A failed intent with a spare round becomes pending again.
func (s *Store) Finish(ctx context.Context, in Intent) error {
	return s.fault(s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE evalgate_actions SET status = $3, detail = $4, failures = $5, destination = $6, due_at = `+s.now+` + $7
			WHERE key = $1 AND status <> 'done' AND (attempts = $2 OR $3 = 'done')`,
			in.Key, in.Attempts, in.Status, in.Detail, in.Failures, in.Destination, in.Wait.Milliseconds())
		if err == nil {
			err = auditAction(ctx, tx, in, "attempted")
		}
		if err != nil || in.Status != Failed {
			return err
		}
		_, err = s.retry(ctx, tx, in.Key, 1)
		return err
	}))
}

// retry makes a failed intent pending again, if it has the spare rounds that this is to cost.
func (s *Store) retry(ctx context.Context, tx *sql.Tx, key string, rounds int) (retried bool, err error) {
	in, err := scanIntent(tx.QueryRowContext(ctx, `UPDATE evalgate_actions SET status = 'pending', failures = 0, due_at = 0, spare_rounds = spare_rounds - $2
		WHERE key = $1 AND status = 'failed' AND spare_rounds >= $2 RETURNING `+s.columns(), key, rounds))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, auditAction(ctx, tx, in, "retried")
}

// Intents lists the intents that have a status, the most urgent first.
func (s *Store) Intents(ctx context.Context, status string) ([]Intent, error) {
	where := "status = $1"
	if status != Done {
		where += " AND status <> 'done'" // lets the partial index serve
	}
	return s.intents(ctx, where+" ORDER BY priority, recorded_at, item_id, action", status)
}

// NextPending lists the start of the backlog: the most urgent of the intents that are due, then those that are not yet.
func (s *Store) NextPending(ctx context.Context) ([]Intent, error) {
	return s.intents(ctx, "status = 'pending' AND status <> 'done' ORDER BY due_at > "+s.now+", priority, recorded_at LIMIT 2000")
}

func (s *Store) intents(ctx context.Context, where string, args ...any) ([]Intent, error) {
	scan := func(row scanner) (Intent, error) { return scanIntent(row) }
	all, err := collect(scan)(s.db.QueryContext(ctx, "SELECT "+s.columns()+" FROM evalgate_actions WHERE "+where, args...))
	return all, s.fault(err)
}
