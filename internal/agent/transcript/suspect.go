package transcript

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

// A suspect is something under an unknown key that looks like a tool call or like tokens. Loggers keep
// copies of both in many places, so it marks its run as not read only if the run turns out to lack it.
type suspect struct {
	note     string
	id, name string
	call     string // see callKey; empty if it shows no arguments
	tokens   int64
	input    int64 // set if it is a whole usage record
	weak     bool  // it may well be something else: a call counts only in a run with none, and tokens only make the usage incomplete
}

// maxSuspects bounds their memory. Past it, a run is not read.
const maxSuspects = 100_000

// account searches the members of a record other than those that its reader knows.
func (conv *conversation) account(n *node, known ...string) {
	for member := range n.All {
		if (len(member.Kids) > 0 || member.MayHoldJSON() || member.Int() > 0) && !slices.Contains(known, member.Key) {
			conv.search(member, member.Key, 0)
		}
	}
}

// search notes the suspects in an unknown value, which messages refer to as label.
func (conv *conversation) search(n *node, label string, depth int) {
	if n == nil || depth > jsontree.MaxDepth || isReference(n.Key) || n.Key == "properties" || strings.HasSuffix(n.Key, "logprobs") {
		return
	}
	name := plainName(n.Key)
	if n = n.Inner(); len(n.Kids) == 0 {
		if v := count(n); v > 0 && containsAny(name, "tokens", "tokencount") && !countsNoTokens(name) && !containsAny(name, "tokenizer", "saved", "cleared") {
			conv.suspects = append(conv.suspects, suspect{note: atLine(n, "the unknown key `%s` may hold tokens", excerpt(label)), tokens: v})
		}
		return
	}
	if s, ok := asCall(n); ok {
		s.note = atLine(n, "the unknown key `%s` may hold a tool call", excerpt(label))
		conv.suspects = append(conv.suspects, s)
		return
	}
	conv.searchUsage(n, label)
	for member := range n.All {
		conv.search(member, label, depth+1)
	}
}

// searchUsage notes an object that has the counts of a whole request.
func (conv *conversation) searchUsage(n *node, label string) {
	if !containsAny(n.Key, "oken", "usage") && !slices.ContainsFunc(n.Kids, func(m node) bool { return strings.Contains(m.Key, "oken") }) {
		return
	}
	if counts := countTokens(n); counts.input > 0 && counts.output > 0 {
		conv.suspects = append(conv.suspects, suspect{
			note: atLine(n, "`%s` holds usage that matches no request, so the tokens are a lower bound", excerpt(label)), tokens: counts.input + counts.output, input: counts.input, weak: true,
		})
	}
}

// asCall reports whether an object has the shape of a tool call: a name with arguments, or a key or type that only calls have.
func asCall(n *node) (s suspect, ok bool) {
	if !n.IsObject() {
		return s, false
	}
	call := n
	if inner := n.Get("function", "functionCall", "function_call", "toolUse"); inner.IsObject() {
		call = inner
	}
	tool := call.Get("tool_name", "toolName", "tool.name", "function_name", "tool", "function")
	name := cmp.Or(tool, call.Get("name", "action"))
	args := call.Get("arguments", "args", "input", "parameters", "params", "kwargs", "tool_input", "tool_args", "tool.args", "action_input")
	kind := n.Get("type", "part_kind").Str()
	switch {
	case args.Get("properties") != nil || call.Get("description") != nil && (args == nil || args.Key == "parameters"): // a tool's definition
		return s, false
	case name.IsString() && args != nil, call != n && name.IsString():
	case (args != nil || tool.IsString()) && n.Get("tool_call_id", "toolCallId") != nil:
	case args != nil && args.Key == "arguments" && !args.IsList():
	case strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "tool_use") || strings.HasSuffix(kind, "tool-call"):
	default:
		return s, false
	}
	ids := []string{"call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id"}
	s.id, s.name = strings.Clone(cmp.Or(n.Get(ids...), call.Get(ids...)).Text()), strings.Clone(name.Str())
	if args != nil {
		s.call = callKey(s.name, arguments(args))
	}
	return s, true
}

