package weights

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
)

// A model file is the magic line, the format's number, sections that each start
// with their length, and a SHA-256 of all that. Numbers are little-endian.
const (
	magic  = "evalgate model\n"
	format = 2 // adds the lexicon's roles, the calibration's optional fields and the embeddings

	firstSection = len(magic) + 4
)

// MaxFileSize is the size of the largest model file, in bytes.
const MaxFileSize = 1 << 30

var errDamaged = errors.New("this model is damaged, perhaps by an incomplete copy or by converted line endings; " +
	"add `*.model binary` to .gitattributes, then restore the file or run `evalgate train` again")

// fileHeader is the first section, as JSON.
type fileHeader struct {
	*Header
	Roles *[]Role `json:"roles"`
}

// Encode returns the model file.
func (w *Weights) Encode() ([]byte, error) {
	header, err := json.Marshal(fileHeader{&w.Header, &w.Lexicon.roles})
	if err != nil {
		return nil, err
	}
	out := le.AppendUint32([]byte(magic), format)
	words := []any{header, w.Rows.slots, w.Rows.data, w.Lexicon.keys, w.Lexicon.members, w.Trained}
	for _, section := range append(words, w.Embeddings.sections()...) {
		out = le.AppendUint32(out, uint32(binary.Size(section)))
		if out, err = binary.Append(out, le, section); err != nil {
			return nil, err
		}
	}
	if len(out)+sha256.Size > MaxFileSize {
		return nil, fmt.Errorf("the model is over the limit of %d MB; train on fewer cases or labels", MaxFileSize>>20)
	}
	sum := sha256.Sum256(out)
	return append(out, sum[:]...), nil
}

// Digest is a short name for a model file that Encode wrote or Decode accepted.
func Digest(file []byte) string { return hex.EncodeToString(file[len(file)-sha256.Size:][:6]) }

// Decode checks and reads a model file. The weights go on using its bytes.
func Decode(file []byte) (*Weights, error) {
	if err := checkEnvelope(file); err != nil {
		return nil, err
	}
	w, err := DecodeTrusted(file)
	if err == nil && !w.consistent() {
		return nil, errDamaged
	}
	return w, err
}

// DecodeTrusted is Decode for a file that is known to be valid. It skips the checks, and so never reads the rows.
func DecodeTrusted(file []byte) (*Weights, error) {
	in := &sections{rest: file[firstSection : len(file)-sha256.Size]}
	w := &Weights{Lexicon: &Lexicon{}}
	header := in.next()
	w.Rows = Rows{slots: in.next(), data: in.next()}
	w.Lexicon.keys = numbers(in.next(), 8, le.Uint64)
	w.Lexicon.members = numbers(in.next(), 4, le.Uint32)
	w.Trained = numbers(in.next(), 8, le.Uint64)
	if in.short || json.Unmarshal(header, &fileHeader{&w.Header, &w.Lexicon.roles}) != nil || len(w.Lexicon.members) != len(w.Lexicon.keys) {
		return nil, errDamaged
	}
	if w.Embeddings != nil && !w.Embeddings.decode(in, len(w.Labels), len(w.Bias)) {
		return nil, errDamaged
	}
	w.Lexicon.buildIndex()
	return w, nil
}

// IsModel reports whether a file starts as a model does, even a damaged one, or stands in for one in Git LFS.
func IsModel(file []byte) bool {
	return bytes.HasPrefix(file, []byte(magic[:len(magic)-1])) || isPointer(file)
}

func isPointer(file []byte) bool { return bytes.HasPrefix(file, []byte("version https://git-lfs")) }

// checkEnvelope checks all that surrounds the sections.
func checkEnvelope(file []byte) error {
	end := len(file) - sha256.Size
	switch {
	case isPointer(file):
		return errors.New("this is a Git LFS pointer, not the model; run `git lfs pull`, or check out with `lfs: true`")
	case !IsModel(file):
		return errors.New("this is not an evalgate model; make one with `evalgate train CASES --out FILE`")
	case end < firstSection || !bytes.HasPrefix(file, []byte(magic)):
		return errDamaged
	}
	if n := le.Uint32(file[len(magic):]); n > format {
		return fmt.Errorf("this model has format %d, and this evalgate reads up to %d; upgrade evalgate, or train the model again", n, format)
	}
	if sha256.Sum256(file[:end]) != [sha256.Size]byte(file[end:]) {
		return errDamaged
	}
	return nil
}

// consistent reports whether scoring will stay within every slice.
func (w *Weights) consistent() bool {
	columns := len(w.Labels) + len(w.Urgencies)
	return len(w.Labels) > 0 && len(w.Bias) == columns && len(w.UrgencyBias) == len(w.Labels)*len(w.Urgencies) &&
		w.Calibration.consistent(len(w.Labels)) && w.Rows.consistent(columns)
}

type sections struct {
	rest  []byte
	short bool
}

func (s *sections) next() []byte {
	if len(s.rest) < 4 || uint64(le.Uint32(s.rest)) > uint64(len(s.rest)-4) {
		s.short = true
		return nil
	}
	section := s.rest[4:][:le.Uint32(s.rest)]
	s.rest = s.rest[4+len(section):]
	return section
}

func numbers[T any](section []byte, size int, read func([]byte) T) []T {
	values := make([]T, len(section)/size)
	for i := range values {
		values[i] = read(section[i*size:])
	}
	return values
}
