package outline

import (
	"net/url"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// Link is an address within report.html, without its #. Other layouts ignore it.
type Link string

// LinkTo addresses a view of a suite, by pairs of a key and a value.
func LinkTo(s *result.Suite, pairs ...string) Link {
	address := "suite=" + url.QueryEscape(Name(s.Name))
	for pair := range slices.Chunk(pairs, 2) {
		address += "&" + pair[0] + "=" + url.QueryEscape(Sentence(pair[1]))
	}
	return Link(address)
}

// Key is what a case is known by in an address.
func Key(e *result.Example) string {
	if e.ID != "" {
		return e.ID
	}
	return sample.Digest(e.Text, e.Place.String())
}

func taskNamed(s *result.Suite, name string) *result.Task {
	if i := slices.IndexFunc(s.Tasks, func(t result.Task) bool { return t.Name == name }); i >= 0 {
		return &s.Tasks[i]
	}
	return nil
}

// linkToItem is empty for an item that the page does not hold, such as a check or a case that was removed.
func linkToItem(s *result.Suite, item result.Item) Link {
	if taskNamed(s, item.ID) != nil {
		return LinkTo(s, "case", item.ID)
	}
	all := Cases(s)
	for i := range all {
		if e := &all[i]; e.ID == item.ID || e.ID == "" && e.Place == item.Place && sample.Name("", e.Text) == item.ID {
			return LinkTo(s, "case", Key(e))
		}
	}
	return ""
}
