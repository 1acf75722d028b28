package datafile

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/evalgate/evalgate/internal/diag"
)

// ReadObject gives the values of one JSON record that came from no file.
func ReadObject(record string, spec Spec) (values []string, err error) {
	if err := json.Unmarshal([]byte(record), new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	_ = newReader("", spec, func(row *Row, fault error) bool {
		if placed, ok := errors.AsType[*diag.Error](fault); ok {
			err = errors.Unwrap(placed)
		} else {
			values = row.Values
		}
		return true
	}).emitJSON(1, record) // it fails only when told to stop
	return values, err
}
