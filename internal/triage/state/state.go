// Package state stores triage's actions, their outcomes, the review queue and the audit log, in SQLite or PostgreSQL.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/sethvargo/go-retry"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/evalgate/evalgate/internal/diag"
)

// Store is an open state. Any number of goroutines and processes may share one.
type Store struct {
	db    *sql.DB
	name  string                 // for errors; never with a password
	now   string                 // SQL for the database's time in milliseconds: one clock for all workers
	queue *river.Client[*sql.Tx] // nil with SQLite
}

// Open opens a folder or a postgres:// URL, and brings its schema up to date.
func Open(ctx context.Context, location Location) (s *Store, err error) {
	if location.isURL() {
		s, err = openPostgres(string(location))
	} else {
		s, err = openSQLite(location.Folder())
	}
	if err != nil {
		return nil, err
	}
	// SQLite does not wait for its turn when two processes create the file at once.
	err = retry.Do(ctx, retry.WithMaxDuration(30*time.Second, retry.NewConstant(50*time.Millisecond)), func(ctx context.Context) error {
		err := s.migrate(ctx)
		if busy, ok := errors.AsType[*sqlite.Error](err); ok && busy.Code()&0xff == codes.SQLITE_BUSY {
			return retry.RetryableError(err)
		}
		return err
	})
	if err == nil && location.isURL() {
		err = s.openQueue(ctx)
	}
	if err != nil {
		s.db.Close()
		return nil, s.fault(err)
	}
	return s, nil
}

func openSQLite(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, diag.File(dir, err)
	}
	path := filepath.Join(dir, "state.db")
	// An intent must be on disk before its action is taken, hence synchronous(full).
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(path))+
		"?_txlock=immediate&_pragma=busy_timeout(120000)&_pragma=journal_mode(wal)&_pragma=synchronous(full)")
	if err != nil {
		return nil, diag.File(path, err)
	}
	db.SetMaxOpenConns(1)
	return &Store{db: db, name: path, now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)"}, nil
}

func openPostgres(location string) (*Store, error) {
	config, err := pgx.ParseConfig(location)
	// The parser's error would repeat the URL.
	if err != nil || !strings.HasPrefix(location, "postgres://") && !strings.HasPrefix(location, "postgresql://") {
		return nil, errors.New("`--state` must be a folder or a URL such as postgres://user@host:5432/database")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(10)
	db.SetMaxIdleConns(10)
	return &Store{db: db, name: fmt.Sprintf("postgres://%s/%s", config.Host, config.Database), now: "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"}, nil
}

// Shared reports whether the store has a queue that workers on other machines can take from.
func (s *Store) Shared() bool { return Location(s.name).isURL() }

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) fault(err error) error {
	if err == nil {
		return nil
	}
	return diag.Place{File: s.name}.Errorf("%w", err)
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // fails only after the commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// scanner is a row of a result.
type scanner interface{ Scan(...any) error }

// collect returns a function that reads all the rows of a query's result.
func collect[T any](scan func(scanner) (T, error)) func(*sql.Rows, error) ([]T, error) {
	return func(rows *sql.Rows, err error) (all []T, _ error) {
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		for rows.Next() {
			one, err := scan(rows)
			if err != nil {
				return nil, err
			}
			all = append(all, one)
		}
		return all, rows.Err()
	}
}

// The advisory locks of PostgreSQL. In SQLite every transaction runs alone.
const (
	schemaLock = 0x6576616c_0001 + iota
	recordLock
)

// exclusive runs a transaction that no other with the same lock overlaps.
func (s *Store) exclusive(ctx context.Context, lock int64, work func(*sql.Tx) error) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if s.Shared() {
			if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", lock); err != nil {
				return err
			}
		}
		return work(tx)
	})
}
