package act

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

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

// append writes the line in one call, so that processes can share the file.
func (o *outbox) append(line []byte) error {
	if err := os.MkdirAll(filepath.Dir(o.Path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(o.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(line)
	return cmp.Or(err, f.Sync(), f.Close())
}
