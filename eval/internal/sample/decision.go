package sample

import (
	"fmt"
	"slices"
	"strings"
)

// Decision is how a case was routed. A subject that names a priority itself sets only that.
type Decision struct {
	Priority int      `json:"priority"`
	Actions  []string `json:"actions,omitempty"`
	Held     []string `json:"held,omitempty"`   // those of Actions that wait for a human
	Routes   []string `json:"routes,omitempty"` // the conditional routes that applied
	Human    bool     `json:"human,omitempty"`
	Hits     []string `json:"hits,omitempty"` // "contract +50"
}

// Same reports whether two decisions treat a ticket alike.
func (d *Decision) Same(other *Decision) bool {
	return d == other || d.Priority == other.Priority && d.Human == other.Human &&
		len(Differing(d.Actions, other.Actions))+len(Differing(d.Held, other.Held)) == 0
}

// Taken lists the actions that run without waiting for a human. A nil decision takes none.
func (d *Decision) Taken() []string {
	if d == nil {
		return nil
	}
	return Without(d.Actions, d.Held)
}

// Takes reports whether an action is routed and not held.
func (d *Decision) Takes(action string) bool {
	return d != nil && slices.Contains(d.Actions, action) && !slices.Contains(d.Held, action)
}

// Differing returns what only one of a and b has.
func Differing(a, b []string) []string {
	if slices.Equal(a, b) {
		return nil
	}
	return append(Without(a, b), Without(b, a)...)
}

// Without returns what is in a and not in b.
func Without(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
}

// ActionSet is names of actions, sorted and joined, so that cases can be compared with ==.
type ActionSet string

// ActionsOf makes a set.
func ActionsOf(names []string) ActionSet {
	if len(names) == 0 {
		return ""
	}
	return ActionSet(strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "))
}

// All lists the names.
func (a ActionSet) All() []string {
	if a == "" {
		return nil
	}
	return strings.Split(string(a), ", ")
}

// Violation says how a decision breaks the case's `must` or `never`, or gives "".
func (c *Case) Violation(d *Decision) string {
	if c.Must+c.Never == "" {
		return ""
	}
	taken := d.Taken()
	if missing := Without(c.Must.All(), taken); len(missing) > 0 {
		return "must get " + strings.Join(missing, ", ") + ", and does not"
	}
	if forbidden := Without(taken, Without(taken, c.Never.All())); len(forbidden) > 0 {
		return "must never get " + strings.Join(forbidden, ", ") + ", and does"
	}
	return ""
}

// String writes "P2: create_ticket".
func (d *Decision) String() string {
	if d == nil {
		return "not routed"
	}
	s := fmt.Sprintf("P%d", d.Priority)
	separator := ": "
	for _, action := range d.Actions {
		if s, separator = s+separator+action, ", "; !d.Takes(action) {
			s += " (held)"
		}
	}
	if d.Human {
		s += "; to a human"
	}
	return s
}
