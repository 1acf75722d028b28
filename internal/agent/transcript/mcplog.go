package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const formatMCP = "mcp"

// The Go SDK's log starts each line with one of these.
const sdkRead, sdkWrite = "read:", "write:"

// mcpReader reads evalgate's recordings, and other logs of MCP traffic: bare, in a wrapper, or after a text prefix.
type mcpReader struct{ base }

func (mcpReader) record(f *finder, n *node) ([]*conversation, bool) {
	return nil, (f.recording(n) || f.rpc(n)) && f.logged(n)
}

// rpc takes a JSON-RPC message, and reports whether n is one.
func (f *finder) rpc(n *node) bool {
	if !f.isRPC(n) {
		return false
	}
	p, id := prefixRoute(f.prefix), f.identify(n)
	for _, wrapper := range slices.Backward(f.around) {
		p.fill(wrapper)
		id.merge(f.identify(wrapper))
	}
	p.fill(n)
	s := gather(f, logKey{formatMCP, id.task, f.path}, n, newSession)
	s.Task = cmp.Or(s.Task, strings.Clone(id.task))
	s.message(n, p)

	// Inspectors keep a request and its result side by side, with no id.
	if n.Get("method") != nil && n.Get("id") == nil {
		result, failure := n.Get("result", "response"), n.Get("error")
		if len(f.around) > 0 && result == nil && failure == nil {
			wrapper := f.around[len(f.around)-1]
			result, failure = wrapper.Get("response", "result"), wrapper.Get("error")
		}
		if result.Get("jsonrpc") == nil && (result != nil || failure != nil) {
			s.reply(rpcID{server: p.server}, cmp.Or(result.Get("result"), result), cmp.Or(failure, result.Get("error")), route{})
		}
	}
	return true
}

func (f *finder) isRPC(n *node) bool {
	method := n.Get("method").Str()
	replies := n.Member("id") != nil && (n.Member("result") != nil || n.Get("error") != nil)
	if n.Get("jsonrpc") != nil {
		return method != "" || replies || n.Get("params") != nil || strings.Contains(n.Raw, `"tools/call"`)
	}
	// Some logs leave out the version; a wrapper may repeat the method of the message inside it.
	bare := method == "tools/call" && n.Get("params").Get("name") != nil || method == "tools/list" ||
		replies && len(f.logs.inFile) > 0 && f.logs.inFile[0].key.format == formatMCP
	return bare && (!strings.Contains(n.Raw, "jsonrpc") || strings.Count(n.Raw, "tools/call") == 1 && !containsAny(n.Raw, `"result`, `"error`))
}

// fill takes from a wrapper what p lacks.
func (p *route) fill(wrapper *node) {
	p.sender = cmp.Or(p.sender, wrapper.Get("direction", "sender", "dir", "from").Str())
	p.server = cmp.Or(p.server, wrapper.Get("server", "server_name", "serverName").Str())
	if p.at.IsZero() {
		p.at = readTime(wrapper.Get("timestamp", "time", "ts"))
	}
	if offset := duration(wrapper.Get("t_offset_ms", "offset_ms"), time.Millisecond); offset != nil && p.at.IsZero() {
		p.at = time.Unix(0, 0).UTC().Add(*offset)
	}
}

// prefixRoute reads a prefix such as "2026-01-05T10:00:00Z [files] [info] Message from client: ".
func prefixRoute(prefix string) (p route) {
	if prefix == "" {
		return p
	}
	words := strings.Fields(strings.NewReplacer("[", " ", "]", " ").Replace(prefix))
	if len(words) == 1 && (words[0] == sdkRead || words[0] == sdkWrite) {
		p.sender = words[0]
	}
	if len(words) > 0 {
		p.at = parseTime(words[0])
	}
	if len(words) > 1 && p.at.IsZero() {
		p.at = parseTime(words[0] + " " + words[1])
	}
	before, after, isDesktop := strings.Cut(prefix, "Message from ")
	if !isDesktop {
		return p
	}
	p.sender = strings.TrimSpace(after)
	for _, bracketed := range strings.Split(before, "[")[1:] {
		if name, _, _ := strings.Cut(bracketed, "]"); name != "info" && name != "debug" {
			p.server = name
		}
	}
	return p
}
