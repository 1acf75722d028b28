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

// replyEnd is where a run stood after one of a cassette's replies.
type replyEnd struct{ tail, calls, batch int }

// extend adds what is new in conv.
func (ch *chain) extend(conv *conversation) {
	from, end := ch.repeated(conv)
	ch.adoptIDs(conv.events[:from], end)
	for i := from; i < conv.replyAt && len(ch.run.Calls) > 0; i++ {
		conv.events[i].uniqueID = true // the client may have rewritten the history around it
	}
	if ch.add(conv, from); conv.usageOnly {
		return
	}
	ch.anchors, ch.tail = anchors(conv.events), len(conv.events)-lastOutput(conv.events)-1
	ch.background = ch.background || conv.pending != ""
	if conv.cassette && lastOutput(conv.events) >= conv.replyAt {
		key := endKey(conv.events, ch.anchors[1])
		ch.ends = put(ch.ends, key, append(ch.ends[key], ch.end()))
	}
}

func (ch *chain) end() replyEnd { return replyEnd{ch.tail, len(ch.run.Calls), ch.batches} }

func endKey(events []event, output string) string {
	key := keyOf(firstUserText(events), output)
	return string(key[:])
}

// repeated counts the events at the start of conv that the run already has, and finds the reply that they end with.
func (ch *chain) repeated(conv *conversation) (int, replyEnd) {
	history, end := conv.events[:conv.replyAt], ch.end()
	last := lastOutput(history)
	// A cassette may hold conversations that ran side by side, so its latest reply need not be the one continued.
	if last >= 0 && ch.ends != nil && history[last].signature() != ch.anchors[0] {
		key := endKey(history, history[last].content())
		if ends := ch.ends[key]; len(ends) > 0 {
			at := max(slices.IndexFunc(ends, ch.awaitsResult), 0)
			ch.ends[key] = ends[at:]
			return min(last+1+ends[at].tail, len(history)), ends[at]
		}
	}
	if ch.anchors[0] == "" {
		return min(ch.tail, len(history)), end
	}
	for which, name := range [...]func(*event) string{(*event).signature, (*event).content} {
		for i := last; i >= 0; i = lastOutput(history[:i]) {
			if name(&history[i]) == ch.anchors[which] {
				return min(i+1+ch.tail, len(history)), end
			}
		}
	}
	return 0, end
}

func (ch *chain) awaitsResult(end replyEnd) bool {
	return end.calls > 0 && ch.run.Calls[end.calls-1].Result == nil
}
