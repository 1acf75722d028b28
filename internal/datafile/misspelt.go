package datafile

import (
	"fmt"

	"github.com/agnivade/levenshtein"
)

// misspelt returns an error if a folded key is a typo of a guarded field's name.
func (r *reader) misspelt(field int, key string) error {
	if !r.spec.Fields[field].Guarded {
		return nil
	}
	name := r.names[field][0]
	slips := len(name) / 6
	// The cheap tests come first, since this is asked of every key of every record.
	if max(len(key)-len(name), len(name)-len(key)) > slips || key[0] != name[0] || key == name || levenshtein.ComputeDistance(key, name) > slips {
		return nil
	}
	return fmt.Errorf("%q would be ignored; did you mean %q? If not, rename it", key, name)
}
