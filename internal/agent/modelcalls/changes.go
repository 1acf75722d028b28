package modelcalls

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/evalgate/evalgate/internal/text"
)

// Changes lists, by their names within the folder, the recordings that differ from an earlier version of it.
type Changes struct {
	// Reanswered files give another answer to a request that they had before, as after --record-all or an edit by hand.
	Reanswered []string
	Changed    []string // in any other way
	Added      []string
	Removed    []string
}

// Compare finds how the folder now differs from the folder before, line ends aside.
func Compare(before, now string) (c Changes, err error) {
	was, err := names(before)
	if err != nil {
		return c, err
	}
	has, err := names(now)
	if err != nil {
		return c, err
	}
	for _, name := range has {
		if _, had := slices.BinarySearch(was, name); !had {
			c.Added = append(c.Added, name)
		} else if old, fresh := filepath.Join(before, name), filepath.Join(now, name); sameText(old, fresh) {
			continue
		} else if reanswered(old, fresh) {
			c.Reanswered = append(c.Reanswered, name)
		} else {
			c.Changed = append(c.Changed, name)
		}
	}
	for _, name := range was {
		if _, kept := slices.BinarySearch(has, name); !kept {
			c.Removed = append(c.Removed, name)
		}
	}
	return c, nil
}

// names lists a folder's JSON files, the shared ones included, in order and with forward slashes.
func names(dir string) (all []string, err error) {
	for _, folder := range []string{"", sharedFolder + "/"} {
		paths, err := jsonFiles(filepath.Join(dir, folder))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			all = append(all, folder+filepath.Base(path))
		}
	}
	slices.Sort(all)
	return all, nil
}

func sameText(a, b string) bool {
	first, firstErr := text.ReadFile(a, maxFileSize)
	second, secondErr := text.ReadFile(b, maxFileSize)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// reanswered pairs the calls as a replay does: a repeated request takes the next answer.
func reanswered(before, now string) bool {
	old, _ := load(before) // a file that cannot be read has no answer to compare
	fresh, _ := load(now)
	var m matcher
	answers := map[key][][]byte{}
	for _, c := range old {
		answers[m.key(c)] = append(answers[m.key(c)], c.body())
	}
	return slices.ContainsFunc(fresh, func(c *call) bool {
		k := m.key(c)
		earlier := answers[k]
		answers[k] = earlier[min(1, len(earlier)):]
		return len(earlier) > 0 && !bytes.Equal(earlier[0], c.body())
	})
}
