// Package history gives each suite's metrics over a branch's commits, from git alone.
// It starts none of the user's programs, and writes nothing in the repository.
package history

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evalgate/evalgate/eval/internal/base"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/git"
	"github.com/evalgate/evalgate/internal/progress"
)

// Commit is one commit of the history.
type Commit struct {
	Hash   string    `json:"commit"`
	Date   time.Time `json:"date"`
	Title  string    `json:"title"`
	Error  string    `json:"error,omitempty"` // why it has no suites
	Suites []*Suite  `json:"suites"`
}

// Short is the hash as people read it.
func (c *Commit) Short() string { return c.Hash[:min(7, len(c.Hash))] }

// Suite is a suite at one commit.
type Suite struct {
	Name         string             `json:"name"`
	Source       string             `json:"source,omitempty"`
	NotEvaluated string             `json:"not_evaluated,omitempty"` // why it has no metrics
	Cases        int                `json:"cases"`
	MainMetric   string             `json:"main_metric,omitempty"`
	Metrics      map[string]float64 `json:"metrics"`

	// These compare it with the last earlier commit that has metrics for it.
	Change        map[string]float64 `json:"change,omitempty"` // on the cases that both have
	AcceptedDrops []string           `json:"accepted_drops,omitempty"`
	TestChanges   []string           `json:"test_changes,omitempty"`
}

// The values of Suite.Source.
const (
	evaluated    = "evaluated"
	fromBaseline = "baseline"
)

// Options says which history to read.
type Options struct {
	Config string
	Ref    string // the newest commit
	Last   int
	// Timeout, if set, ends the reading early. The newest commits are read first.
	Timeout  time.Duration
	Progress *progress.Bar
}

// Read returns the first-parent commits, oldest first.
func Read(ctx context.Context, o Options) ([]*Commit, error) {
	reading := ctx
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		reading, cancel = context.WithTimeout(ctx, o.Timeout)
		defer cancel()
	}
	commits, err := read(reading, o)
	if reading.Err() != nil {
		if err = ctx.Err(); err == nil && len(commits) == 0 {
			err = fmt.Errorf("no commit was read in %v; raise `--timeout`", o.Timeout)
		}
	}
	slices.Reverse(commits)
	return commits, err
}

func read(ctx context.Context, o Options) ([]*Commit, error) {
	commits, err := list(ctx, git.Repo{Dir: filepath.Dir(o.Config)}, o)
	if err != nil {
		return nil, err
	}
	tree, err := base.Checkout(ctx, o.Config, commits[0].Hash)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	w := walk{tree: tree, config: tree.Twin(o.Config), cache: filepath.Join(filepath.Dir(o.Config), config.DefaultCacheDir), later: map[string]*measured{}}
	if w.config == "" {
		return nil, diag.Place{File: o.Config}.Errorf("%s has no such file; commit it, or name the config with `--config`", o.Ref)
	}
	for i, c := range commits {
		if err := errors.Join(w.visit(ctx, c), ctx.Err()); err != nil {
			return commits[:i], err
		}
		o.Progress.Add(1)
	}
	return commits, nil
}

// list gives the commits, newest first.
func list(ctx context.Context, repo git.Repo, o Options) ([]*Commit, error) {
	if _, err := repo.Run(ctx, "rev-parse", "--git-dir"); err != nil {
		return nil, fmt.Errorf("cannot read the history of %s (%w); run this in a git repository", o.Config, err)
	}
	newest := repo.Commit(ctx, o.Ref)
	if newest == "" {
		return nil, fmt.Errorf("%q is not a commit in this repository; check the name, or fetch it first", o.Ref)
	}
	log, err := repo.Run(ctx, "log", "--first-parent", "--no-show-signature", "--encoding=UTF-8", "--format=%H %ct %s", "--max-count="+strconv.Itoa(o.Last), newest, "--")
	if err != nil {
		return nil, err
	}
	var commits []*Commit
	for line := range strings.SplitSeq(log, "\n") {
		hash, rest, _ := strings.Cut(line, " ")
		stamp, title, _ := strings.Cut(rest, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64) // git lets a commit have no valid date
		commits = append(commits, &Commit{Hash: hash, Date: time.Unix(seconds, 0).UTC(), Title: title, Suites: []*Suite{}})
	}
	return commits, nil
}
