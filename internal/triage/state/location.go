package state

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Location is a folder or a postgres:// URL. Empty means the default folder.
type Location string

const defaultFolder = ".evalgate"

// isURL reports whether the location is a database server rather than a folder.
func (l Location) isURL() bool {
	return strings.Contains(string(l), "://") || strings.Contains(string(l), "password=")
}

// Folder is where files such as the outbox go, even if the state is on a server.
func (l Location) Folder() string {
	if l == "" || l.isURL() {
		return defaultFolder
	}
	return string(l)
}

// MustExist keeps a mistyped folder from passing for a state in which nothing has happened.
func (l Location) MustExist() error {
	if _, err := os.Stat(filepath.Join(l.Folder(), "state.db")); err != nil && !l.isURL() {
		return fmt.Errorf("%s: no triage state was found; pass the `--state` that `evalgate triage` was run with", l.Folder())
	}
	return nil
}

// OpenExisting is Open for commands that must not create a state.
func OpenExisting(ctx context.Context, l Location) (*Store, error) {
	if err := l.MustExist(); err != nil {
		return nil, err
	}
	return Open(ctx, l)
}
