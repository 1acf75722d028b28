package ingest

import (
	"strings"
	"testing"
	"time"
)

func TestExportsOfEachSystem(t *testing.T) {
	const tree = `{"type":"doc","version":1,"content":[{"type":"paragraph","content":[{"type":"text","text":"It is "},{"type":"text","text":"down","marks":[{"type":"strong"}]}]}]}`
	for name, c := range map[string]struct{ content, id, requester string }{
		"own.jsonl":        {`{"id":"T1","subject":"Help","body":"It is down","received_at":"2026-03-05T09:15:00Z","requester":"A <a@example.com>"}`, "T1", "a@example.com"},
		"own.yaml":         {"- {id: no, subject: Help, body: It is down, received_at: 2026-03-05 09:15, requester: a}", "no", "a"},
		"zendesk.json":     {`{"tickets":[{"id":9007199254740993,"subject":"Help","description":"It is down","created_at":"2026-03-05T09:15:00Z","requester_id":20}],"next_page":null}`, "9007199254740993", "20"},
		"zendesk-one.json": {`{"ticket":{"id":1,"subject":"Help","description":"It is down","created_at":"2026-03-05T09:15:00Z","requester_id":20,"via":{"source":{"from":{"address":"a@example.com"}}}}}`, "1", "a@example.com"},
		"jira.json":        {`{"issues":[{"id":"100","key":"OPS-1","fields":{"summary":"Help","description":` + tree + `,"created":"2026-03-05T10:15:00.000+0100","reporter":{"displayName":"A","emailAddress":"a@example.com"}}}]}`, "OPS-1", "a@example.com"},
		"jira.csv":         {"Summary,Issue key,Issue id,Labels,Labels,Reporter,Created,Description\nHelp,OPS-1,100,x,y,A,05/Mar/26 9:15 AM,It is down\n", "OPS-1", "A"},
		"github.json":      {`[{"id":99,"number":7,"title":"Help","body":"It is down","created_at":"2026-03-05T09:15:00Z","user":{"login":"a"}}]`, "7", "a"},
		"gh.json":          {`[{"number":7,"title":"Help","body":"It is down","createdAt":"2026-03-05T09:15:00Z","author":{"login":"a","name":"A"}}]`, "7", "a"},
		"freshdesk.json":   {`[{"id":1,"subject":"Help","description":"<div>It is <b>down</b></div>","created_at":"2026-03-05T09:15:00Z","requester_id":20}]`, "1", "20"},
		"servicenow.json":  {`{"result":[{"number":"INC1","short_description":"Help","description":"It is down","opened_at":"2026-03-05 09:15:00","caller_id":{"link":"x","value":"5137"}}]}`, "INC1", "5137"},
		"servicenow-all.json": {`{"result":[{"number":{"display_value":"INC1","value":"INC1"},"short_description":{"display_value":"Help"},"description":{"display_value":"It is down"},` +
			`"opened_at":{"display_value":"03/05/2026 01:15:00","value":"2026-03-05 09:15:00"},"caller_id":{"display_value":"A","value":"5137"}}]}`, "INC1", "A"},
		"slurp.json":     {" [\n[" + `{"number":7,"title":"Help","body":"It is down","created_at":"2026-03-05T09:15:00Z","user":{"login":"a"}}],[]]`, "7", "a"},
		"gitlab.json":    {`[{"id":99,"iid":7,"title":"Help","description":"It is down","created_at":"2026-03-05T09:15:00Z","author":{"name":"A","username":"a"}}]`, "7", "a"},
		"hubspot.json":   {`{"results":[{"id":"7","properties":{"subject":"Help","content":"It is down"},"createdAt":"2026-03-05T09:15:00Z"}]}`, "7", ""},
		"salesforce.csv": {"Case Number,Subject,Description,Date/Time Opened,Contact Email\n007,Help,It is down,2026-03-05 09:15,a@example.com\n", "007", "a@example.com"},
		"excel.csv":      {"\ufeffInbox;;;;\r\n\r\nID; Subject ;Body;Received At;Requester\r\n;;;;\r\n1;Help;It is down;05.03.2026 09:15;a\r\n", "1", "a"},
	} {
		r := read(t, name, c.content)
		same(t, name, r.each(func(i Item) string {
			return strings.Join([]string{i.ID, i.Text(), i.Requester, i.ReceivedAt.Format(time.RFC3339)}, "|")
		}), []string{c.id + "|Help\nIt is down|" + c.requester + "|2026-03-05T09:15:00Z"})
		same(t, name, append(r.notices, r.faults...), nil)
	}
}

