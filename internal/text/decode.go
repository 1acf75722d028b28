// Package text decodes text files, and parses and formats strings and numbers.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evalgate/evalgate/internal/diag"
)

// NewReader decodes UTF-8, or UTF-16 with a byte-order mark. Other bytes end
// the stream with an error, which ReadError explains.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(validator{encoding.UTF8Validator}))
}

// ErrBinary is the error for a file that is not text.
var ErrBinary = errors.New("the file is binary, not text, or is UTF-16 without a byte-order mark; export it as text in UTF-8")

// IsBinary reports whether the start of a file is not text in any 8-bit encoding.
func IsBinary(start []byte) bool {
	return bytes.HasPrefix(start, []byte("%PDF-")) || !utf8.Valid(start) && bytes.ContainsAny(start, "\x00\x01\x02\x03")
}

// validator tells a binary file from text in an older encoding.
type validator struct{ transform.Transformer }

func (v validator) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) { // many times faster than the transformer
		return copy(dst, src), len(src), nil
	}
	if nDst, nSrc, err = v.Transformer.Transform(dst, src, atEOF); errors.Is(err, encoding.ErrInvalidUTF8) && IsBinary(src) {
		err = ErrBinary
	}
	return nDst, nSrc, err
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
