package datafile

import (
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// member is one key of a JSON or YAML object.
type member struct {
	key, value string
	members    func() []member // nil unless the value is an object
	isList     bool
}

// emitObject picks the wanted fields out of an object.
func (r *reader) emitObject(line int, members []member) error {
	if r.firstLine == 0 {
		r.firstLine = line
		for _, m := range members {
			r.firstKeys = append(r.firstKeys, m.key)
		}
	}
	r.row.members = foldKeys(members)
	for i, names := range r.names {
		r.row.Values[i] = ""
		for _, m := range members {
			if err := r.misspelt(i, m.key); err != nil {
				return r.skip(line, "%w", err)
			}
		}
		for _, name := range names {
			value, count := lookUp(members, name)
			if count > 1 {
				return r.skip(line, "the key %q is repeated in this record; remove one", name)
			}
			r.found[i] = r.found[i] || count == 1
			if r.row.Values[i] = clean(value); r.row.Values[i] != "" {
				break
			}
		}
	}
	return r.emit(line)
}

func foldKeys(members []member) []member {
	for i := range members {
		members[i].key = text.Key(members[i].key)
	}
	return members
}

// lookUp returns the value under a key or dotted path, and how many times it is there.
func lookUp(members []member, name string) (value string, count int) {
	for _, m := range members {
		if m.key == name {
			value, count = m.value, count+1
		}
	}
	if head, rest, nested := strings.Cut(name, "."); nested && count == 0 {
		for _, m := range members {
			if m.key == head && m.members != nil {
				return lookUp(foldKeys(m.members()), rest)
			}
		}
	}
	return value, count
}
