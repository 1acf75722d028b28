// Package diag describes errors in users' files: where, why and how to fix them.
package diag

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
)

// Place is a position in a file. Line and Col count from 1; 0 means unknown.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Col  int    `json:"-"`
}

func (p Place) String() string {
	s := p.File
	if p.Line > 0 {
		s += ":" + strconv.Itoa(p.Line)
		if p.Col > 0 {
			s += ":" + strconv.Itoa(p.Col)
		}
	}
	return s
}

// Errorf returns an error that starts with the place. It wraps as fmt.Errorf does.
func (p Place) Errorf(format string, args ...any) error {
	return &Error{Place: p, Cause: fmt.Errorf(format, args...)}
}

// Error is an error at a place.
type Error struct {
	Place Place
	Cause error
}

func (e *Error) Error() string {
	if e.Place.File == "" {
		return e.Cause.Error()
	}
	return e.Place.String() + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// LacksPlace reports whether err is an error that does not yet say where it is.
func LacksPlace(err error) bool {
	_, placed := errors.AsType[*Error](err)
	return err != nil && !placed
}

// File restates an operating-system error so that it starts with the path.
func File(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{Place: Place{File: path}, Cause: err}
}
