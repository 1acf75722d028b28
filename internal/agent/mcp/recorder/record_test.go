package recorder

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhoSharesARun(t *testing.T) {
	dir := t.TempDir()
	join := func(m member) (string, func()) {
		run, leave := m.join(dir)
		t.Cleanup(leave)
		return run, leave
	}
	for _, c := range []struct {
		why    string
		second member
		shares bool
	}{
		{"the same parent", member{parent: "1", file: "other", server: "b"}, true},
		{"the same file", member{parent: "2", file: "f", task: "t", server: "b"}, true},
		{"neither", member{parent: "2", file: "other", server: "b"}, false},
		{"the same server", member{parent: "1", file: "f", server: "a"}, false},
		{"a server that has ended", member{parent: "1", file: "f", server: "ended"}, false},
		{"another task", member{parent: "1", file: "f", task: "u", server: "b"}, false},
	} {
		run, leave := join(member{parent: "1", file: "f", task: "t", server: "a"})
		_, end := join(member{parent: "1", file: "f", server: "ended"})
		end()
		second, leaveSecond := join(c.second)
		if (second == run) != c.shares {
			t.Errorf("%s: the runs are %s and %s", c.why, run, second)
		}
		leave()
		leaveSecond()
	}
	if left := members(dir); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("%v are left", files)
	}
}

func split(stream []byte, chunk int) (messages []string) {
	s := &splitter{limit: 100, emit: func(m []byte) { messages = append(messages, string(m)) }}
	for part := range slices.Chunk(stream, chunk) {
		_, _ = s.Write(part)
	}
	s.end()
	return messages
}

func TestAnOverlongMessageLeavesAMark(t *testing.T) {
	got := split([]byte(`{"id":"`+strings.Repeat("x", 100)+"\"}\r\n"+`{"id":2}`), 7)
	if len(got) != 2 || !strings.Contains(got[0], "left out") || got[1] != `{"id":2}` {
		t.Errorf("got %q", got)
	}
}

func FuzzSplitter(f *testing.F) {
	f.Add([]byte("log\n{\"jsonrpc\":\"2.0\",\"id\":1}\r\n[{\"id\":2},null]\n{\"id\":\"\xff\"}"), uint8(3))
	f.Fuzz(func(t *testing.T, stream []byte, chunk uint8) {
		whole := split(stream, len(stream)+1)
		if pieces := split(stream, int(chunk)+1); !slices.Equal(whole, pieces) {
			t.Errorf("%q in one piece, %q in many", whole, pieces)
		}
		for _, m := range whole {
			if !json.Valid([]byte(m)) {
				t.Errorf("%q is not JSON", m)
			}
		}
	})
}

// BenchmarkPass is the proxy's cost for a result of 1 KiB.
func BenchmarkPass(b *testing.B) {
	file, err := Open(filepath.Join(b.TempDir(), "run.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	message := []byte(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"` + strings.Repeat("some of a file, ", 64) + `"}]}}` + "\n")
	t := &tap{file: file, source: Source{Run: "run", Server: "files"}}
	for b.Loop() {
		t.pass(Server, io.Discard, bytes.NewReader(message))
	}
}
