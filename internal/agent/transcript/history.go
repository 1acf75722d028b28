package transcript

import "slices"

// Each request repeats the conversation so far. These find the run that it continues, and what is new in it.

func firstUserText(events []event) string {
	if i := slices.IndexFunc(events, func(e event) bool { return e.kind == userText }); i >= 0 {
		return contentText(events[i].value)
	}
	return ""
}

// historyKeys names a conversation by its task, its prompt and the model's last output, with its id and without.
func (conv *conversation) historyKeys(prompt string, events []event) (keys []chainKey) {
	for _, anchor := range anchors(events) {
		keys = append(keys, keyOf("history", conv.task, conv.session, prompt, anchor))
	}
	return keys
}

func anchors(events []event) [2]string {
	if i := lastOutput(events); i >= 0 {
		return [2]string{events[i].signature(), events[i].content()}
	}
	return [2]string{}
}

func (ch *chain) extend(conv *conversation, from int) {
	ch.adoptIDs(conv.events[:from])
	for i := from; i < conv.replyAt && len(ch.run.Calls) > 0; i++ {
		conv.events[i].uniqueID = true // the client may have rewritten the history around it
	}
	if ch.add(conv, from); conv.usageOnly {
		return
	}
	ch.anchors, ch.tail = anchors(conv.events), len(conv.events)-lastOutput(conv.events)-1
	ch.background = ch.background || conv.pending != ""
}

// repeated counts the events at the start of conv that the run already has.
func (ch *chain) repeated(conv *conversation) int {
	history := conv.events[:conv.replyAt]
	if ch.anchors[0] == "" {
		return min(ch.tail, len(history))
	}
	for which, name := range [...]func(*event) string{(*event).signature, (*event).content} {
		for i := lastOutput(history); i >= 0; i = lastOutput(history[:i]) {
			if name(&history[i]) == ch.anchors[which] {
				return min(i+1+ch.tail, len(history))
			}
		}
	}
	return 0
}
