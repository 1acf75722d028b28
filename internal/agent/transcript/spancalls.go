package transcript

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// The calls of a trace are its tools' spans. The model's messages fill in what those did not record.

// requestedCall is a call in a model's output.
type requestedCall struct {
	Call
	hosted  bool // the provider ran it, so it has no span
	matched bool
}

func argumentsOrNil(n *node) json.RawMessage {
	if n == nil {
		return nil
	}
	return arguments(n)
}

// addCall takes a tool's span.
func (t *trace) addCall(s *span, when period, failed bool) {
	c := s.call
	c.Start, c.Duration, c.Error = when.start, between(when.start, when.end), c.Error || failed
	t.logs.hasToolSpans = true
	t.isAgent, t.bytes = true, t.bytes+len(c.Args)+len(c.Result)
	// What the messages say of the call is no longer needed.
	if c.ID != "" && s.exact && c.Args != nil && c.Result != nil {
		t.bytes -= len(t.args[c.ID]) + len(t.results[c.ID])
		t.complete[c.ID] = true
		delete(t.args, c.ID)
		delete(t.results, c.ID)
	}
}

// addRequests takes the calls in one output of the model. Nested spans repeat an output.
func (t *trace) addRequests(out *conversation, when period) {
	batch := len(t.requested) + 1
	for i := range out.events {
		e := &out.events[i]
		if e.kind != toolCall {
			continue
		}
		key := e.signature()
		if e.id == "" && e.hosted {
			key += when.start.String()
		}
		if t.isRequested[key] {
			continue
		}
		r := &requestedCall{Call: newCall(e), hosted: e.hosted}
		if r.Start, r.Batch = when.start, batch; r.ID != "" && !r.hosted {
			r.Args = nil // they are in t.args
		}
		t.requested, t.isRequested, t.bytes = append(t.requested, r), put(t.isRequested, key, true), t.bytes+recordBytes+len(r.Args)
	}
}

func (t *trace) collectCalls() {
	slices.SortStableFunc(t.requested, func(a, b *requestedCall) int { return a.Start.Compare(b.Start) })
	byID, byName := map[string]*requestedCall{}, map[string][]*requestedCall{}
	for _, r := range t.requested {
		byID[r.ID], byName[r.Name] = r, append(byName[r.Name], r)
	}
	delete(byID, "")
	isCopy, spans := t.copies(), map[string]int{}
	tools := slices.DeleteFunc(slices.Clone(t.order), func(s *span) bool { return s.call == nil || isCopy(s) || s.mergeIntoCaller() })
	for _, s := range tools {
		spans[s.call.Name]++
	}
	seen := map[string]int{}
	for _, s := range tools {
		c, r := *s.call, byID[s.call.ID]
		// Without an id, the requests of a tool are its spans' in order, if there are as many.
		if same := byName[c.Name]; r == nil && len(same) == spans[c.Name] && (c.ID == "" || same[seen[c.Name]].ID == "") {
			r = same[seen[c.Name]]
		}
		if seen[c.Name]++; r != nil {
			r.matched, c.Batch = true, r.Batch
			c.ID, c.Args = cmp.Or(c.ID, r.ID), orElse(c.Args, r.Args)
		}
		c.Args, c.Result = orElse(c.Args, t.args[c.ID]), orElse(c.Result, t.results[c.ID])
		if c.ArgsUnknown = c.Args == nil || string(c.Args) == "null"; c.ArgsUnknown {
			if c.Args = arguments(nil); s.mayHoldArgs != "" {
				t.cannotRead(s.mayHoldArgs)
			}
		}
		t.Calls = append(t.Calls, c)
	}
	for _, r := range t.requested {
		switch {
		case r.matched:
		case r.hosted:
			r.Result = t.results[r.ID]
			t.Calls = append(t.Calls, r.Call)
		case t.results[r.ID] != nil && len(tools) > 0 && spans[r.Name] == 0 && !r.Steers():
			t.cannotRead("the model was given a result of `" + excerpt(r.Name) + "`, which has no span; instrument that tool too")
		case spans[r.Name] == 0:
			r.Args, r.Result = orElse(r.Args, t.args[r.ID]), t.results[r.ID]
			r.ArgsUnknown = r.Args == nil
			t.Unconfirmed = append(t.Unconfirmed, r.Call)
		}
	}
}

// Steers reports whether the call is a framework's handoff or final output, for which no tool runs.
func (c Call) Steers() bool {
	return strings.HasPrefix(c.Name, "transfer_to_") || strings.HasPrefix(c.Name, "final_result")
}

// copies tells which of the spans that only look like tools' repeat another, by their place, their tool or their id.
func (t *trace) copies() func(*span) bool {
	names, around, first := map[string]bool{}, map[*span]bool{}, map[string]*span{}
	for _, s := range t.order {
		if s.exact {
			names[s.call.Name], around[s.parent] = true, true
		} else if s.call != nil && s.call.ID != "" && first[s.call.ID] == nil {
			first[s.call.ID] = s
		}
	}
	return func(s *span) bool {
		return !s.exact && (names[s.call.Name] || around[s] || cmp.Or(first[s.call.ID], s) != s || s.nearest(func(p *span) bool { return p.exact }) != nil)
	}
}

