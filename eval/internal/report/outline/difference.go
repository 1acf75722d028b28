package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/text"
)

// Fact is a labelled line under an entry.
type Fact struct {
	Label string // ours, never a user's
	Spans []Span
}

// Span is a part of a line. One that is marked is not empty, and has no space at either end.
type Span struct {
	Text string
	Mark Mark
}

// Mark says how a span is set.
type Mark int

// The marks.
const (
	Unmarked Mark = iota
	Removed
	Added
	Literal
)

// String marks changes as git diff --word-diff does.
func (s Span) String() string {
	switch s.Mark {
	case Removed:
		return "[-" + s.Text + "-]"
	case Added:
		return "{+" + s.Text + "+}"
	}
	return s.Text
}

// String gives a fact as plain text.
func (f Fact) String() string {
	line := f.Label + ": "
	for _, s := range f.Spans {
		line += s.String()
	}
	return line
}

// add appends text, and joins it to text before it that has no mark either.
func (f *Fact) add(mark Mark, s string) {
	if n := len(f.Spans); mark == Unmarked && n > 0 && f.Spans[n-1].Mark == Unmarked {
		f.Spans[n-1].Text += s
	} else if s != "" {
		f.Spans = append(f.Spans, Span{s, mark})
	}
}

// fact is a list of one fact, or of none if there is nothing to say.
func fact(label string, mark Mark, s string) []Fact {
	if s = Sentence(s); s == "" {
		return nil
	}
	return []Fact{{label, []Span{{s, mark}}}}
}

// difference says what an agent was asked, and what it did and answered before and now.
func difference(t *result.Task) []Fact {
	if t == nil || t.Difference == nil {
		return nil
	}
	d := t.Difference
	var facts []Fact
	if Name(d.Message) != Name(t.Name) {
		facts = fact("user", Unmarked, d.Message)
	}
	if len(d.Calls) > 0 || d.BaseUnknown {
		facts = append(facts, calls(d))
	}
	if d.BaseUnknown || d.Before == d.After {
		return append(facts, fact("answer"+when(!d.BaseUnknown, ", as before"), Unmarked, d.After)...)
	}
	before, after := text.Differing(Sentence(d.Before), Sentence(d.After), longestCell)
	return slices.Concat(facts, fact("base answered", Unmarked, cmp.Or(before, "(nothing)")), fact("head answered", Unmarked, cmp.Or(after, "(nothing)")))
}

func unchanged(c result.CallChange) bool { return c.Only == "" && len(c.Args) == 0 }

// calls writes get_order → [-escalate-] {+refund(amount: 450)+}, and folds long stretches that did not change.
func calls(d *result.Difference) Fact {
	const mostChanges = 8
	f := Fact{Label: "calls"}
	if d.BaseUnknown {
		f.Label = "calls (the baseline has none stored)"
	} else if !slices.ContainsFunc(d.Calls, func(c result.CallChange) bool { return !unchanged(c) }) {
		f.Label = "calls, as before"
	}
	for i, changes := 0, 0; i < len(d.Calls); i++ {
		c := d.Calls[i]
		if i > 0 && d.Calls[i-1].Only == result.InBase && c.Only == result.InHead {
			f.add(Unmarked, " ")
		} else if i > 0 {
			f.add(Unmarked, " → ")
		}
		same := 0
		for i+same < len(d.Calls) && unchanged(d.Calls[i+same]) {
			same++
		}
		switch {
		case changes == mostChanges:
			f.add(Unmarked, "("+text.Count(len(d.Calls)-i, "more call")+")")
			return f
		case same > 3:
			f.add(Unmarked, "("+text.Count(same-1, "call")+")")
			i += same - 2
		case same > 0:
			f.add(Unmarked, Name(c.Name))
		default:
			f.call(c, d.BaseUnknown)
			changes++
		}
	}
	if len(f.Spans) == 0 {
		f.add(Unmarked, "none")
	}
	return f
}

func (f *Fact) call(c result.CallChange, unmarked bool) {
	mostArgs, longest := 4, 60
	if c.Only != "" { // the call itself is the news
		mostArgs, longest = 2, 30
	}
	var inner Fact
	for i, arg := range first(c.Args, mostArgs) {
		inner.add(Unmarked, when(i > 0, ", ")+when(arg.Path != "", Name(arg.Path)+": "))
		if c.Only != "" {
			inner.add(Unmarked, Line(arg.Before+arg.After, longest))
			continue
		}
		before, after := text.Differing(Sentence(arg.Before), Sentence(arg.After), longest)
		inner.add(Removed, strings.TrimSpace(before))
		inner.add(Unmarked, when(before != "" && after != "", " "))
		inner.add(Added, strings.TrimSpace(after))
	}
	inner.add(Unmarked, when(len(c.Args) > mostArgs, ", "+LeftOut(len(c.Args)-mostArgs)))
	spans := []Span{{Text: Name(c.Name)}}
	if len(c.Args) > 0 {
		spans = slices.Concat(spans, []Span{{Text: "("}}, inner.Spans, []Span{{Text: ")"}})
	}
	if c.Only == "" || unmarked {
		for _, s := range spans {
			f.add(s.Mark, s.Text)
		}
		return
	}
	whole, mark := "", Added
	for _, s := range spans {
		whole += s.Text
	}
	if c.Only == result.InBase {
		mark = Removed
	}
	f.add(mark, whole)
}
