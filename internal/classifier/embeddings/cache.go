package embeddings

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/diag"
)

// A cache file is the magic line, the number of dimensions in 32 bits, and records of one
// size: a hash of the text, its vector, and a CRC-32 of both. The first record is the probe.
// Records are only appended, so processes can share a file, and a damaged one costs only itself.
const (
	magic      = "evalgate vectors 1\n"
	headerSize = len(magic) + 4
	keySize    = 12
)

var le = binary.LittleEndian

type key [keySize]byte

func keyOf(input string) key {
	sum := sha256.Sum256([]byte(input))
	return key(sum[:])
}

// cache holds one model's vectors. With no path it holds none.
type cache struct {
	path    string
	exists  bool
	probe   vector.Vector
	vectors map[key]vector.Vector
}

// openCache finds the file of the model with that name and probe. Each model that has had the
// name keeps a file of its own. A nil probe takes the only file, and none if there are several.
func openCache(dir, model string, probe vector.Vector) (*cache, error) {
	fresh := &cache{probe: probe, vectors: map[key]vector.Vector{}}
	if dir == "" {
		return fresh, nil
	}
	prefix := fmt.Sprintf("vectors-%.6x-", sha256.Sum256([]byte(model)))
	entries, _ := os.ReadDir(dir) // a folder that cannot be used is reported when it is written to
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), prefix) })
	for _, e := range entries {
		c, err := readCache(filepath.Join(dir, e.Name()))
		if err != nil || c != nil && (probe == nil && len(entries) == 1 || vector.Cosine(probe, c.probe) >= sameModel) {
			return c, err
		}
	}
	fresh.path = filepath.Join(dir, fmt.Sprintf("%s%.4x.bin", prefix, sha256.Sum256(probe.Append(nil))))
	return fresh, nil
}

// readCache returns nil for a file whose start is damaged, or of another format.
func readCache(path string) (*cache, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.File(path, err)
	}
	if len(file) < headerSize || !bytes.HasPrefix(file, []byte(magic)) {
		return nil, nil
	}
	c := &cache{path: path, exists: true, vectors: map[key]vector.Vector{}}
	size := recordSize(int(min(le.Uint32(file[len(magic):]), maxDimensions)))
	for record := range slices.Chunk(file[headerSize:], size) {
		if end := size - crc32.Size; len(record) == size && crc32.ChecksumIEEE(record[:end]) == le.Uint32(record[end:]) {
			c.vectors[key(record)] = vector.FromBytes(record[keySize:end])
		}
	}
	if c.probe = c.get(probeText); c.probe == nil {
		return nil, nil
	}
	return c, nil
}

func recordSize(dimensions int) int { return keySize + dimensions + crc32.Size }

func appendRecord(out []byte, input string, v vector.Vector) []byte {
	k, start := keyOf(input), len(out)
	out = v.Append(append(out, k[:]...))
	return le.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
}

func (c *cache) get(input string) vector.Vector { return c.vectors[keyOf(input)] }

func (c *cache) add(inputs []string, vectors []vector.Vector) error {
	if c.path == "" {
		return nil
	}
	if !c.exists {
		header := le.AppendUint32([]byte(magic), uint32(len(c.probe)))
		if err := atomicfile.WriteBytes(c.path, appendRecord(header, probeText, c.probe)); err != nil {
			return err
		}
		c.exists = true
	}
	f, err := os.OpenFile(c.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return diag.File(c.path, err)
	}
	var out []byte
	if info, err := f.Stat(); err == nil { // fill up a record that a full disk cut short
		size := int64(recordSize(len(c.probe)))
		out = make([]byte, (size-(info.Size()-int64(headerSize))%size)%size)
	}
	for i, input := range inputs {
		out, c.vectors[keyOf(input)] = appendRecord(out, input, vectors[i]), vectors[i]
	}
	_, err = f.Write(out)
	if err = cmp.Or(err, f.Close()); err != nil {
		return diag.File(c.path, err)
	}
	return nil
}
