package grade

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// equals is 1 if the answer is the expected text, number, list or object.
func equals(it *item) error {
	want, got := it.want.parsed().text(), it.answer.parsed().text()
	same := it.key(want) == it.key(got)
	// Only a number that was written as one: the text "1.10" may be a version.
	if !same && it.want.Type == gjson.Number {
		a, _ := expression.Decode([]byte(want))
		b, err := expression.Decode([]byte(strings.TrimSpace(got)))
		same = err == nil && expression.Equal(a, b)
	}
	it.give(passIf(same), "expected %s, got %s", it.want.shown(), it.answer.shown())
	return nil
}
