package diag

import (
	"errors"
	"fmt"
	"slices"
)

// maxListed keeps a file that is wrong on every line from flooding the terminal.
const maxListed = 30

// List gathers errors, so that one run reports them all. The zero value is empty.
type List struct {
	errs []error
	more int
}

// Add records err, unless it is nil or already listed.
func (l *List) Add(err error) {
	for _, e := range Split(err) {
		switch {
		case len(l.errs) == maxListed:
			l.more++
		case !slices.ContainsFunc(l.errs, func(listed error) bool { return listed.Error() == e.Error() }):
			l.errs = append(l.errs, e)
		}
	}
}

// Err joins what was added, or returns nil.
func (l *List) Err() error {
	if l.more > 0 {
		return errors.Join(errors.Join(l.errs...), fmt.Errorf("and %d more errors", l.more))
	}
	return errors.Join(l.errs...)
}

// Split flattens joined errors.
func Split(err error) []error {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	for _, e := range joined.Unwrap() {
		all = append(all, Split(e)...)
	}
	return all
}
