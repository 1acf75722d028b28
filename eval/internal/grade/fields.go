package grade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// fields is the share of the expected object's leaves that the answer has too.
func fields(it *item) error {
	want, got := it.want.parsed(), it.answer.parsed()
	if want.Type != gjson.JSON {
		return fmt.Errorf(`is %s; write a JSON object, such as {"city": "Oslo"}`, want.shown())
	}
	if got.Type != gjson.JSON {
		it.give(0, "the answer is not JSON: %s", got.shown())
		return nil
	}
	wanted, err := expression.Decode([]byte(want.Raw))
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	given, _ := expression.Decode([]byte(got.Raw)) // one that cannot be read has no leaf
	l := leaves{item: it}
	l.compare("", wanted, given, true)
	it.give(float64(l.equal)/float64(l.all), "%s", strings.Join(l.why, "; "))
	return nil
}

// leaves counts the leaves of an expected value. An empty list or object is one.
type leaves struct {
	*item
	equal, all int
	why        []string // for the first that differ
}

func (l *leaves) compare(path string, want, got any, present bool) {
	if object, _ := want.(map[string]any); len(object) > 0 {
		other, _ := got.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			part, has := other[key]
			l.compare(strings.TrimPrefix(path+"."+key, "."), object[key], part, has)
		}
		return
	}
	if list, _ := want.([]any); len(list) > 0 {
		other, _ := got.([]any)
		for i := range list {
			var part any
			if i < len(other) {
				part = other[i]
			}
			l.compare(fmt.Sprintf("%s[%d]", path, i), list[i], part, i < len(other))
		}
		return
	}
	const mostReasons = 4
	switch l.all++; {
	case present && l.key(expression.Key(want)) == l.key(expression.Key(got)):
		l.equal++
	case len(l.why) == mostReasons:
	case present:
		l.why = append(l.why, fmt.Sprintf("%s is %s, not %s", path, expression.ShowAs(path, got), expression.ShowAs(path, want)))
	default:
		l.why = append(l.why, path+" is missing")
	}
}
