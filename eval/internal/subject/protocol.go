package subject

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/datafile"
)

// writeQuestions writes what is sent, and closes the input when sends is closed.
// A program that has stopped reading is noticed by its silence or its end.
func writeQuestions(stdin io.WriteCloser, questions []Question, sends <-chan []int) {
	defer stdin.Close()
	w := bufio.NewWriter(stdin)
	for indexes := range sends {
		for _, i := range indexes {
			_, _ = w.Write(asciiLine(questions[i]))
		}
		_ = w.Flush()
	}
}

// asciiLine escapes all that is not ASCII, so that neither the program's locale
// nor its idea of a line end can change a text.
func asciiLine(q Question) []byte {
	encoded, _ := json.Marshal(q) // strings always encode
	out := make([]byte, 0, len(encoded)+1)
	for _, r := range string(encoded) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return append(out, '\n')
}

// line is one line of a program's output.
type line struct {
	text    string
	tooLong bool
}

func readLines(ctx context.Context, stdout io.Reader) <-chan line {
	lines := make(chan line)
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(stdout)
		scanner.Buffer(nil, datafile.MaxRecord)
		for more := true; more; {
			more = scanner.Scan()
			l := line{strings.TrimSpace(strings.TrimPrefix(scanner.Text(), "\ufeff")), errors.Is(scanner.Err(), bufio.ErrTooLong)}
			select {
			case lines <- l:
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

// errNotAnswer marks a banner or a log line, which libraries print unasked.
var errNotAnswer = errors.New("no prediction")

func (l line) prediction() (id string, a Answer, err error) {
	if l.tooLong {
		return "", a, fmt.Errorf("the line is over the limit of %d MiB", datafile.MaxRecord>>20)
	}
	if !strings.HasPrefix(l.text, "{") {
		return "", a, errNotAnswer
	}
	values, err := datafile.ReadObject(l.text, prediction())
	if err != nil {
		return "", a, err
	}
	if values[fieldID]+values[fieldLabel] == "" {
		return "", a, errNotAnswer
	}
	a, err = answerFrom(values)
	return values[fieldID], a, err
}
