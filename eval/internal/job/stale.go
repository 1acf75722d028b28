package job

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/gate"
	"github.com/evalgate/evalgate/eval/internal/result"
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

// freshTranscripts counts the files whose content the base lacks, so that neither a new name nor a new layout passes for a recording.
func freshTranscripts(base, head *config.Suite) (fresh, total int, _ error) {
	var errs diag.List
	digests := func(s *config.Suite) (all []string) {
		files, err := s.Transcripts.Files(s.Dir)
		errs.Add(err)
		for _, file := range files {
			digest, err := contentDigest(file)
			all = append(all, digest)
			errs.Add(err)
		}
		slices.Sort(all)
		return all
	}
	old, all := digests(base), digests(head)
	for _, digest := range all {
		if _, known := slices.BinarySearch(old, digest); !known {
			fresh++
		}
	}
	return fresh, len(all), errs.Err()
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
