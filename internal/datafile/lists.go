package datafile

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// isRecord reports whether an object has every required field, and any field at all.
func (r *reader) isRecord(members []member) bool {
	foldKeys(members)
	hasAny := false
	for i, names := range r.names {
		has := slices.ContainsFunc(names, func(name string) bool {
			_, count := lookUp(members, name)
			return count > 0
		})
		if !has && r.spec.Fields[i].Required {
			return false
		}
		hasAny = hasAny || has
	}
	return hasAny
}

// onlyList finds the list of records in a top-level object that is not a record
// itself. first gives the first item of the list at an index of members, if it
// is an object. The result is that index, or -1.
func (r *reader) onlyList(line int, members []member, first func(int) []member) (int, error) {
	if r.isRecord(slices.Clone(members)) {
		return -1, nil
	}
	found := -1
	for i, m := range members {
		if !r.isRecord(first(i)) {
			continue
		}
		if found >= 0 {
			return -1, r.at(line).Errorf("both %q and %q hold records; put each list in a file of its own", members[found].key, m.key)
		}
		found = i
	}
	return found, nil
}

// emitTopLevel reads a JSON object that has none of Spec.Lists. lines holds the line of each member's value.
func (r *reader) emitTopLevel(line int, record string, lines []int) error {
	members := jsonMembers(gjson.Parse(record))
	at, err := r.onlyList(line, members, func(i int) []member {
		if !members[i].isList {
			return nil
		}
		return jsonMembers(gjson.Get(members[i].value, "0"))
	})
	if err != nil {
		return err
	} else if at < 0 {
		return r.emitJSON(line, record)
	}
	list, offset := members[at].value, 0
	line = lines[at]
	for _, item := range gjson.Parse(list).ForEach {
		line, offset = line+strings.Count(list[offset:item.Index], "\n"), item.Index
		if err := r.emitJSON(line, item.Raw); err != nil {
			return err
		}
	}
	return nil
}
