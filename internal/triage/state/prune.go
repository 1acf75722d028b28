package state

import (
	"context"
	"database/sql"
	"time"
)

// Prune deletes the audit records from before a time, and the text of the actions that were finished by then.
// Their keys stay, so that an old item that is read again does not act again, unless forget is set.
// What still waits for a delivery, a retry or a human is never pruned.
func (s *Store) Prune(ctx context.Context, before time.Time, forget bool) (records, actions int64, err error) {
	const finished = " WHERE recorded_at < $1 AND status IN ('done', 'grouped')"
	steps := []string{"DELETE FROM evalgate_audit WHERE at < $1",
		"UPDATE evalgate_actions SET payload = '', detail = '', scope = '', signature = ''" + finished + " AND payload <> ''"}
	if forget {
		// Resolving an item must repeat nothing, so its actions stay, as do those that a remaining report is grouped with.
		const needed = "(recorded_at >= $1 OR fingerprint IN (SELECT fingerprint FROM evalgate_reviews WHERE resolved_at = 0))"
		steps = append(steps, "DELETE FROM evalgate_reviews WHERE resolved_at <> 0 AND resolved_at < $1",
			"DELETE FROM evalgate_actions"+finished+" AND NOT "+needed+" AND key NOT IN (SELECT grouped_with FROM evalgate_actions WHERE "+needed+")")
	}
	counts := make([]int64, len(steps))
	err = s.exclusive(ctx, recordLock, func(tx *sql.Tx) error {
		for i, step := range steps {
			result, err := tx.ExecContext(ctx, step, before.UnixMilli())
			if err == nil {
				counts[i], err = result.RowsAffected()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && !s.Shared() { // otherwise the text stays in the file's free pages
		_, err = s.db.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return counts[0], counts[len(counts)-1], s.fault(err)
}
