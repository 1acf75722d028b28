package subject

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/evalgate/evalgate/internal/cache"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
)

var cacheFile = regexp.MustCompile(`^(answers|verdicts|vectors)-`)

// openCache opens the file of the subject as it is now. Its name is a hash of all
// that decides an answer but the case, so a changed subject finds an empty one.
func (s caseFiles) openCache(identity string) (*cache.File[Answer], error) {
	dir := s.CacheDir()
	if dir == "" {
		return nil, nil
	}
	files, err := s.Inputs.EveryFile(s.Dir)
	if err != nil {
		return nil, err
	}
	name, verbatim := sha256.New(), sha256.New()
	hash := io.MultiWriter(name, verbatim)
	fmt.Fprint(hash, identity)
	for _, arg := range s.Subject.Command {
		fmt.Fprintf(hash, "%q\n", arg)
	}
	// A script left out of inputs would otherwise pass on its old answers.
	for _, script := range slices.DeleteFunc(s.Scripts(), filepath.IsAbs) {
		files = append(files, config.Resolve(s.Dir, script))
	}
	for _, path := range files {
		if filepath.Dir(path) == filepath.Clean(dir) && cacheFile.MatchString(filepath.Base(path)) {
			continue // a cache is no input of itself
		}
		relative, err := filepath.Rel(s.Dir, path)
		if err != nil {
			relative = path
		}
		fmt.Fprintf(hash, "%q\n", filepath.ToSlash(relative))
		if err := hashFile(name, verbatim, path); err != nil {
			return nil, err
		}
	}
	// Earlier versions hashed CRLF line ends as they were. A file under that name stays in use.
	path := filepath.Join(dir, fmt.Sprintf("answers-%.10x.jsonl", verbatim.Sum(nil)))
	if _, err := os.Stat(path); err != nil {
		path = filepath.Join(dir, fmt.Sprintf("answers-%.10x.jsonl", name.Sum(nil)))
	}
	return cache.Open[Answer](path)
}

func answerKey(q Question) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%d:%s%d:%s%s", len(q.ID), q.ID, len(q.Requester), q.Requester, q.Text)))
}

// HashFile adds a file's content, and where it ends, to a hash. In a text file
// CRLF counts as LF, since git converts line ends on Windows.
func HashFile(hash io.Writer, path string) error { return hashFile(hash, io.Discard, path) }

// hashFile also adds the bytes as they are to verbatim.
func hashFile(hash, verbatim io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return diag.File(path, err)
	}
	defer f.Close()
	in := bufio.NewReaderSize(f, 64<<10)
	start, _ := in.Peek(in.Size()) // reading on meets the same error
	binary := bytes.IndexByte(start, 0) >= 0
	var size, dropped int
	for err == nil {
		var chunk []byte
		if chunk, err = in.Peek(in.Size()); err == nil {
			chunk = bytes.TrimSuffix(chunk, []byte("\r")) // its LF may come next
		}
		converted := chunk
		if !binary && bytes.IndexByte(chunk, '\r') >= 0 {
			converted = bytes.ReplaceAll(chunk, []byte("\r\n"), []byte("\n"))
		}
		_, _ = hash.Write(converted) // a hash takes every write
		_, _ = verbatim.Write(chunk)
		size, dropped = size+len(chunk), dropped+len(chunk)-len(converted)
		_, _ = in.Discard(len(chunk))
	}
	if !errors.Is(err, io.EOF) {
		return diag.File(path, err)
	}
	fmt.Fprintf(hash, "\x00%d\x00", size-dropped)
	fmt.Fprintf(verbatim, "\x00%d\x00", size)
	return nil
}

// FilesDigest stands for the content of files, in order.
func FilesDigest(paths ...string) (string, error) {
	hash := sha256.New()
	for _, path := range paths {
		if err := HashFile(hash, path); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil)), nil
}
