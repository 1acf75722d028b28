package transcript

import (
	"cmp"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
)

// What `evalgate record` writes: an MCP message a line, from any number of servers' recorders.

const (
	recordingKey     = "evalgate_recording"
	recordingVersion = 1
)

// recording takes a recorded line, and reports whether n is one.
func (f *finder) recording(n *node) bool {
	version := n.Get(recordingKey)
	if version == nil {
		return false
	}
	if version.Int() != recordingVersion {
		f.refusal = diag.Place{File: f.path, Line: n.Line}.Errorf(
			"this recording has version %s, and this evalgate reads version %d; upgrade evalgate", excerpt(version.Raw), recordingVersion)
		return true
	}
	key := logKey{format: formatMCP, id: n.Get("run").Text()}
	if key.id == "" {
		key.file = f.path
	}
	s := gather(f, key, n, newSession)
	s.isMCP, s.ordered = true, true
	s.Task = cmp.Or(s.Task, strings.Clone(cmp.Or(f.identify(n).task, n.Get("task").Text())))
	p := route{server: n.Get("server").Str(), sender: n.Get("direction").Str(), at: readTime(n.Get("time"))}
	switch message := n.Get("message"); {
	case message.IsObject():
		s.message(message, p)
	case message.IsList():
		for batched := range message.All {
			s.message(batched, p)
		}
	default:
		s.cannotRead(atLine(n, "this line of the recording holds no JSON-RPC message"))
	}
	return true
}

// losesNoCall reports whether enough is left of a recorded line to show that it was no tool call.
func losesNoCall(line string) bool {
	head, message, _ := strings.Cut(strings.ReplaceAll(line, " ", ""), `"message":`)
	if !strings.HasPrefix(head, `{"`+recordingKey) || strings.Count(line, recordingKey) > 1 {
		return false
	}
	if strings.Contains(head, `"direction":"server"`) {
		return true
	}
	// Only the keys before any nested value are the message's own.
	own, _, _ := strings.Cut(strings.TrimPrefix(message, "{"), "{")
	_, method, _ := strings.Cut(own, `"method":"`)
	method, _, whole := strings.Cut(method, `"`)
	return whole && !strings.HasSuffix(method, "/call") || strings.Contains(own, `"result":`) || strings.Contains(own, `"error":`)
}
