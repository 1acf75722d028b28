package subject

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/internal/cache"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
)

// openCache opens the file of the subject as it is now. Its name is a hash of all
// that decides an answer but the case, so a changed subject finds an empty one.
func (s caseFiles) openCache(identity string) (*cache.File[Answer], error) {
	dir := s.CacheDir()
	if dir == "" {
		return nil, nil
	}
	files, err := s.Inputs.Files(s.Dir)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	fmt.Fprint(hash, identity)
	for _, arg := range s.Subject.Command {
		fmt.Fprintf(hash, "%q\n", arg)
		// A script left out of inputs would otherwise pass on its old answers.
		if info, err := os.Stat(config.Resolve(s.Dir, arg)); err == nil && info.Mode().IsRegular() && !filepath.IsAbs(arg) {
			files = append(files, config.Resolve(s.Dir, arg))
		}
	}
	for _, path := range files {
		if filepath.Dir(path) == filepath.Clean(dir) && strings.HasPrefix(filepath.Base(path), "answers-") {
			continue // a cache is no input of itself
		}
		name, err := filepath.Rel(s.Dir, path)
		if err != nil {
			name = path
		}
		fmt.Fprintf(hash, "%q\n", filepath.ToSlash(name))
		if err := HashFile(hash, path); err != nil {
			return nil, err
		}
	}
	return cache.Open[Answer](filepath.Join(dir, fmt.Sprintf("answers-%.10x.jsonl", hash.Sum(nil))))
}

func answerKey(q Question) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%d:%s%d:%s%s", len(q.ID), q.ID, len(q.Requester), q.Requester, q.Text)))
}

// HashFile adds a file's content, and where it ends, to a hash.
func HashFile(hash io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return diag.File(path, err)
	}
	defer f.Close()
	size, err := io.Copy(hash, f)
	if err != nil {
		return diag.File(path, err)
	}
	fmt.Fprintf(hash, "\x00%d\x00", size)
	return nil
}
