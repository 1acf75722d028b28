package grade

import (
	"errors"
	"fmt"
)

// recall is the share of the expected items that are among the first k of the answer. A repeat takes a place.
func recall(it *item) error {
	want, got, where := it.want.items(), it.answer.items(), "missing"
	if len(want) == 0 {
		return errors.New("lists nothing; write a list, such as [doc-1, doc-2]")
	}
	if k := it.grader.K; k.Set() {
		got, where = got[:min(len(got), k.Value)], fmt.Sprint("not among the first ", k.Value, ":")
	}
	found, missing := sift(want, got, it.key)
	it.give(float64(len(found))/float64(len(found)+len(missing)), "%s %s", where, quoted(missing))
	return nil
}
