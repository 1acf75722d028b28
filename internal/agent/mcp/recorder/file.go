// Package recorder writes the messages of MCP sessions to a file that the gate can read.
package recorder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

const version = 1

// Direction names the sender of a message.
type Direction string

// The senders.
const (
	Client Direction = "client"
	Server Direction = "server"
)

// Source says whose messages a line belongs to.
type Source struct {
	Run    string `json:"run"`
	Task   string `json:"task,omitempty"`
	Server string `json:"server"`
}

type line struct {
	Version int `json:"evalgate_recording"`
	Source
	Time      string          `json:"time"`
	Direction Direction       `json:"direction"`
	Message   json.RawMessage `json:"message"`
}

// File is a recording open for appending. Each line is one write, so several
// programs may share the file, and a kill loses no line already recorded.
type File struct {
	mu   sync.Mutex
	file *os.File
	err  error
}

// Open creates path, and its folder, or appends to it.
func Open(path string) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, diag.File(filepath.Dir(path), err)
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, diag.File(path, err)
	}
	// A line that a kill cut short must not swallow the next one.
	if info, err := f.Stat(); err == nil && info.Size() > 0 {
		last := []byte{'\n'}
		if _, _ = f.ReadAt(last, info.Size()-1); last[0] != '\n' {
			_, _ = f.WriteString("\n")
		}
	}
	return &File{file: f}, nil
}

// Write records a message, which is valid JSON, with its secrets masked. A
// failure must not break the session, so it is kept for Close.
func (f *File) Write(source Source, at time.Time, from Direction, message []byte) {
	source.Task = mask.Text(source.Task)
	message = mask.JSON(bytes.ToValidUTF8(message, []byte("\uFFFD")))
	encoded, err := text.JSON(line{version, source, at.UTC().Format(time.RFC3339Nano), from, message})

	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		_, err = f.file.WriteString(encoded + "\n")
	}
	f.err = cmp.Or(f.err, err)
}

// Close reports the first message that could not be recorded.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := cmp.Or(f.err, f.file.Close()); err != nil {
		return diag.Place{File: f.file.Name()}.Errorf("the recording is incomplete: %w", err)
	}
	return nil
}
