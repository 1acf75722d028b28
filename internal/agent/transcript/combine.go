package transcript

import "slices"

// combine works out how the pieces under an object's keys belong together: a
// request and its response, a conversation and copies of its parts, or several runs.
func combine(parts []*talk) []*talk {
	if len(parts) < 2 {
		return parts
	}
	if main := mainList(parts); main != nil {
		main.absorb(parts)
		return []*talk{main}
	}
	var wholes, pieces []*talk
	for _, t := range parts {
		switch {
		case t.isWhole():
			wholes = append(wholes, t)
		case t.shape != chunk:
			pieces = append(pieces, t)
		}
	}
	isSeveral := func(t *talk) bool { return t.several }
	switch {
	case len(wholes) == 0 && len(pieces) > 0 && !slices.ContainsFunc(pieces, isSeveral):
		return join(pieces)
	case len(wholes) > 0 && len(pieces) > 0 && !slices.ContainsFunc(wholes, isSeveral):
		// Loggers keep a request in more than one place.
		request := slices.MaxFunc(wholes, func(a, b *talk) int { return len(a.events) - len(b.events) })
		for _, t := range distinct(pieces) {
			if request.shape != exchange || t.id == "" || t.id != request.id {
				request.answer(t)
			}
		}
		return []*talk{request}
	case slices.ContainsFunc(wholes, func(t *talk) bool { return t.acts() > 0 }):
		// A bare list in which the model says nothing is the others' prompt.
		return slices.DeleteFunc(parts, func(t *talk) bool { return t.acts() == 0 && t.direct })
	}
	return parts
}

func (t *talk) isWhole() bool { return t.shape == history || t.shape == exchange }

// mainList picks the list that by its name is the object's own conversation, if the model acts in it.
func mainList(parts []*talk) (main *talk) {
	most := 0
	for _, t := range parts {
		if t.direct && holdsConversation(t.from.Key) && t.acts() > most {
			main, most = t, t.acts()
		}
	}
	return main
}

func holdsConversation(key string) bool {
	switch key {
	case "messages", "traj", "history", "trajectory", "conversation", "transcript", "chat_history":
		return true
	}
	return false
}

// join puts pieces end to end. Different responses under different keys are runs of their own.
func join(pieces []*talk) []*talk {
	pieces = distinct(pieces)
	if !slices.ContainsFunc(pieces, func(t *talk) bool { return t.shape != reply }) {
		return pieces
	}
	for _, t := range pieces[1:] {
		pieces[0].extend(t)
	}
	if pieces[0].shape == blank {
		pieces[0].shape = reply
	}
	return pieces[:1]
}

// distinct drops a response that is kept under two keys.
func distinct(pieces []*talk) []*talk {
	seen := map[string]*talk{}
	return slices.DeleteFunc(pieces, func(t *talk) bool {
		i := lastAct(t.events)
		if i < 0 || t.several {
			return false
		}
		first, again := seen[t.events[i].signature()]
		if !again {
			seen[t.events[i].signature()] = t
		} else if len(first.bills) == 0 && len(t.bills) > 0 {
			first.bills = t.bills
			first.meter(0)
		}
		return again
	})
}

// absorb takes from the other parts the usage of turns that t holds, and a reply that it lacks.
func (t *talk) absorb(parts []*talk) {
	acts := map[string]int{}
	for i := range t.events {
		if t.events[i].isAct() {
			acts[t.events[i].signature()] = i
		}
	}
	awaits := !t.events[len(t.events)-1].isAct()
	for _, other := range parts {
		if other == t || other.shape == history || other.shape == chunk {
			continue
		}
		known := false
		for _, e := range other.events[other.replyAt:] {
			if !e.isAct() {
				continue
			}
			// Short ids and answers recur, so where a reply is due, only a real id shows a copy.
			if i, ok := acts[e.signature()]; ok && (!awaits || other.several || len(other.bills) > 1 || len(e.id) >= 12) {
				known = true
				t.events[i].metered = t.events[i].metered || len(other.bills) > 0
			}
		}
		switch {
		case known:
			t.learn(other)
		case other.shape == exchange || other.several:
		case awaits || other.shape == reply && other.from == nil:
			t.answer(other)
		}
	}
}

// unanswered marks a recorded HTTP request whose response was not understood, or was an error.
func (t *talk) unanswered(n *node) {
	response := n.Get("response")
	if t.shape != history || !t.overHTTP || response == nil {
		return
	}
	t.answer(&talk{})
	status := response.Get("status_code", "status")
	if max(status.Int(), status.Get("code").Int()) < 400 {
		t.cannotRead(response, "the response to this request was not understood; if it is compressed, record it decoded")
	}
}
