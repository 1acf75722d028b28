package job

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/git"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const maxShards = 1024

// runShard evaluates every Nth case and run, and leaves the judging to merge.
func (j *job) runShard(ctx context.Context) error {
	first, second, _ := strings.Cut(j.Shard, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 1 || index > count || count > maxShards {
		return fmt.Errorf("`--shard` %q is not I/N; write it as 1/4, with I from 1 to N and N at most %d", j.Shard, maxShards)
	}
	r := j.result
	r.Shard = &result.Shard{Index: index, Count: count, Tree: commandsTree(ctx, j.config)}
	r.Verdict, r.Headline = result.Partial, fmt.Sprintf("shard %d of %d; `evalgate merge` joins the shards and decides", index, count)
	for _, cfg := range j.config.Suites {
		s, err := j.evaluate(ctx, suite.Open(cfg), suite.Options{Env: subject.Env{Shard: subject.Shard{Index: index, Count: count}, Compared: true}})
		if j.errs.Add(err); err == nil {
			s.Verdict, s.Headline = result.Partial, fmt.Sprintf("%s of its %s in this shard", text.Grouped(s.Cases), s.Kind)
			r.Suites = append(r.Suites, s)
		}
	}
	var err error
	if r.Shard.Config, err = configDigest(j.config); err == nil {
		r.Shard.Inputs, _, err = inputsDigest(j.config)
	}
	if err == nil {
		r.Shard.Scripts, err = scriptDigests(j.config)
	}
	return err
}

// commandsTree is "" outside a git repository, and for a config without a command.
func commandsTree(ctx context.Context, c *config.Config) (tree string) {
	if slices.ContainsFunc(c.Suites, func(s *config.Suite) bool { return len(s.Subject.Command)+len(s.Replay) > 0 }) {
		tree, _ = git.Repo{Dir: filepath.Dir(c.Path())}.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{tree}")
	}
	return tree
}

func configDigest(c *config.Config) (string, error) {
	written, err := text.ReadFile(c.Path(), yamlfile.MaxSize)
	return sample.Digest(console.Version(), string(written)), err
}

// inputsDigest stands for the content of the files that the suites name. whole
// is false if some are not here, as when only the shards' jobs generate them.
func inputsDigest(c *config.Config) (digest string, whole bool, err error) {
	hash, whole := sha256.New(), true
	for _, cfg := range c.Suites {
		s := suite.Open(cfg)
		files, missing := s.CaseFiles.Files(s.Dir)
		more, alsoMissing := s.Files.EveryFile(s.Dir)
		for _, path := range slices.Concat(files, more) {
			if strings.Contains(filepath.ToSlash(path), "__pycache__/") { // each job writes its own
				continue
			}
			err = errors.Join(err, subject.HashFile(hash, path))
		}
		terms, broken := s.Terms()
		for _, term := range terms {
			fmt.Fprintf(hash, "%q %q", term.Name, term.Value)
		}
		whole = whole && missing == nil && alsoMissing == nil && broken == nil
	}
	return hex.EncodeToString(hash.Sum(nil)[:12]), whole, err
}

// scriptDigests stands for the files that the commands name, as far as they are here.
func scriptDigests(c *config.Config) (map[string]string, error) {
	digests := map[string]string{}
	var errs diag.List
	for _, s := range c.Suites {
		for _, script := range s.Scripts() {
			digest, err := subject.FilesDigest(config.Resolve(s.Dir, script))
			digests[script] = digest
			errs.Add(err)
		}
	}
	return digests, errs.Err()
}
