// Package jinja renders a step's instructions, which are written in the part
// of Jinja that can neither read a file nor run without bound. Values are only ever
// data: nothing in them is rendered.
package jinja

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/loaders"
	"github.com/nikolalohinski/gonja/v2/parser"

	"github.com/evalgate/evalgate/internal/text"
)

const maxSource = 64 << 10

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	parsed *exec.Template
	reads  []Read
}

// Read is a use of a variable, or of one of its fields.
type Read struct {
	Name, Field string
	Line        int // of the template, from 1
}

// Error is an error in a template.
type Error struct {
	Line    int // of the template, from 1
	Message string
}

func (e *Error) Error() string { return e.Message }

func fault(line int, format string, args ...any) error {
	return &Error{max(line, 1), fmt.Sprintf(format, args...)}
}

// Parse parses source. Its error is an *Error.
func Parse(source string) (t *Template, err error) {
	if len(source) > maxSource {
		return nil, fault(1, "the template is over the limit of %d KiB; split the step", maxSource>>10)
	}
	defer func() {
		if recover() != nil {
			t, err = nil, fault(1, "not a valid Jinja template")
		}
	}()
	settings := config.New()
	settings.TrimBlocks, settings.LeftStripBlocks = true, true
	if err := screen(source, settings); err != nil {
		return nil, err
	}
	parsed, err := exec.NewTemplate("", settings, only(source), environment())
	if err != nil {
		if syntax, ok := errors.AsType[*parser.SyntaxError](err); ok {
			return nil, fault(syntax.Line, "not a valid Jinja template: %s", text.Excerpt(syntax.Message, 200))
		}
		return nil, fault(1, "not a valid Jinja template: %s", innermost(errors.Unwrap(err)))
	}
	reads, err := confine(parsed.Root())
	if err != nil {
		return nil, err
	}
	return &Template{parsed, reads}, nil
}

// Reads lists the uses of variables that the template does not set itself.
func (t *Template) Reads() []Read { return t.reads }

// Render fills in the template. The values are users' JSON.
func (t *Template) Render(values map[string]any) (s string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s, err = "", fmt.Errorf("%v", cause)
		}
	}()
	m := &meter{deadline: time.Now().Add(maxTime)}
	data := exec.EmptyContext()
	for name, value := range values {
		data.Set(name, value)
	}
	data.Set(meterName, m)
	if err := t.parsed.Execute(m, data); err != nil {
		return "", errors.New(innermost(err))
	}
	return strings.TrimSpace(m.out.String()), nil
}

// innermost drops the trail of nodes that gonja puts before a cause.
func innermost(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	message := err.Error()
	if at := strings.LastIndex(message, "}: "); at >= 0 {
		message = message[at+len("}: "):]
	}
	return text.Excerpt(message, 300)
}

// only is a loader that holds one template and reads no file.
type only string

func (o only) Read(string) (io.Reader, error)       { return strings.NewReader(string(o)), nil }
func (only) Resolve(string) (string, error)         { return "", errors.ErrUnsupported }
func (only) Inherit(string) (loaders.Loader, error) { return nil, errors.ErrUnsupported }
