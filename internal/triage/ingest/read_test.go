package ingest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/evalgate/evalgate/internal/filetest"
)

// result is what reading gave, with the folder taken off the messages.
type result struct {
	items           []Item
	notices, faults []string
}

func readAll(dir string, paths []string, o Options) (r result) {
	for item, err := range Read(paths, o) {
		if err == nil {
			r.items = append(r.items, item)
			continue
		}
		said := filepath.ToSlash(strings.TrimPrefix(err.Error(), dir+string(filepath.Separator)))
		if _, ok := errors.AsType[Notice](err); ok {
			r.notices = append(r.notices, said)
		} else {
			r.faults = append(r.faults, said)
		}
	}
	return r
}

func read(t testing.TB, name, content string) result {
	t.Helper()
	dir := t.TempDir()
	return readAll(dir, []string{filetest.Write(t, filepath.Join(dir, name), content)}, Options{})
}

func (r result) each(pick func(Item) string) (all []string) {
	for _, item := range r.items {
		all = append(all, pick(item))
	}
	return all
}

func id(i Item) string   { return i.ID }
func kind(i Item) string { return i.Kind }

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestFormatIsRecognisedWithoutAName(t *testing.T) {
	for content, want := range map[string][]string{
		`{"id":1,"subject":"a"}` + "\n" + `{"id":2,"subject":"b"}`:                     {Ticket, Ticket},
		`[{"subject":"a","severity":"critical"}]`:                                      {Ticket},
		`{"id":"T1","body":"down","level":"critical"}`:                                 {Ticket},
		`{"message":"Please refund me","severity":"critical"}`:                         {Ticket},
		"id;subject;body\n1;a;b\n":                                                     {Ticket},
		"From: a@example.com\nSubject: hello\n\nText":                                  {Mail},
		"From a@example.com Thu Mar  5 09:15:00 2026\nSubject: hello\n\nText":          {Mail},
		"[2026-03-05 09:15:00] app.ERROR: a\n[2026-03-05 09:15:01] app.INFO: b":        {Log},
		"starting\n" + `{"level":"error","msg":"a"}`:                                   {Log},
		`[{"level":"error","message":"a"},{"level":"info","message":"b"}]`:             {Log},
		"time,level,message\n2026-03-05 09:15:00,ERROR,a\n2026-03-05 09:15:01,INFO,b":  {Log},
		"The export fails.\nIt prints this:\n2026-03-05 09:15:00 ERROR no\nWhy is it?": {Ticket},
		"Error: I cannot sign in":                                                      {Ticket},
		"[urgent] the site is down":                                                    {Ticket},
		"":                                                                             nil,
	} {
		r := readAll("", []string{"-"}, Options{Stdin: strings.NewReader(content)})
		same(t, content, r.each(kind), want)
		same(t, "faults", r.faults, nil)
	}
}

func TestAFolderIsWalkedPastWhatItCannotRead(t *testing.T) {
	dir := t.TempDir()
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write([]byte("ERROR rotated\n"))
	z.Close()
	for name, content := range map[string]string{
		"a/app.log.2.gz": zipped.String(), "b.txt": "The site is down", "c.png": "\x89PNG\x00\x00\x00", "d.csv": "x,y\n1,2\n", "e.eml": "", "f.log": "INFO a\rERROR b\r",
		".git/f.txt": "hidden", "README.txt": "about", "state/outbox.jsonl": `{"subject":"sent"}`,
	} {
		filetest.Write(t, filepath.Join(dir, name), content)
	}
	r := readAll(dir, []string{dir, filepath.Join(dir, "c.png"), filepath.Join(dir, "absent")}, Options{Exclude: filepath.Join(dir, "state")})
	same(t, "items", r.each(id), []string{"app.log.2.gz:1", "b.txt:1"})
	same(t, "notices", places(r.notices), []string{"c.png", "d.csv:1", "e.eml:1", "f.log:1"})
	same(t, "faults", places(r.faults), []string{"c.png", "absent"})
}

func places(messages []string) (all []string) {
	for _, m := range messages {
		place, _, _ := strings.Cut(m, ": ")
		all = append(all, place)
	}
	return all
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"[\n {\"subject\":\"a\"},\n {\"subject\":},\n {\"fields\":{\"description\":{\"type\":\"doc\",\"content\":[]}}}\n]",
		"id,subject,created\n1,\"a,05/Mar/26 9:15 AM\n2,b,1772702100\n",
		"From: a@example.com\nSubject: Fwd: x\nContent-Type: text/html\n\n<p>On 5 March, b wrote:<blockquote>c<br>-- <br>d",
		"E0305 09:15:00.1 1 a.go:1] x\n<11>y\n2026-03-05 09:15:00 ERROR a Traceback (most recent call last):\n2026-03-05 09:15:00 ERROR a   File\n",
		"{\"log\":\"level=error msg=\\\"a\\\"\",\"stream\":\"x\"}\nweb | {\"level\":50}\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, format := range []string{"", "tickets", "mbox", "log"} {
			for _, item := range readAll("", []string{"-"}, Options{Format: format, Stdin: strings.NewReader(content)}).items {
				if all := item.ID + item.Text() + item.Requester; item.ID == "" || !utf8.ValidString(all) || strings.Contains(all, "\x00") {
					t.Errorf("as %q: %#v", format, item)
				}
				if _, err := item.ReceivedAt.MarshalJSON(); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
