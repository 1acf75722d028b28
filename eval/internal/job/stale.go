package job

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// checkStale finds a change to an agent's inputs that came with no new transcript.
// The base's inputs count too, so that a file cannot be edited and unlisted at once.
func (r *references) checkStale(ctx context.Context, head *suite.Suite, ref *reference, s *result.Suite) error {
	if len(head.Transcripts) == 0 {
		return nil
	}
	if _, err := head.Inputs.EveryFile(head.Dir); err != nil || ref.was == nil || !r.holds(ref.was, ref.was.Transcripts) {
		return err // transcripts that are not committed are made afresh
	}
	changed, err := r.changedInputs(ctx, head, slices.Concat(head.Inputs, ref.was.Inputs))
	if err != nil || len(changed) == 0 {
		return err
	}
	fresh, total, err := freshTranscripts(ref.was.Suite, head.Suite)
	switch {
	case err != nil:
	case fresh == 0:
		ref.findings = append(ref.findings, gate.Stale(head, changed))
	case fresh < total:
		s.Notef("The agent's `inputs` changed, and %d of %s did not. Those may be stale.", total-fresh, text.Count(total, "transcript file"))
	}
	return err
}

// changedInputs leaves out the suite's own files, which a folder of inputs may hold.
func (r *references) changedInputs(ctx context.Context, head *suite.Suite, inputs config.Paths) ([]gate.ChangedFile, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	patterns := func(paths config.Paths) (all []string) {
		for _, p := range paths {
			all = append(all, p.Value)
		}
		return all
	}
	changed, err := r.tree.Changed(ctx, head.Dir, patterns(inputs))
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	own, err := r.tree.Changed(ctx, head.Dir, append(patterns(slices.Concat(head.Transcripts, head.Scenarios)), filepath.Base(head.Place.File)))
	var files []gate.ChangedFile
	for _, path := range changed {
		if !slices.Contains(own, path) {
			digest, _ := contentDigest(path) // none if it was deleted, or is a submodule
			files = append(files, gate.ChangedFile{Name: r.tree.Name(path), Digest: digest})
		}
	}
	return files, err
}

// freshTranscripts counts the files with a record that the base lacks, so that no new name, layout or order passes for a recording.
func freshTranscripts(base, head *config.Suite) (fresh, total int, _ error) {
	var errs diag.List
	known := map[string]bool{}
	old, err := base.Transcripts.Files(base.Dir)
	errs.Add(err)
	for _, file := range old {
		digests, err := recordDigests(file)
		for _, digest := range digests {
			known[digest] = true
		}
		errs.Add(err)
	}
	files, err := head.Transcripts.Files(head.Dir)
	errs.Add(err)
	for _, file := range files {
		digests, err := recordDigests(file)
		if errs.Add(err); slices.ContainsFunc(digests, func(digest string) bool { return !known[digest] }) {
			fresh++
		}
	}
	return fresh, len(files), errs.Err()
}

// recordDigests has one for each line or list item of a JSON file, and one for the whole of any other file.
func recordDigests(path string) (digests []string, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, diag.File(path, err)
	}
	defer f.Close()
	in := bufio.NewReader(f)
	start, _ := in.Peek(64) // reading on meets the same error
	decoder := json.NewDecoder(in)
	decoder.UseNumber()
	if bytes.HasPrefix(bytes.TrimSpace(start), []byte("[")) {
		_, _ = decoder.Token()
	}
	for err == nil && decoder.More() {
		var record any
		err = decoder.Decode(&record)
		sorted, _ := json.Marshal(record) // it came from JSON
		digests = append(digests, sample.Digest(string(sorted)))
	}
	_, _ = decoder.Token() // the end of the list
	if _, next := decoder.Token(); err == nil && errors.Is(next, io.EOF) {
		return digests, nil
	}
	digest, err := contentDigest(path)
	return []string{digest}, err
}

// contentDigest ignores white space.
func contentDigest(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", diag.File(path, err)
	}
	defer f.Close()
	hash, chunk := sha256.New(), make([]byte, 64<<10)
	for {
		n, err := f.Read(chunk)
		hash.Write(slices.DeleteFunc(chunk[:n], func(b byte) bool { return b <= ' ' }))
		if errors.Is(err, io.EOF) {
			return fmt.Sprintf("%x", hash.Sum(nil)), nil
		} else if err != nil {
			return "", diag.File(path, err)
		}
	}
}
