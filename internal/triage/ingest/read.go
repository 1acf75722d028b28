package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
)

// Options says how to read.
type Options struct {
	Format  string // tickets, mail, mbox, log or text; "" to recognise it
	Dates   Dates
	Fields  []string  // further columns, keys or mail headers to keep, in the form of text.Key
	Stdin   io.Reader // read for the path "-"
	Exclude string    // a folder that is never walked into: the state, with its outbox
}

// Effect says what was lost to a Notice.
type Effect int

// The effects of a notice.
const (
	Kept        Effect = iota // the item was read, but part of it is in doubt
	BadRecord                 // one record was skipped
	OtherFile                 // a file in a folder holds no tickets, mail or log
	PullRequest               // a pull request in a list of issues was left out
)

// Notice is an error that is not fatal. Any other error is a path that could not be read.
type Notice struct {
	error
	Effect Effect
}

func (n Notice) Unwrap() error { return n.error }

// Read yields the items of files and folders, in order. Reading goes on after every error.
func Read(paths []string, o Options) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		r := &reader{Options: o, yield: yield}
		for _, path := range paths {
			if r.stopped {
				return
			}
			r.readPath(path)
		}
	}
}

// reader holds what the formats share.
type reader struct {
	Options
	yield   func(Item, error) bool
	stopped bool
	name    string // of the current file
	walking bool   // the file was found in a folder, not named
	undated string // the last log whose dates were reported, once being enough
}

func (r *reader) readPath(path string) {
	if path == "-" {
		r.name, r.walking = "stdin", false
		r.report(r.readStream("", r.Stdin))
		return
	}
	info, err := os.Stat(path)
	if r.walking = err == nil && info.IsDir(); !r.walking {
		r.readFile(path)
		return
	}
	excluded, _ := os.Stat(r.Exclude) // it may not exist yet
	// The separator makes the walk follow a link to a folder.
	root := filepath.Clean(path) + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error { // faults are reported as they are met
		var info fs.FileInfo
		if err == nil {
			info, err = os.Stat(name)
		}
		switch {
		case r.stopped:
			return filepath.SkipAll
		case name != root && (isAside(entry.Name()) || os.SameFile(info, excluded)):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case err != nil:
			r.report(diag.File(name, err))
		case info.Mode().IsRegular():
			r.readFile(name)
		}
		return nil
	})
}

func isAside(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(strings.ToLower(name), "readme")
}

func (r *reader) readFile(path string) {
	r.name = path
	f, err := os.Open(path)
	if err != nil {
		r.report(diag.File(path, err))
		return
	}
	defer f.Close()
	r.report(r.readStream(strings.ToLower(filepath.Base(path)), f))
}

func (r *reader) at(line int) diag.Place { return diag.Place{File: r.name, Line: line} }

func (r *reader) emit(item Item, line int) {
	item.Source = r.at(line)
	item.Subject, item.Body, item.Requester = tidy(item.Subject), tidy(item.Body), tidy(item.Requester)
	if item.ID = tidy(item.ID); item.ID == "" {
		item.ID = fmt.Sprintf("%s:%d", filepath.Base(r.name), line)
	}
	r.stopped = r.stopped || !r.yield(item, nil)
}

func (r *reader) report(err error) {
	r.stopped = r.stopped || err != nil && !r.yield(Item{}, err)
}

func (r *reader) notice(effect Effect, line int, format string, args ...any) {
	r.report(Notice{r.at(line).Errorf(format, args...), effect})
}

// foreign is the error for a file that holds nothing readable. A folder may hold such files.
func (r *reader) foreign(err error) error {
	if _, placed := errors.AsType[*diag.Error](err); !placed {
		err = r.at(0).Errorf("%w", err)
	}
	if r.walking {
		return Notice{err, OtherFile}
	}
	return err
}
