package state

import (
	"context"
	"time"
)

const (
	maxIncidents   = 200 // that a report is compared with
	maxSpareRounds = 3   // so that a destination that is down is not tried once for each of a thousand reports
)

// Incident is an action that similar reports can share.
type Incident struct {
	Key       string
	Scope     string // only reports with the same scope are compared
	Signature string // of the first report
	At        time.Time
}

// StartIncident lets later reports share the action with the incident's key.
func (r *Recorder) StartIncident(ctx context.Context, i Incident) error {
	return r.exec(ctx, "UPDATE evalgate_actions SET scope = $2, signature = $3, incident_at = $4 WHERE key = $1", i.Key, i.Scope, i.Signature, i.At.UnixMilli())
}

// Incidents returns the key and signature of the latest incidents that began within the window around a
// report. It leaves out those of a less urgent priority, whose page would understate the report.
func (r *Recorder) Incidents(ctx context.Context, report Incident, window time.Duration, priority int) ([]Incident, error) {
	statement, err := r.prepare(ctx, `SELECT key, signature FROM evalgate_actions
		WHERE scope = $1 AND scope <> '' AND incident_at > $2 AND incident_at < $3 AND priority <= $4 ORDER BY incident_at DESC LIMIT $5`)
	if err != nil {
		return nil, err
	}
	scan := func(row scanner) (i Incident, err error) {
		err = row.Scan(&i.Key, &i.Signature)
		return i, err
	}
	return collect(scan)(statement.QueryContext(ctx, report.Scope, report.At.Add(-window).UnixMilli(), report.At.Add(window).UnixMilli(), priority, maxIncidents))
}

// Join returns the key, item and status of an incident's action. If that is still pending, the
// joining report gives it a spare round of attempts, which Finish uses if it fails.
func (r *Recorder) Join(ctx context.Context, key string) (first Intent, err error) {
	// The update also locks the row, so a worker's Finish comes wholly before or after it.
	_, err = r.find(ctx, `UPDATE evalgate_actions SET spare_rounds = spare_rounds + CASE WHEN status = 'pending' AND spare_rounds < $2 THEN 1 ELSE 0 END
		WHERE key = $1 RETURNING key, item_id, status`, []any{key, maxSpareRounds}, &first.Key, &first.ItemID, &first.Status)
	return first, err
}
