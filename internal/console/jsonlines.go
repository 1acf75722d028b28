package console

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// WriteJSONLines writes each value as a line of JSON.
func WriteJSONLines[T any](w io.Writer, values []T) error {
	out := bufio.NewWriter(w)
	for _, v := range values {
		line, err := json.Marshal(v)
		if err != nil {
			return err
		}
		WriteJSONLine(out, line)
	}
	return out.Flush()
}

// WriteJSONLine escapes the one sequence that a GitHub runner obeys in the middle of a line. In JSON it can only occur in a string.
func WriteJSONLine(out *bufio.Writer, line []byte) {
	fmt.Fprintf(out, "%s\n", bytes.ReplaceAll(line, []byte("##["), []byte(`##\u005b`)))
}
