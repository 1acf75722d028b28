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
	weak     bool // it may well be something else, so it counts only in a run with no calls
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
	for member := range n.All {
		conv.search(member, label, depth+1)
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
func (r *Run) resolve(suspects []suspect) {
	if len(suspects) == 0 {
		return
	}
	// By name, and by callKey: whether such a call has no id, and so may be any suspect's.
	ids, anonymous := map[string]bool{}, map[string]bool{}
	for _, c := range r.Calls {
		ids[c.ID] = true
		for _, key := range [...]string{c.Name, callKey(c.Name, c.Args)} {
			anonymous[key] = anonymous[key] || c.ID == ""
		}
	}
	total, complete := r.Tokens()
	counts := map[int64]bool{}
	for _, u := range r.Usage {
		for _, n := range [...]int64{u.Input, u.Output, u.Input + u.Output, u.CacheRead, u.CacheWrite, u.Input - u.CacheRead - u.CacheWrite} {
			counts[n] = true
		}
	}
	for _, s := range suspects {
		noID, same := anonymous[cmp.Or(s.call, s.name)]
		isCopy := s.id != "" && ids[s.id] || same && (s.id == "" || noID) || s.weak && len(r.Calls) > 0
		if s.tokens > 0 {
			isCopy = counts[s.tokens] || complete && s.tokens <= total.Input+total.Output
		}
		if !isCopy || len(suspects) > maxSuspects {
			r.cannotRead(s.note)
		}
	}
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
	return containsAny(plainName(key), "meta", "provider", "cachecontrol", "caller", "extra", "output", "result", "error", "view", "approval", "task", "inputresponses", "requeststate", "signature", "servertoolcall")
}
