package state

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// migrations[n] takes the schema from version n to n+1. Add to the list; never edit it.
// Times are Unix milliseconds.
var migrations = []string{`
CREATE TABLE evalgate_actions (
	key         TEXT PRIMARY KEY,
	fingerprint TEXT NOT NULL,
	action      TEXT NOT NULL,
	item_id     TEXT NOT NULL,
	destination TEXT NOT NULL,
	priority    INTEGER NOT NULL,
	payload     TEXT NOT NULL,
	happened_at BIGINT NOT NULL, -- the item's own time; 0 if it has none
	recorded_at BIGINT NOT NULL,
	status      TEXT NOT NULL DEFAULT 'pending',
	attempts    INTEGER NOT NULL DEFAULT 0,
	failures    INTEGER NOT NULL DEFAULT 0, -- since it was recorded or last retried
	due_at      BIGINT NOT NULL DEFAULT 0,  -- the end of a backoff, or of an attempt's lease
	detail      TEXT NOT NULL DEFAULT ''
);
CREATE INDEX evalgate_actions_copies ON evalgate_actions (fingerprint, action);
CREATE INDEX evalgate_actions_open ON evalgate_actions (status) WHERE status <> 'done';
CREATE TABLE evalgate_audit (
	seq         SERIAL_KEY,
	at          BIGINT NOT NULL,
	item_id     TEXT NOT NULL,
	fingerprint TEXT NOT NULL,
	record      TEXT NOT NULL
);`, `
ALTER TABLE evalgate_actions ADD COLUMN scope TEXT NOT NULL DEFAULT '';          -- set on an incident's first action
ALTER TABLE evalgate_actions ADD COLUMN signature TEXT NOT NULL DEFAULT '';      -- likewise
ALTER TABLE evalgate_actions ADD COLUMN incident_at BIGINT NOT NULL DEFAULT 0;   -- likewise
ALTER TABLE evalgate_actions ADD COLUMN spare_rounds INTEGER NOT NULL DEFAULT 0; -- of attempts, for the reports that are grouped with it
ALTER TABLE evalgate_actions ADD COLUMN grouped_with TEXT NOT NULL DEFAULT '';   -- the key of the incident's first action
CREATE INDEX evalgate_actions_incidents ON evalgate_actions (scope, incident_at) WHERE scope <> '';
CREATE TABLE evalgate_reviews (
	seq         SERIAL_KEY,
	fingerprint TEXT NOT NULL,
	happened_at BIGINT NOT NULL,
	recorded_at BIGINT NOT NULL,
	item        TEXT NOT NULL, -- JSON; emptied once resolved
	resolved_at BIGINT NOT NULL DEFAULT 0,
	label       TEXT NOT NULL DEFAULT '',
	urgency     TEXT NOT NULL DEFAULT ''
);
CREATE INDEX evalgate_reviews_copies ON evalgate_reviews (fingerprint);
CREATE INDEX evalgate_reviews_open ON evalgate_reviews (seq) WHERE resolved_at = 0;`}

func (s *Store) migrate(ctx context.Context) error {
	serial := "INTEGER PRIMARY KEY"
	if s.Shared() {
		serial = "BIGSERIAL PRIMARY KEY"
	}
	return s.exclusive(ctx, schemaLock, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS evalgate_schema (version INTEGER PRIMARY KEY)"); err != nil {
			return err
		}
		var version int
		if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(version), 0) FROM evalgate_schema").Scan(&version); err != nil {
			return err
		}
		if version > len(migrations) {
			return fmt.Errorf("this state has version %d, but this evalgate only reads up to %d; upgrade evalgate", version, len(migrations))
		}
		for ; version < len(migrations); version++ {
			step := strings.ReplaceAll(migrations[version], "SERIAL_KEY", serial)
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s INSERT INTO evalgate_schema VALUES (%d);", step, version+1)); err != nil {
				return fmt.Errorf("migrating to version %d: %w", version+1, err)
			}
		}
		return nil
	})
}
