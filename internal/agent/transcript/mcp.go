package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

// session gathers the JSON-RPC messages between a client and its MCP servers.
type session struct {
	Run
	pending   map[rpcID][]request
	tasks     map[rpcID]int    // the call that started each
	needInput map[string][]int // the calls that wait for a retry, by server and callKey
	early     []*node          // replies that were logged ahead of their request
	period    period
	bytes     int
	isMCP     bool
	ordered   bool // several recorders wrote it, so only the times give the order
}

type rpcID struct{ server, id string }

func (id rpcID) clone() rpcID { return rpcID{strings.Clone(id.server), strings.Clone(id.id)} }

type request struct {
	sender string
	method string
	call   int // the one that its reply answers, or -1
}

// route says how a message travelled. A sender is any label that tells the two sides apart.
type route struct {
	server, sender string
	at             time.Time
}

func newSession(r Run) *session {
	return &session{Run: r, pending: map[rpcID][]request{}, tasks: map[rpcID]int{}}
}

func (s *session) isRun() bool { return s.isMCP }

func (s *session) size() int { return s.bytes }

func (s *session) message(n *node, p route) {
	s.period.include(p.at)
	id := rpcID{server: p.server}
	if v := n.Get("id"); v != nil {
		id.id = v.Raw
	}
	method := n.Get("method").Str()
	if method == "" && n.Member("result") == nil && n.Member("error") == nil {
		s.cannotRead(atLine(n, "this JSON-RPC message has no `method`, `result` or `error`"))
	}
	if method == "" && id.id != "" && p.sender == sdkRead && len(s.pending[id]) == 0 {
		kept, _ := jsontree.Parse(strings.Clone(n.Raw), n.Line) // it was parsed before
		s.early, s.bytes = append(s.early, kept), s.bytes+len(n.Raw)
		return
	}
	if method == "" {
		s.reply(id, n.Member("result"), n.Get("error"), p)
		return
	}
	params := n.Get("params")
	s.isMCP = s.isMCP || strings.HasPrefix(method, "tools/") || method == "server/discover" || params.Get("protocolVersion").IsString()
	r := request{sender: strings.Clone(p.sender), method: strings.Clone(method), call: -1}
	switch method {
	case "notifications/tasks", "notifications/tasks/status":
		s.taskState(params, p)
	case "tasks/result":
		if call, known := s.tasks[rpcID{p.server, params.Get("taskId").Str()}]; known {
			r.call = call
		}
	case "tools/call":
		r.call = s.call(n, params, p)
	default:
		if _, isCall := asCall(params); isCall && method != "prompts/get" && !strings.HasPrefix(method, "notifications/") {
			s.cannotRead(atLine(n, "the unknown method `%s` may be a tool call", excerpt(method)))
		}
	}
	if id.id != "" || method == "tools/call" {
		id = id.clone()
		s.pending[id], s.bytes = append(s.pending[id], r), s.bytes+recordBytes
		s.takeEarly(p)
	}
}

// takeEarly reads the replies that waited for the next request. The Go SDK logs a request after sending it, so a quick reply comes first.
func (s *session) takeEarly(p route) {
	p.sender = sdkRead
	for _, n := range s.early {
		s.reply(rpcID{p.server, n.Get("id").Raw}, n.Member("result"), n.Get("error"), p)
	}
	s.early = nil
}

func (s *session) reply(id rpcID, result, failure *node, p route) {
	s.define(result.Get("tools"))
	r, ok := s.claim(id, result, p.sender)
	switch {
	case !ok && (result.Get("content").IsList() || result.Get("structuredContent") != nil) && !answersServer(result):
		s.cannotRead(atLine(result, "a tool result (id %s) answers no recorded call", excerpt(id.id)))
	case !ok:
	case r.call < 0:
		s.taskState(result, p)
	case !s.startTask(p.server, result, r.call):
		s.answer(r.call, result, failure, p)
	}
}

func (s *session) answer(call int, result, failure *node, p route) {
	c := &s.Calls[call]
	c.Result, c.Error, c.Duration = unwrap(cmp.Or(failure, result)), failure != nil || flagsError(result), between(c.Start, p.at)
	s.bytes += len(c.Result)
	if result.Get("resultType").Str() == "input_required" {
		key := c.Server + callKey(c.Name, c.Args)
		s.needInput = put(s.needInput, key, append(s.needInput[key], call))
	}
}

// claim takes the request that a reply answers. Each side numbers its own
// requests, so where the log does not say who spoke, the reply's shape does.
func (s *session) claim(id rpcID, result *node, sender string) (request, bool) {
	waiting, best := s.pending[id], -1
	for i, r := range slices.Backward(waiting) {
		if sender != "" && r.sender == sender {
			continue
		}
		fits := result == nil || fromServer(r.method) == answersServer(result)
		if fits || best < 0 {
			best = i
		}
		if fits {
			break
		}
	}
	if best < 0 {
		return request{}, false
	}
	r := waiting[best]
	s.bytes -= recordBytes
	if delete(s.pending, id); len(waiting) > 1 {
		s.pending[id.clone()] = slices.Delete(waiting, best, best+1)
	}
	return r, true
}

func fromServer(method string) bool {
	return method == "sampling/createMessage" || method == "elicitation/create" || method == "roots/list" || method == "ping"
}

func answersServer(result *node) bool {
	return !result.IsSet() || result.Get("role", "action", "roots") != nil
}

func (s *session) finish() *Run {
	s.takeEarly(route{})
	if s.ordered {
		s.sortCalls(nil)
	}
	s.Latency = s.period.length()
	return new(s.Run)
}
