// Package filetest writes the files that a test needs.
package filetest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Write creates a file, and its folder, and returns its path.
func Write(t testing.TB, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Temp writes a file in a temporary folder of its own, and returns its path.
func Temp(t testing.TB, name, content string) string {
	t.Helper()
	return Write(t, filepath.Join(t.TempDir(), name), content)
}
