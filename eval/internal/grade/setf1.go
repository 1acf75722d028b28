package grade

import (
	"strings"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/text"
)

// setF1 is the F1 of two sets, whose members are compared as labels are. Two empty sets are equal.
func setF1(it *item) error {
	want, got := it.want.items(), it.answer.items()
	// A tracker exports labels as objects. Against other objects, every key counts.
	if names, isList := cases.LabelSet(it.want.parsed().text()); isList && !it.answer.parsed().Get("0").IsObject() && it.want.parsed().Get("0").IsObject() {
		want = names
	}
	shared, missing := sift(want, got, text.Fold)
	_, extra := sift(got, want, text.Fold)
	var why []string
	if missing != nil {
		why = append(why, "missing "+quoted(missing))
	}
	if extra != nil {
		why = append(why, "extra "+quoted(extra))
	}
	f1 := 1.0
	if why != nil {
		f1 = float64(2*len(shared)) / float64(2*len(shared)+len(missing)+len(extra))
	}
	it.give(f1, "%s", strings.Join(why, "; "))
	return nil
}