func TestOneBadRecordNeverCostsTheRest(t *testing.T) {
	for name, content := range map[string]string{
		"number.json":  "[{\"id\":1,\"body\":\"a\"},\n\n42,\n{\"id\":3,\"body\":\"c\"}]",
		"no-text.json": "[{\"id\":1,\"body\":\"a\"},\n\n{\"id\":2},\n{\"id\":3,\"body\":\"c\"}]",
		"pull.json":    "[{\"id\":1,\"body\":\"a\"},\n\n{\"id\":2,\"body\":\"b\",\"pull_request\":{}},\n{\"id\":3,\"body\":\"c\"}]",
		"tags.json":    "{\"id\":1,\"body\":\"a\",\"tags\":[]}\n{\"id\":3,\"body\":\"c\"}\n{oops\n",
		"cut.json":     "[{\"id\":1,\"body\":\"a\"},\n{\"id\":3,\"body\":\"c\"},\n{\"id\":4,\"bo",
		"lines.json":   "{\"id\":1,\"body\":\"a\"}\n{\"id\":3,\"body\":\"c\"}\n{oops\n",
		"line.jsonl":   "{\"id\":1,\"body\":\"a\"}\n\n{\"id\":2,\"bo\n{\"id\":3,\"body\":\"c\"}",
		"ragged.csv":   "id,body\n1,a\n2,b,b\n3,c\n",
		"quote.csv":    "id,body\n1,a\n2,\"b\n3,c\n",
		"quotes.csv":   "id,body\n1,\"a\"\n2,\"b\n3,\"c\"\n",
	} {
		r := read(t, name, content)
		same(t, name, r.each(id), []string{"1", "3"})
		same(t, name, places(r.notices), []string{name + ":3"})
		same(t, name, r.faults, nil)
	}
}

func TestLogRecordAmongTicketsCostsNone(t *testing.T) {
	r := read(t, "t.jsonl", `{"level":"info","msg":"export began"}`+"\n"+`{"id":1,"subject":"a"}`+"\n"+`{"id":2,"body":"b"}`)
	same(t, "items", r.each(id), []string{"1", "2"})
}

func TestUnreadRestIsNamed(t *testing.T) {
	for name, c := range map[string][2]string{
		"t.json": {`[{"id":1,"body":"a"},{"id":2,},{"id":3,"body":"c"}]`, "the rest of the file is not read"},
		"t.csv":  {"id,body\r1,\"a\nb\"\r", "lone carriage return"},
	} {
		r := read(t, name, c[0])
		if said := strings.Join(append(r.notices, r.faults...), "\n"); !strings.Contains(said, c[1]) {
			t.Errorf("%s: %s", name, said)
		}
	}
}

func TestDoubtIsNamedAndTheTicketKept(t *testing.T) {
	r := read(t, "t.csv", "id,body,created\n1,caf\xe9,\n2,b,03/04/2026\n")
	same(t, "items", r.each(id), []string{"1", "2"})
	if len(r.notices) != 2 || !strings.Contains(r.notices[0], "t.csv:2: some characters are not UTF-8") ||
		!strings.Contains(r.notices[1], `"03/04/2026" reads as day/month and as month/day`) || !r.items[1].ReceivedAt.IsZero() {
		t.Errorf("got %q", r.notices)
	}
}