// callKey is equal for calls of one tool with the same arguments, however they were serialised.
func callKey(name string, args json.RawMessage) string {
	var value any
	if json.Unmarshal(args, &value) == nil {
		args, _ = json.Marshal(value)
	}
	key := keyOf(name, string(args))
	return string(key[:])
}

// resolve marks the run as not read for each suspect that is no copy of what it holds.
// Requests is the usage of its single requests, which totals may have replaced.
func (r *Run) resolve(suspects []suspect, requests []usageRecord) {
	if len(suspects) == 0 {
		return
	}
	// By name, and by callKey: whether such a call has no id, and so may be any suspect's.
	names, anonymous := map[string][]string{}, map[string]bool{}
	for _, c := range r.Calls {
		if !slices.Contains(names[c.ID], c.Name) {
			names[c.ID] = append(names[c.ID], c.Name)
		}
		for _, key := range [...]string{c.Name, callKey(c.Name, c.Args)} {
			anonymous[key] = anonymous[key] || c.ID == ""
		}
	}
	total, complete := r.Tokens()
	counts, running := knownCounts(r.Usage, requests)
	for _, s := range suspects {
		noID, same := anonymous[cmp.Or(s.call, s.name)]
		sameID := s.id != "" && slices.ContainsFunc(names[s.id], func(name string) bool { return strings.Contains(name, s.name) || strings.Contains(s.name, name) })
		isCopy := sameID || same && (s.id == "" || noID) || s.weak && len(r.Calls) > 0
		switch fits := complete && s.tokens <= total.Input+total.Output; {
		case s.input > 0:
			isCopy = counts[s.input] || running[s.tokens] || fits && r.Usage[0].Total
		case s.tokens > 0:
			isCopy = counts[s.tokens] || running[s.tokens] || fits
		}
		switch {
		case len(suspects) > maxSuspects || !isCopy && (s.tokens == 0 || !s.weak):
			r.cannotRead(s.note)
		case !isCopy && complete && !total.Missing:
			r.Usage, r.Notes, total.Missing = append(r.Usage, Usage{Missing: true}), append(r.Notes, s.note), true
		}
	}
}

// knownCounts lists the numbers that a copy of the usage could show, and the running totals that loggers also keep.
func knownCounts(usage []Usage, requests []usageRecord) (counts, running map[int64]bool) {
	counts, running = map[int64]bool{}, map[int64]bool{}
	all, soFar := slices.Clone(usage), Usage{}
	for _, request := range requests {
		all, soFar = append(all, request.usage...), sum(append([]Usage{soFar}, request.usage...))
		running[soFar.Input+soFar.Output], running[soFar.Input+soFar.Output-soFar.CacheRead-soFar.CacheWrite] = true, true
	}
	for _, u := range all {
		for _, n := range [...]int64{u.Input, u.Output, u.Input + u.Output, u.CacheRead, u.CacheWrite, u.Input - u.CacheRead, u.Input - u.CacheRead - u.CacheWrite} {
			counts[n] = true
		}
	}
	return counts, running
}

// addSuspects keeps at most one more than the limit.
func addSuspects(to, more []suspect) []suspect {
	return append(to, more[:max(min(len(more), maxSuspects+1-len(to)), 0)]...)
}

// argumentsIn returns a call's arguments, which are under one of the keys. If there are none, an unknown
// key that has a structure may hold them. Otherwise they are empty where the format may leave them out.
func (conv *conversation) argumentsIn(call *node, optional bool, keys ...string) *node {
	args := call.Get(keys...)
	if args.IsSet() && args.Raw != `"{}"` {
		return args
	}
	for member := range call.All {
		if (len(member.Kids) > 0 || member.MayHoldJSON()) && member.Inner().IsSet() && !isCallDetail(member.Key) {
			conv.cannotRead(member, "the unknown key `%s` of a tool call may hold its arguments", excerpt(member.Key))
			return nil
		}
	}
	if args == nil && optional {
		return &node{Raw: "{}"}
	}
	return args
}

func isCallDetail(key string) bool {
	return containsAny(plainName(key), "meta", "provider", "cachecontrol", "caller", "extra", "output", "result", "error", "view", "approval", "task", "inputresponses", "requeststate", "signature", "servertoolcall",
		"events", "duration", "context", "details")
}
