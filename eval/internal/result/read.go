package result

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Read reads a results.json or a baseline. regrade adds the scores that are not stored, since they follow from the rest.
func Read(path string, regrade func(*sample.Case, *sample.Output)) (*Result, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, diag.File(path, err)
	}
	defer f.Close()
	in := reader{&scanner{in: text.NewReader(f)}, regrade}
	r := &Result{}
	var suites []*Suite
	err = in.object(r, func(key string) (bool, error) {
		if key != "suites" || r.Format > Format {
			return false, nil
		}
		return true, in.list(func() error {
			s, err := in.suite()
			suites = append(suites, s)
			return err
		})
	})
	r.Suites = suites
	at := diag.Place{File: path, Line: 1}
	switch {
	case r.Format > Format:
		return nil, at.Errorf("format %d needs a newer evalgate; this one reads format %d, so upgrade it", r.Format, Format)
	case err != nil:
		at.Line = in.line()
		return nil, at.Errorf("this is not an evalgate result, or it is damaged (a merge conflict?): %w", err)
	case r.Format < 1:
		return nil, at.Errorf("this is not an evalgate result: it has no `format`; name a results.json or a baseline")
	}
	return r, nil
}

// ReadSummary reads all but the samples.
func ReadSummary(path string) (*Result, error) { return Read(path, nil) }

// reader streams the samples, which may be far larger than the rest.
type reader struct {
	*scanner
	regrade func(*sample.Case, *sample.Output) // nil to skip the samples
}

// object decodes each key into the struct, unless stream takes it.
func (in reader) object(into any, stream func(key string) (taken bool, err error)) error {
	return in.each('{', '}', func() error {
		var key string
		raw, err := in.value()
		if err = cmp.Or(err, json.Unmarshal(raw, &key)); err == nil {
			err = in.expect(':')
		}
		if err != nil {
			return err
		}
		if taken, err := stream(key); taken {
			return err
		}
		if raw, err = in.value(); err != nil {
			return err
		}
		return json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", key, raw), into)
	})
}

func (in reader) list(element func() error) error { return in.each('[', ']', element) }

func (in reader) suite() (*Suite, error) {
	s := &Suite{Samples: &sample.Store{}}
	d := decoder{decisions: map[string]*sample.Decision{}}
	var listed string
	err := in.object(s, func(key string) (bool, error) {
		if key != terms[OfCases].list && key != terms[OfTranscripts].list {
			return false, nil
		}
		isRun := key == terms[OfTranscripts].list
		return true, in.list(func() error {
			raw, err := in.value()
			if err != nil || in.regrade == nil {
				return err
			}
			if listed != "" && listed != key {
				return errors.New("a suite lists both outcomes and runs")
			}
			listed = key
			a, err := d.decode(raw, isRun)
			if err == nil {
				in.regrade(&a.Case, &a.Output)
				s.Samples.Keep(a)
			}
			return err
		})
	})
	switch {
	case err != nil || in.regrade == nil:
	case s.Samples.Len() != s.Cases:
		err = fmt.Errorf("the suite %q counts %d cases and lists %d", s.Name, s.Cases, s.Samples.Len())
	case listed != "" && listed != terms[s.Kind].list:
		err = fmt.Errorf("the kind of the suite %q is %q, which does not fit what it lists", s.Name, s.Kind)
	}
	return s, err
}
