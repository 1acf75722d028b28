package transcript

import (
	"slices"
	"time"
)

// The roles of a Message.
const (
	User      = "user"
	Assistant = "assistant"
)

// Message is a text of the user or the assistant.
type Message struct {
	Role        string
	Text        string
	CallsBefore int // how many of the run's calls came before it
}

// Turn is what the user said, and what the agent did until the user spoke again.
type Turn struct {
	User   string // messages in a row are joined
	Answer string // the assistant's last text
	Calls  []Call // a part of the run's
}

// Turns divides the run at the user's messages. What came before the first belongs to the first turn.
// A run without Messages is one turn.
func (r *Run) Turns() []Turn {
	if len(r.Messages) == 0 {
		return []Turn{{r.Prompt, r.Answer, r.Calls}}
	}
	var turns []Turn
	var turn Turn
	from, answered := 0, false
	for _, m := range r.Messages {
		to := min(max(m.CallsBefore, from), len(r.Calls))
		switch {
		case m.Role == Assistant:
			turn.Answer, answered = m.Text, true
		case turn.User == "":
			turn.User, turn.Answer, answered = m.Text, "", false
		case !answered && to == from:
			turn.User += "\n" + m.Text
		default:
			turn.Calls = r.Calls[from:to:to]
			turns, turn, from, answered = append(turns, turn), Turn{User: m.Text}, to, false
		}
	}
	turn.Calls = r.Calls[from:]
	return append(turns, turn)
}

// sortCalls puts the calls in the order of their starts, and places each message among them by its time.
func (r *Run) sortCalls(messageTimes []time.Time) {
	slices.SortStableFunc(r.Calls, func(a, b Call) int { return a.Start.Compare(b.Start) })
	for i, at := range messageTimes {
		if !at.IsZero() {
			r.Messages[i].CallsBefore, _ = slices.BinarySearchFunc(r.Calls, at, func(c Call, at time.Time) int { return c.Start.Compare(at) })
		}
	}
}
