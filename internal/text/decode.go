// Package text turns what people save and type into strings and numbers.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evalgate/evalgate/internal/diag"
)

// NewReader decodes UTF-8, or UTF-16 with a byte-order mark. Other bytes end
// the stream with an error, which ReadError explains.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(encoding.UTF8Validator))
}

// ReadError places an error that came from a NewReader.
func ReadError(at diag.Place, err error) error {
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return at.Errorf("the text is not UTF-8 (an older encoding, such as Windows-1252?); save the file as UTF-8")
	}
	return at.Errorf("%w", err)
}

// ReadFile returns a whole file as UTF-8 with LF line ends. It refuses more than limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, diag.File(path, err)
	}
	defer f.Close()
	return ReadAll(path, f, limit)
}

// ReadAll is ReadFile for an open stream; name is for errors.
func ReadAll(name string, r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(NewReader(r), int64(limit)+1))
	if err != nil {
		return nil, ReadError(diag.Place{File: name, Line: 1 + bytes.Count(data, []byte("\n"))}, err)
	}
	if len(data) > limit {
		return nil, diag.Place{File: name}.Errorf("the file is over the limit of %d MiB; split it", limit>>20)
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), nil
}