// mergeIntoCaller reports whether a tool's span lies inside another of the same call, as an MCP server's does
// inside its client's, or where two libraries trace one tool. The outer span gets what only this one recorded.
func (s *span) mergeIntoCaller() bool {
	outer := s.parent.nearest(func(p *span) bool { return p.exact && !p.merged || p.needsUsage })
	if outer == nil || outer == s || !outer.exact || outer.call.Name != s.call.Name {
		return false
	}
	c, o := s.call, outer.call
	if c.ID != "" && o.ID != "" {
		s.merged = c.ID == o.ID
	} else {
		s.merged = s.overMCP || c.Args != nil && c.repeats(*o)
	}
	if s.merged {
		o.ID, o.Args, o.Result, o.Error = cmp.Or(o.ID, c.ID), orElse(o.Args, c.Args), orElse(o.Result, c.Result), o.Error || c.Error
	}
	return s.merged
}

// showsCallOrUsage reports whether a value has a name that only a tool's span or a count of tokens has.
func showsCallOrUsage(n *node) bool {
	return n != nil && containsAny(n.Raw, `"gen_ai.usage.`, `"llm.token_count.`, `"ai.usage.`,
		`"gen_ai.tool.name"`, `"tool.name"`, `"ai.toolCall`, `"execute_tool`, `"tools/call`, `"TOOL"`)
}

// accountForSpan searches the keys of a span in which neither a call nor usage was found. Spans around a call are often named after it.
func (t *trace) accountForSpan(n *node) {
	for member := range n.All {
		isKnown := member == attributeList(n) || containsAny(strings.ToLower(member.Key), "events", "logs", "links", "resource", "child", "spans", "attributes.")
		isName := member.IsString() && containsAny(member.Raw, `"tools/call`, `"execute_tool`)
		if !isKnown && !isName && showsCallOrUsage(member) {
			t.isAgent = true
			t.cannotRead(atLine(member, "the key `%s` of a span shows a tool call or tokens in an unknown shape", excerpt(member.Key)))
		}
	}
}

// isKnownAttribute reports whether an attribute is read, or holds a request or a setting, which make no call.
func isKnownAttribute(name string) bool {
	for _, prefix := range [...]string{"gen_ai.output", "gen_ai.completion", "llm.output_messages", "output.", "gcp.vertex.agent.", "ai.response.", "ai.toolCall.",
		"traceloop.", "gen_ai.tool.call.", "tool.", "metadata", "langsmith.metadata.", "logfire.", "final_result", "events", "retrieval.", "exception."} {
		if strings.HasPrefix(name, prefix) && (len(name) == len(prefix) || prefix[len(prefix)-1] == '.' || strings.IndexByte(".s_", name[len(prefix)]) >= 0) {
			return true
		}
	}
	return usageName(name) != "" || containsAny(name, "request", "messages", "history", "definition", "schema", "tools", "instruction", "invocation_param", "config") ||
		containsAny(name, "input", "prompt") && !strings.Contains(name, "token")
}

// account searches the attributes that no convention defines, in a span that is not a tool's.
func (a attributes) account(conv *conversation) {
	var names []string
	for name, n := range a {
		if n != nil && !strings.HasPrefix(n.Raw, `"`+mergedTools) && (len(n.Kids) > 0 || n.MayHoldJSON() || strings.Contains(name, "ool") || strings.Contains(name, "oken")) && !isKnownAttribute(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for i, name := range names {
		n := *a[name]
		if n.Key = name; i > 0 && strings.HasPrefix(name, names[i-1]+".") && len(a[names[i-1]].Kids) > 0 {
			names[i] = names[i-1] // it lies inside the one before
		} else if strings.HasSuffix(plainName(name), "toolname") && n.IsString() {
			conv.suspects = append(conv.suspects, suspect{name: strings.Clone(n.Str()), note: atLine(&n, "the unknown attribute `%s` may name a tool call", excerpt(name))})
		} else {
			conv.search(&n, name, 0)
		}
	}
}

// mayHoldArgs names an attribute of a tool's span that no convention defines, and that may be its arguments.
func (a attributes) mayHoldArgs() string {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		n, plain := a[name], plainName(name)
		if n.MayHoldJSON() && n.Inner().IsObject() && n.Inner().IsSet() && !containsAny(plain, "output", "result", "response", "schema", "metadata", "definition", "description", "request", "toolparameters", "config") ||
			n.IsSet() && len(n.Kids) == 0 && containsAny(plain, "args", "argument") && !strings.HasPrefix(name, "gcp.vertex.agent.") {
			return atLine(n, "the unknown attribute `%s` of a tool's span may hold its arguments", excerpt(name))
		}
	}
	return ""
}
