package transcript_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/filetest"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	ways := map[string]func([]byte) []byte{
		"BOM":  func(b []byte) []byte { return append([]byte("\ufeff"), b...) },
		"CRLF": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
		"UTF-16": func(b []byte) []byte {
			b, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(b)
			return b
		},
		"no last newline": func(b []byte) []byte { return bytes.TrimSuffix(b, []byte("\n")) },
	}
	for _, s := range samples(t) {
		for way, save := range ways {
			if len(s.files) > 1 || strings.HasPrefix(s.name, "keyed") {
				continue
			}
			if got := describe(t, transcript.Options{}, txtar.File{Name: s.name, Data: save(s.files[0].Data)}); got != s.want {
				t.Errorf("%s with %s:\n%s\nwant:\n%s", s.name, way, got, s.want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		strings.Repeat("[", 1_000_000):     "error f.json:1: the JSON is nested deeper than the limit of 500 levels\n",
		strings.Repeat(`{"a":`, 1_000_000): "error f.json:1: the JSON is nested deeper than the limit of 500 levels\n",
		"{\"a\":1}\n{\"b\":\"caf\xe9\"}\n": "error f.json:2: the text is not UTF-8 (an older encoding, such as Windows-1252?)\n",
	} {
		if got := describe(t, transcript.Options{}, txtar.File{Name: "f.json", Data: []byte(content)}); got != want {
			t.Errorf("%.20q: got %q, want %q", content, got, want)
		}
	}
}

func TestUnwrap(t *testing.T) {
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"x"}],"structuredContent":{"n":1.0}}`:  `{"n":1.0} false`,
		`{"content":[{"type":"text","text":" [1] "}],"isError":true}`:             `[1] true`,
		`{"content":[{"type":"text","text":"a <b>"},{"type":"text","text":"c"}]}`: `"a <b>\nc" false`,
		`{"content":[{"type":"resource","resource":{"text":"7"}}]}`:               `7 false`,
		`{"content":[]}`: `[] false`,
	} {
		payload, failed := transcript.Unwrap(json.RawMessage(result))
		if got := fmt.Sprintf("%s %v", payload, failed); got != want {
			t.Errorf("%s: got %s, want %s", result, got, want)
		}
	}
}

// turns writes n calls with their results, as chat messages.
func turns(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `,{"role":"assistant","tool_calls":[{"id":"c%d","function":{"name":"get","arguments":"{\"n\":%[1]d}"}}]}`, i)
		fmt.Fprintf(&b, `,{"role":"tool","tool_call_id":"c%d","content":"{\"text\":\"%s\"}"}`, i, strings.Repeat("word ", 60))
	}
	return `"messages":[{"role":"user","content":"Go"}` + b.String() + "]"
}

// requestLog writes n requests, each of which repeats those before.
func requestLog(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `{"request":{%s},"response":{"choices":[{"message":{"tool_calls":[{"id":"c%d","function":{"name":"get"}}]}}]}}`+"\n", turns(i), i)
	}
	return b.String()
}

func countAll(t testing.TB, path string) (runs, calls int) {
	for run, err := range transcript.Read(path, transcript.Options{}) {
		if err != nil || run.Unread != nil {
			t.Fatal(run, err)
		}
		runs, calls = runs+1, calls+len(run.Calls)
	}
	return runs, calls
}

type largeFile struct {
	name, content string
	runs, calls   int
}

func largeFiles(scale int) []largeFile {
	run := "{" + turns(10) + "}"
	return []largeFile{
		{"lines", strings.Repeat(run+"\n", 100*scale), 100 * scale, 1000 * scale},
		{"list", "[" + strings.Repeat(run+",", 100*scale-1) + run + "]", 100 * scale, 1000 * scale},
		{"one run", "{" + turns(1000*scale) + "}", 1, 1000 * scale},
		{"request log", requestLog(30 * scale), 1, 30 * scale},
	}
}

func TestLargeFiles(t *testing.T) {
	for _, f := range largeFiles(2) {
		if runs, calls := countAll(t, filetest.Temp(t, "f.json", f.content)); runs != f.runs || calls != f.calls {
			t.Errorf("%s: %d runs with %d calls, want %d with %d", f.name, runs, calls, f.runs, f.calls)
		}
	}
}

// Runs that a later request might continue are held back, but only so many.
func TestHeldRunsKeepTheirOrder(t *testing.T) {
	const total = 17_000
	var b strings.Builder
	for i := range total {
		fmt.Fprintf(&b, `{"task_id":%d,"input":[{"role":"user","content":"Go"}],"output":[{"role":"assistant","content":"Done"}]}`+"\n", i)
	}
	seen := 0
	for run, err := range transcript.Read(filetest.Temp(t, "f.json", b.String()), transcript.Options{}) {
		if err != nil || run.Task != fmt.Sprint(seen) {
			t.Fatalf("run %d: %v, %v", seen, run, err)
		}
		seen++
	}
	if seen != total {
		t.Errorf("got %d runs, want %d", seen, total)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, scale := range []int{1, 10} {
		for _, f := range largeFiles(scale) {
			b.Run(fmt.Sprintf("%s/%dx", f.name, scale), func(b *testing.B) {
				path := filetest.Temp(b, "f.json", f.content)
				b.SetBytes(int64(len(f.content)))
				for b.Loop() {
					countAll(b, path)
				}
			})
		}
	}
}

func TestInspectArchives(t *testing.T) {
	const sample = `{"id":"a","epoch":1,"target":"7","messages":[{"role":"user","content":"Go"},{"role":"assistant","content":"7"}],"scores":{"s":{"value":{"x":"P","y":true}}}}`
	for want, entries := range map[string][]string{
		"inspect \"Go\" → \"7\" task=a scores=map[s.x:0.5 s.y:1]\n": {"header.json", `{"status":"success"}`, "samples/a.json", "{", "samples/a.json", sample},
		`unread line 1: the log has the status "started"`:           {"_journal/start.json", "{}", "samples/a.json", sample},
		"error f.eval: samples/a.json: not valid JSON":              {"header.json", "{}", "samples/a.json", "{"},
		"error f.eval: this zip archive is not an Inspect log":      {"run.json", sample},
		"no agent run in this file":                                 {"header.json", `{"status":"success"}`},
	} {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for entry := range slices.Chunk(entries, 2) {
			w, _ := archive.Create(entry[0])
			fmt.Fprint(w, entry[1])
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		if got := describe(t, transcript.Options{}, txtar.File{Name: "f.eval", Data: data.Bytes()}); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := describe(t, transcript.Options{}, txtar.File{Name: "f.eval", Data: data.Bytes()[:data.Len()-30]}); !strings.Contains(got, "damaged or incomplete") {
			t.Errorf("cut short: got %q", got)
		}
	}
}
