package recorder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// maxMessage bounds the memory for one message. A longer one is still passed on.
const maxMessage = 64 << 20

// tap records the two streams of one session.
type tap struct {
	file     *File
	fallback string // the server's name, if it gives none

	mu     sync.Mutex
	source Source
	held   []heldMessage // the handshake, until the server has given its name
}

type heldMessage struct {
	at      time.Time
	from    Direction
	message []byte
}

func (t *tap) record(from Direction, message []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.source.Server != "" {
		t.file.Write(t.source, time.Now(), from, message)
		return
	}
	t.held = append(t.held, heldMessage{time.Now(), from, bytes.Clone(message)})
	const mostHeld = 1000
	first, result := gjson.GetBytes(t.held[0].message, "method").Str, gjson.GetBytes(message, "result")
	handshake := t.held[0].from == Server || first == "initialize" || first == "server/discover"
	if result.Exists() || !handshake || len(t.held) == mostHeld {
		t.release(serverName(result))
	}
}

// serverName reads the name that a server gives itself in its answer to the handshake.
func serverName(result gjson.Result) string {
	return cmp.Or(result.Get("serverInfo.name").Str, result.Get(`_meta.io\.modelcontextprotocol/serverInfo.name`).Str)
}

func (t *tap) release(name string) {
	t.source.Server = cmp.Or(t.source.Server, name, t.fallback)
	for _, h := range t.held {
		t.file.Write(t.source, h.at, h.from, h.message)
	}
	t.held = nil
}

func (t *tap) flush() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release("")
}

// splitter cuts a stream into lines, and emits those that are JSON-RPC.
type splitter struct {
	emit     func(message []byte)
	limit    int
	line     []byte
	overlong bool
}

func (s *splitter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if s.overlong = s.overlong || len(s.line)+len(part) > s.limit; !s.overlong {
			s.line = append(s.line, part...)
		}
		if part[len(part)-1] == '\n' {
			s.end()
		}
	}
	return len(p), nil
}

func (s *splitter) end() {
	line := bytes.TrimSpace(s.line)
	var batch []json.RawMessage
	switch {
	case s.overlong:
		// This is no JSON-RPC, so the gate reports the run as not understood.
		s.emit([]byte(`"left out: the message is over the recorder's size limit"`))
	case bytes.HasPrefix(line, []byte("[")) && json.Unmarshal(line, &batch) == nil:
	case json.Valid(line):
		batch = append(batch, line)
	}
	for _, message := range batch {
		if message[0] == '{' && (gjson.GetBytes(message, "jsonrpc").Exists() || gjson.GetBytes(message, "id").Exists()) {
			s.emit(message)
		}
	}
	s.line, s.overlong = s.line[:0], false
}