func TestDates(t *testing.T) {
	want := time.Date(2026, 3, 25, 21, 15, 0, 0, time.UTC)
	for _, s := range []string{
		"2026-03-25T21:15:00Z", "2026-03-25 21:15", "2026/03/25 21:15:00", "2026-03-26T02:45:00+05:30", "2026-03-25T17:45:00-0330", "2026-03-25 22:15:00+01",
		"25/Mar/26 9:15 PM", "25/03/2026 21:15", "3/25/26 9:15 pm", "25.03.2026, 21:15", "25-Mar-2026 21:15:00 UTC", "March 25th, 2026 at 9:15 p.m.",
		"Wed, 25 Mar 2026 14:15:00 PDT", "Wed Mar 25 21:15:00 2026", "25/Mar/2026:21:15:00 +0000", "Wed Mar 25 2026 22:15:00 GMT+0100 (Central European Time)",
		"2026-03-25 21:15:00 +0000 UTC", "1774473300", "1774473300000", "1.7744733e9", "20260325T211500Z", "46106,8854166667", "2026年3月25日 21:15",
	} {
		if got, err := (Dates{}).parse(s); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", s, got, err)
		}
	}
	for _, s := range []string{"03/04/2026", "2026-02-30", "2026-03-25 25:00", "yesterday", "12", "2026-03-25 21:15 IST", "0000-00-00 00:00:00"} {
		if got, err := (Dates{}).parse(s); err == nil {
			t.Errorf("%s was read as %v", s, got)
		}
	}
	for order, want := range map[string]string{"dmy": "2026-04-02 23:00:00", "mdy": "2026-03-03 23:00:00"} {
		got, _ := Dates{Order: order, Zone: time.FixedZone("", 3600)}.parse("03/04/2026 12:00 AM")
		same(t, order, got.Format(time.DateTime), want)
	}
}

func TestFingerprints(t *testing.T) {
	original := Item{ID: "1", Subject: "Order 17 is late", Body: "Where is it?", Requester: "a@example.com"}
	for other, copied := range map[*Item]bool{
		{ID: "2", Subject: "RE: order 17 is late", Body: "Where  is it?\n", Requester: "A@example.com"}: true,
		{ID: "1", Subject: "Order 18 is late", Body: "Where is it?", Requester: "a@example.com"}:        false,
		{ID: "1", Subject: "Order 17 is late", Body: "Where is it?", Requester: "b@example.com"}:        false,
	} {
		same(t, other.Text()+other.Requester, other.Fingerprint() == original.Fingerprint(), copied)
	}
}

func TestBrokenJSONIsNotGuessedAt(t *testing.T) {
	r := read(t, "t.json", "{\"tickets\":[\n  {\"id\":1,\"body\":\"a\"},\n  {\"id\":2,\"body\":\"b\"c\"},\n  {\"id\":3,\"body\":\"c\"}\n]}")
	same(t, "items", r.each(id), []string{"1"})
	if len(r.notices) != 1 || !strings.HasPrefix(r.notices[0], "t.json:3: not valid JSON") || !strings.Contains(r.notices[0], "the rest of the file is not read") {
		t.Errorf("got %q", r.notices)
	}
}

func TestAValidReplacementCharacterIsText(t *testing.T) {
	r := read(t, "t.csv", "id,body\n1,My name shows as \ufffd\n")
	same(t, "text", r.each(body), []string{"My name shows as \ufffd"})
	same(t, "notices", r.notices, nil)
}

func TestABinaryFileIsCalledThat(t *testing.T) {
	for _, name := range []string{"t.csv", "t.json", "t.txt", "t.eml"} {
		if r := read(t, name, "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR and more, much more"); len(r.faults) != 1 || !strings.Contains(r.faults[0], "is binary") {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}
