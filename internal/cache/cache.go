// Package cache keeps costly results, such as a model's answers, in files that can be committed.
package cache

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	format  = 1
	maxSize = 1 << 30
)

// Entry is a struct that encodes as a JSON object with at least one key.
type Entry interface {
	// Valid tells an entry from what a bad edit left of one.
	Valid() bool
}

// File holds entries by key, a JSON line each. Lines are only appended, so an
// interrupted run keeps what it paid for and shards can share a file. A nil File holds and stores nothing.
type File[T Entry] struct {
	Path    string
	Damaged int // lines that could not be read

	entries map[string]T
	file    *os.File
	midLine bool
}

type header struct {
	Format int    `json:"format"`
	Key    string `json:"key"`
}

// Open reads a file, which need not exist.
func Open[T Entry](path string) (*File[T], error) {
	c := &File[T]{Path: path, entries: map[string]T{}}
	content, err := text.ReadFile(path, maxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	number := 0
	for raw := range bytes.Lines(content) {
		number, c.midLine = number+1, raw[len(raw)-1] != '\n'
		var h header
		var entry T
		switch err := errors.Join(json.Unmarshal(raw, &h), json.Unmarshal(raw, &entry)); {
		case len(bytes.TrimSpace(raw)) == 0:
		case h.Format > format:
			return nil, diag.Place{File: path, Line: number}.Errorf("format %d needs a newer evalgate; this one reads format %d, so upgrade it", h.Format, format)
		case err != nil || h.Format < 1 || h.Key == "" || !entry.Valid():
			c.Damaged++
		default:
			if _, known := c.entries[h.Key]; !known {
				c.entries[h.Key] = entry
			}
		}
	}
	return c, nil
}

// Get finds an entry among those that the file had when it was opened.
func (c *File[T]) Get(key string) (entry T, found bool) {
	if c != nil {
		entry, found = c.entries[key]
	}
	return entry, found
}

// All yields the entries that the file had when it was opened, in any order.
func (c *File[T]) All(yield func(key string, entry T) bool) { maps.All(c.entries)(yield) }

// Put appends an entry. It is not safe for concurrent use.
func (c *File[T]) Put(key string, entry T) error {
	if c == nil {
		return nil
	}
	start, _ := json.Marshal(header{format, key}) // a number and a string always encode
	rest, err := json.Marshal(entry)
	if err == nil && c.file == nil {
		err = c.create()
	}
	if err == nil {
		_, err = fmt.Fprintf(c.file, "%s,%s\n", start[:len(start)-1], rest[1:])
	}
	if err != nil {
		return diag.File(c.Path, err)
	}
	return nil
}

func (c *File[T]) create() (err error) {
	if err = os.MkdirAll(filepath.Dir(c.Path), 0o755); err != nil {
		return err
	}
	if c.file, err = os.OpenFile(c.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err == nil && c.midLine {
		_, err = c.file.WriteString("\n")
	}
	return err
}

// Close ends the writing.
func (c *File[T]) Close() error {
	if c == nil || c.file == nil {
		return nil
	}
	return c.file.Close()
}
