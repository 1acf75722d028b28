package check

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// fits compares arguments. With extra, an object may have more keys, at any
// depth; a list always has the same length and order.
func fits(want, got any, extra bool) bool {
	switch want := want.(type) {
	case *boundMatcher:
		return want.accepts(got)
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(want, list, func(w, g any) bool { return fits(w, g, extra) })
	case map[string]any:
		object, ok := got.(map[string]any)
		shared := 0
		for key, w := range want {
			g, present := object[key]
			if present && !fits(w, g, extra) || !present && !isIgnored(w) {
				return false
			}
			if present {
				shared++
			}
		}
		return ok && (extra || shared == len(object))
	}
	return expression.Equal(want, got)
}

func isIgnored(want any) bool {
	t, ok := want.(*boundMatcher)
	return ok && t.ignores()
}

// difference is one argument that is not as expected.
type difference struct {
	path              string
	want, got         any
	missing, unwanted bool
}

// differences says where fits fails.
func differences(path string, want, got any, extra bool) []difference {
	wantObject, isObject := want.(map[string]any)
	gotObject, bothObjects := got.(map[string]any)
	wantList, isList := want.([]any)
	gotList, bothLists := got.([]any)
	var all []difference
	switch {
	case isObject && bothObjects:
		for _, key := range slices.Sorted(maps.Keys(wantObject)) {
			if g, present := gotObject[key]; present {
				all = append(all, differences(path+"."+key, wantObject[key], g, extra)...)
			} else if !isIgnored(wantObject[key]) {
				all = append(all, difference{path: path + "." + key, want: wantObject[key], missing: true})
			}
		}
		for _, key := range slices.Sorted(maps.Keys(gotObject)) {
			if _, expected := wantObject[key]; !expected && !extra {
				all = append(all, difference{path: path + "." + key, got: gotObject[key], unwanted: true})
			}
		}
	case isList && bothLists && len(wantList) == len(gotList):
		for i := range wantList {
			all = append(all, differences(path+"."+strconv.Itoa(i), wantList[i], gotList[i], extra)...)
		}
	case !fits(want, got, extra):
		all = append(all, difference{path: path, want: want, got: got})
	}
	return all
}

func (d difference) String() string {
	path := strings.TrimPrefix(d.path, ".")
	want, got := expression.ShowAs(path, d.want), expression.ShowAs(path, d.got)
	if t, ok := d.want.(*boundMatcher); ok {
		want = t.String()
	}
	wantList, isList := d.want.([]any)
	gotList, bothLists := d.got.([]any)
	switch {
	case d.missing:
		return fmt.Sprintf("%s is missing, and should be %s", path, want)
	case d.unwanted:
		return fmt.Sprintf("%s is %s, and should be absent", path, got)
	case path == "":
		return "the arguments are " + got
	case isList && bothLists:
		return fmt.Sprintf("%s has length %d, not %d: %s", path, len(gotList), len(wantList), got)
	}
	return fmt.Sprintf("%s is %s, not %s", path, got, want)
}
