package transcript

import "slices"

// combine works out how the pieces under an object's keys belong together: a
// request and its response, a conversation and copies of its parts, or several runs.
func combine(parts []*conversation) []*conversation {
	if len(parts) < 2 {
		return parts
	}
	if main := mainList(parts); main != nil {
		main.mergeCopies(parts)
		return []*conversation{main}
	}
	var wholes, pieces []*conversation
	for _, conv := range parts {
		switch {
		case conv.isWhole():
			wholes = append(wholes, conv)
		case conv.shape != chunk:
			pieces = append(pieces, conv)
		}
	}
	isSeveral := func(conv *conversation) bool { return conv.several }
	switch {
	case len(wholes) == 0 && len(pieces) > 0 && !slices.ContainsFunc(pieces, isSeveral):
		return join(pieces)
	case len(wholes) > 0 && len(pieces) > 0 && !slices.ContainsFunc(wholes, isSeveral):
		// Loggers keep a request in more than one place.
		request := slices.MaxFunc(wholes, func(a, b *conversation) int { return len(a.events) - len(b.events) })
		for _, conv := range distinct(pieces) {
			if request.shape != exchange || conv.id == "" || conv.id != request.id {
				request.answer(conv)
			}
		}
		return []*conversation{request}
	case slices.ContainsFunc(wholes, func(conv *conversation) bool { return conv.outputs() > 0 }):
		// A bare list in which the model says nothing is the others' prompt.
		return slices.DeleteFunc(parts, func(conv *conversation) bool { return conv.outputs() == 0 && conv.direct })
	}
	return parts
}

func (conv *conversation) isWhole() bool { return conv.shape == history || conv.shape == exchange }

// mainList picks the list that by its name is the object's own conversation, if it holds any output of the model.
func mainList(parts []*conversation) (main *conversation) {
	most := 0
	for _, conv := range parts {
		if conv.direct && holdsConversation(conv.from.Key) && conv.outputs() > most {
			main, most = conv, conv.outputs()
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
func join(pieces []*conversation) []*conversation {
	pieces = distinct(pieces)
	if !slices.ContainsFunc(pieces, func(conv *conversation) bool { return conv.shape != reply }) {
		return pieces
	}
	for _, conv := range pieces[1:] {
		pieces[0].extend(conv)
	}
	if pieces[0].shape == noRun {
		pieces[0].shape = reply
	}
	return pieces[:1]
}

// distinct drops a response that is kept under two keys.
func distinct(pieces []*conversation) []*conversation {
	seen := map[string]*conversation{}
	return slices.DeleteFunc(pieces, func(conv *conversation) bool {
		i := lastOutput(conv.events)
		if i < 0 || conv.several {
			return false
		}
		first, again := seen[conv.events[i].signature()]
		if !again {
			seen[conv.events[i].signature()] = conv
		} else if len(first.usages) == 0 && len(conv.usages) > 0 {
			first.usages = conv.usages
			first.markCounted(0)
		}
		return again
	})
}

// mergeCopies takes from the other parts the usage of turns that conv holds, and a reply that it lacks.
func (conv *conversation) mergeCopies(parts []*conversation) {
	outputs := map[string]int{}
	for i := range conv.events {
		if conv.events[i].isOutput() {
			outputs[conv.events[i].signature()] = i
		}
	}
	awaits := !conv.events[len(conv.events)-1].isOutput()
	for _, other := range parts {
		if other == conv || other.shape == history || other.shape == chunk {
			continue
		}
		known := false
		for _, e := range other.events[other.replyAt:] {
			if !e.isOutput() {
				continue
			}
			// Short ids and answers recur, so where a reply is due, only a real id shows a copy.
			if i, ok := outputs[e.signature()]; ok && (!awaits || other.several || len(other.usages) > 1 || len(e.id) >= 12) {
				known = true
				conv.events[i].counted = conv.events[i].counted || len(other.usages) > 0
			}
		}
		switch {
		case known:
			conv.mergeDetails(other)
		case other.shape == exchange || other.several:
		case awaits || other.shape == reply && other.from == nil:
			conv.answer(other)
		}
	}
}
