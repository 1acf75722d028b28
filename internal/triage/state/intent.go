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
	Recorded    time.Time `json:"recorded_at"`

	Payload  string        `json:"-"`
	Happened time.Time     `json:"-"` // the item's own time, if it has one
	Failures int           `json:"-"` // since it was recorded or last retried
	Wait     time.Duration `json:"-"` // until it may be claimed
}

func (s *Store) columns() string {
	return "key, action, item_id, fingerprint, destination, priority, status, attempts, detail, recorded_at, payload, failures, due_at - " + s.now
}

func scanIntent(row interface{ Scan(...any) error }) (Intent, error) {
	var in Intent
	var recorded, wait int64
	err := row.Scan(&in.Key, &in.Action, &in.ItemID, &in.Fingerprint, &in.Destination, &in.Priority, &in.Status, &in.Attempts, &in.Detail,
		&recorded, &in.Payload, &in.Failures, &wait)
	in.Recorded, in.Wait = time.UnixMilli(recorded).UTC(), time.Duration(max(0, wait))*time.Millisecond
	return in, err
}

// Claim takes a pending intent that is due, for the length of the lease. If the
// claimant dies, the intent falls due again. Unclaimed, it is returned as it stands.
func (s *Store) Claim(ctx context.Context, key string, lease time.Duration) (in Intent, claimed bool, err error) {
	in, err = scanIntent(s.db.QueryRowContext(ctx, `UPDATE evalgate_actions SET attempts = attempts + 1, due_at = `+s.now+` + $2
		WHERE key = $1 AND status = 'pending' AND due_at <= `+s.now+` RETURNING `+s.columns(), key, lease.Milliseconds()))
	if !errors.Is(err, sql.ErrNoRows) {
		return in, err == nil, s.fault(err)
	}
	in, err = scanIntent(s.db.QueryRowContext(ctx, "SELECT "+s.columns()+" FROM evalgate_actions WHERE key = $1", key))
	return in, false, s.fault(err)
}

// Renew extends the lease of a claimed intent.
func (s *Store) Renew(ctx context.Context, in Intent, lease time.Duration) error {
	_, err := s.db.ExecContext(ctx, `UPDATE evalgate_actions SET due_at = `+s.now+` + $3 WHERE key = $1 AND attempts = $2 AND status = 'pending'`,
		in.Key, in.Attempts, lease.Milliseconds())
	return s.fault(err)
}

// Finish stores and audits the outcome of an attempt. One whose lease has passed
// to another claimant changes the intent only if it delivered.
func (s *Store) Finish(ctx context.Context, in Intent) error {
	return s.fault(s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE evalgate_actions SET status = $3, detail = $4, failures = $5, destination = $6, due_at = `+s.now+` + $7
			WHERE key = $1 AND status <> 'done' AND (attempts = $2 OR $3 = 'done')`,
			in.Key, in.Attempts, in.Status, in.Detail, in.Failures, in.Destination, in.Wait.Milliseconds())
		if err != nil {
			return err
		}
		return auditAction(ctx, tx, in, "attempted")
	}))
}

// Intents lists the intents that have a status, or all for "", the most urgent first.
func (s *Store) Intents(ctx context.Context, status string) ([]Intent, error) {
	where := "status = $1 OR $1 = ''"
	if status == Pending || status == Failed {
		where = "status = $1 AND status <> 'done'" // lets the partial index serve
	}
	rows, err := s.db.QueryContext(ctx, "SELECT "+s.columns()+" FROM evalgate_actions WHERE "+where+" ORDER BY priority, recorded_at, item_id, action", status)
	if err != nil {
		return nil, s.fault(err)
	}
	defer rows.Close()
	var all []Intent
	for rows.Next() {
		in, err := scanIntent(rows)
		if err != nil {
			return nil, s.fault(err)
		}
		in.Payload = "" // the bulk of a row, and Claim returns it
		all = append(all, in)
	}
	return all, s.fault(rows.Err())
}

// AnyPending reports whether an intent is still to be settled.
func (s *Store) AnyPending(ctx context.Context) (pending bool, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM evalgate_actions WHERE status = 'pending' AND status <> 'done')").Scan(&pending)
	return pending, s.fault(err)
}
