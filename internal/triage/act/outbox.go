package act

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/web"
)

// outbox appends each message to a file, as a line of JSON.
type outbox struct {
	Path string `yaml:"path"`
}

func (o *outbox) validate() error   { return nil }
func (o *outbox) secrets() []secret { return nil }

func (o *outbox) send(_ context.Context, _ web.Client, d Delivery) (string, error) {
	line, err := json.Marshal(d.Message)
	if err == nil {
		err = o.append(append(line, '\n'))
	}
	if err != nil {
		return "", permanent{diag.File(o.Path, err)}
	}
	return o.Path, nil
}

// append adds a whole line or nothing, under a lock, so that processes can share the file.
func (o *outbox) append(line []byte) (err error) {
	if err := os.MkdirAll(filepath.Dir(o.Path), 0o700); err != nil {
		return err
	}
	f, err := lockedfile.OpenFile(o.Path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, f.Close()) }()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if last := []byte{0}; size > 0 {
		if _, err := f.ReadAt(last, size-1); err != nil {
			return err
		} else if last[0] != '\n' { // a crash left half a line
			line = append([]byte{'\n'}, line...)
		}
	}
	if _, err := f.Write(line); err != nil {
		return errors.Join(err, f.Truncate(size))
	}
	return f.Sync()
}
