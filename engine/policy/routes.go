package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

type routeEntry struct {
	ID      string          `yaml:"id"`
	When    *conditionEntry `yaml:"when"`
	Unless  *conditionEntry `yaml:"unless"`
	Actions []word          `yaml:"actions"`
	Add     []word          `yaml:"add"`
	Remove  []word          `yaml:"remove"`
	Place   diag.Place
}

// route changes the actions of the tickets that meet its condition.
type route struct {
	id           string
	when, unless condition
	replaces     bool
	add, remove  []string
}

// addRoutes starts with a built-in route: an out-of-office reply quotes the subject of an outage, but reports none.
func (c *compiler) addRoutes(entries []routeEntry) {
	digested := c.digested // a built-in route does not change the version of a file
	c.routes = []route{{id: "auto_reply", when: c.condition(&conditionEntry{AutoReply: new(true)}), remove: []string{"page_oncall", "open_incident", "notify_requester"}}}
	c.digested = digested
	for i, e := range entries {
		r := route{id: cmp.Or(strings.TrimSpace(e.ID), fmt.Sprint("route ", i+1)), replaces: len(e.Actions) > 0, add: c.define(slices.Concat(e.Actions, e.Add))}
		switch {
		case e.When == nil && e.Unless == nil:
			c.errs.Add(e.Place.Errorf("this route has no condition; add one, such as `when: {category: billing}`"))
		case r.replaces == (len(e.Add)+len(e.Remove) > 0):
			c.errs.Add(e.Place.Errorf("a route either replaces the actions or edits them; give it either `actions`, or `add` and `remove`"))
		}
		if e.When != nil {
			r.when = c.condition(e.When)
		}
		if c.digested = append(c.digested, "unless"...); e.Unless != nil {
			r.unless = c.condition(e.Unless)
		}
		r.remove = c.refer(e.Remove)
		c.routes, c.digested = append(c.routes, r), fmt.Appendln(c.digested, r.id, r.replaces, r.add, r.remove)
	}
}

// applyRoutes applies every route whose condition holds, in order.
func (r *Rules) applyRoutes(t Ticket, labels []string, d *Decision) {
	for _, route := range r.routes {
		f := facts{t, *d, labels}
		f.NeedsHuman = d.NeedsHuman || !t.Reviewed && slices.ContainsFunc(d.Actions, func(action string) bool { return r.minConfidenceFor[action].missedBy(t.Confidence) })
		if !route.when.holds(f) || route.unless != nil && route.unless.holds(f) {
			continue
		}
		d.Routes = append(d.Routes, route.id)
		d.Actions = slices.DeleteFunc(d.Actions, func(action string) bool { return route.replaces || slices.Contains(route.remove, action) })
		for _, action := range route.add {
			if !slices.Contains(d.Actions, action) {
				d.Actions = append(d.Actions, action)
			}
		}
	}
}

// declare reads the optional `actions` list. With one, a name that it lacks is an error.
func (c *compiler) declare(written []word) {
	c.define(written)
	c.declared = written != nil
}

// define reads actions that a ticket is routed to. Any name will do, since the destinations are not known here.
func (c *compiler) define(written []word) (actions []string) {
	for _, w := range written {
		action := text.Key(w.Value)
		if !slices.Contains(c.actions, action) {
			if err := CheckActionName(action); err != nil {
				c.errs.Add(w.Place.Errorf("%w", err))
			} else if c.declared {
				c.errs.Add(w.Place.Errorf("the action %q is not listed in `actions`%s", action, diag.Suggest(action, c.actions)))
			} else {
				c.actions, c.actionPlaces[action] = append(c.actions, action), w.Place
			}
		}
		if !slices.Contains(actions, action) {
			actions = append(actions, action)
		}
	}
	return actions
}

// refer reads actions that must already be defined.
func (c *compiler) refer(written []word) (actions []string) {
	for _, w := range written {
		action := text.Key(w.Value)
		if actions = append(actions, action); !slices.Contains(c.actions, action) {
			c.errs.Add(w.Place.Errorf("unknown action %q%s", text.Excerpt(w.Value, 60), diag.Suggest(action, c.actions)))
		}
	}
	return actions
}

// CheckActionName refuses a name that is malformed, or so close to a built-in action that it is probably a typo.
func CheckActionName(name string) error {
	const longest = 64
	if name == "" || len(name) > longest || strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return fmt.Errorf("%q is not a valid action name; use up to %d letters, digits and underscores", text.Excerpt(name, 60), longest)
	}
	for _, builtin := range Actions() {
		// page_oncall_2 is a name of its own.
		if name != builtin && !strings.HasPrefix(name, builtin+"_") && levenshtein.ComputeDistance(name, builtin) <= 2 {
			return fmt.Errorf("unknown action %q; did you mean %q?", name, builtin)
		}
	}
	return nil
}

// Actions lists the built-in actions, then those that the rules add.
func (r *Rules) Actions() []string { return slices.Clone(r.actions) }

// CheckDestinations reports, with its line, each of the rules' own actions that is not among those that have a destination.
func (r *Rules) CheckDestinations(available []string) error {
	var errs diag.List
	for _, action := range r.actions {
		if !slices.Contains(available, action) {
			errs.Add(r.actionPlaces[action].Errorf("unknown action %q: it is not built in, and `--destinations` has no entry for it%s", action, diag.Suggest(action, available)))
		}
	}
	return errs.Err()
}
