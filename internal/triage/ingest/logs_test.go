package ingest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/evalgate/evalgate/internal/filetest"
)

// Each line is an error. With the word or code after "→" for the one before it, it is not.
var spellings = []string{
	"2026-03-05T09:15:00.123Z|00012|util|{EMER→WARN}|disk full",
	"2026-03-05 09:15:00,123 {ERROR→WARN} [main] a.B - disk full",
	"2026-03-05 09:15:00,123 - uvicorn.error - {CRITICAL→INFO} - disk full",
	"2026-03-05T09:15:00.123Z {ERROR→INFO} 1 --- [main] a.B : disk full",
	"2026-03-05T09:15:00.123Z\t{error→info}\ta.go:1\tdisk full",
	"2026-03-05T09:15:00Z {error→info} agent[7] disk full",
	"2026-03-05 09:15:00.123 +00:00 [{ERR→INF}] disk full",
	"2026-03-05 09:15:00.1234|{Fatal→Info}|App|disk full",
	"2026-03-05 09:15:00, {Error→Info}    CBS    disk full",
	"2026/03/05 09:15:00 [{crit→notice}] 7#7: *1 disk full",
	"2026/03/05 09:15:00 [{E→I}] [a.go:1] disk full",
	"2026-03-05T09:15:00Z {E→I}! disk full",
	"2026-03-05T09:15:00.123+0000 {E→I}  STORAGE [main] disk full",
	"2026-03-05T09:15:00.123Z 0 [{ERROR→System}] [MY-010119] disk full",
	"2026-03-05 09:15:00.123 UTC [7] app@shop {FATAL→LOG}:  disk full",
	"2026-03-05 09:15:00.123 [7] {ab12cd} <{Error→Information}> Application: disk full",
	"[Thu Mar 05 09:15:00.123456 2026] [core:{error→warn}] [pid 7] disk full",
	"[2026-03-05 09:15:00] production.{ERROR→INFO}: disk full",
	"[2026-03-05 09:15:00,123: {ERROR→INFO}/MainProcess] disk full",
	"[2026-03-05T09:15:00,123][{ERROR→INFO }][a.B] disk full",
	"[05-Mar-2026 09:15:00 UTC] PHP {Fatal error→Warning}:  disk full",
	"[{E→I} 2026-03-05 09:15:00.123 App] disk full",
	"05-Mar-2026 09:15:00.123 {SEVERE→FINE} [main] disk full",
	"{E→I}, [2026-03-05T09:15:00.123456 #7] {ERROR→ INFO} -- : disk full",
	"{E→W}0305 09:15:00.123456       7 a.go:1] disk full",
	"2026-03-05T09:15:00.123Z stderr F {E→I}0305 09:15:00.123456 7 a.go:1] disk full",
	"03-05 09:15:00.123  700  701 {E→D} Storage: disk full",
	"03-05 09:15:00.123 {E→I}/Storage(  700): disk full",
	"<{11→14}>Mar  5 09:15:00 host app: disk full",
	"<{163→165}>1 2026-03-05T09:15:00Z host app 7 - - disk full",
	"Mar  5 09:15:00 host sshd[7]: {error→debug1}: disk full",
	"Mar  5 09:15:00 host daemon.{err→info} app: disk full",
	`Mar  5 09:15:00 host dockerd[7]: time="2026-03-05T09:15:00Z" level={error→info} msg="disk full"`,
	"Main::{ERROR→DEBUG}::2026-03-05 09:15:00,123::disk full",
	"web-1  | 2026-03-05 09:15:00 \x1b[31m{ERROR→INFO}\x1b[0m disk full \xff",
	`web-1  | {"time":"2026-03-05T09:15:00Z","level":"{error→info}","msg":"disk full"}`,
	`ts=2026-03-05T09:15:00Z msg="disk full" lvl={eror→info}`,
	`{"time":1772702100000,"level":{50→40},"msg":"disk full"}`,
	`{"@timestamp":"2026-03-05T09:15:00Z","log":{"level":"{error→info}"},"message":"disk full"}`,
	`{"@timestamp":"2026-03-05T09:15:00Z","log.level":"{ERROR→INFO}","message":"disk full"}`,
	`{"@t":"2026-03-05T09:15:00Z","@l":"{Error→Warning}","@m":"disk full"}`,
	`{"t":{"$date":"2026-03-05T09:15:00Z"},"s":"{F→I}","id":20,"msg":"disk full"}`,
	`{"datetime":"2026-03-05T09:15:00Z","level":{400→300},"message":"disk full"}`,
	`{"__REALTIME_TIMESTAMP":"1772702100000000","PRIORITY":"{3→6}","MESSAGE":"disk full"}`,
	`{"timestamp":1772702100.5,"level":{2→4},"short_message":"disk full"}`,
	`{"timestamp":"2026-03-05T09:15:00Z","severity":"{ERROR→INFO}","jsonPayload":{"message":"disk full"}}`,
	`{"time":"2026-03-05T09:15:00Z","level":"{error→info}","msg":"disk full","alert":{"level":"critical"}}`,
	`{"log":"{ERROR→INFO} disk full\n","stream":"stderr","time":"2026-03-05T09:15:00Z"}`,
}

var choice = pattern(`\{([^{}→]*)→([^{}]*)\}`)

func TestLevelsInEverySpelling(t *testing.T) {
	for _, spelling := range spellings {
		failed := choice().ReplaceAllString(spelling, "$1")
		fine := strings.Replace(choice().ReplaceAllString(spelling, "$2"), "disk full", "ERROR: [error] level=error", 1)
		r := read(t, "app.log", fine+"\n"+failed+"\r\n"+fine+"\n")
		same(t, spelling, r.each(id), []string{"app.log:2"})
		same(t, spelling, r.notices, nil)
		for _, item := range r.items {
			if !strings.Contains(item.Subject, "disk full") || item.ReceivedAt.Format("01-02 15:04:05") != "03-05 09:15:00" || strings.Contains(item.Body, "\x1b") {
				t.Errorf("%s: subject %q at %v", spelling, item.Subject, item.ReceivedAt)
			}
		}
	}
}

func TestErrorInAMessageIsNoLevel(t *testing.T) {
	for _, line := range []string{
		`10.0.0.1 - - [05/Mar/2026:09:15:00 +0000] "GET /error?level=error HTTP/1.1" 200 6 "ERROR"`,
		"Mar  5 09:15:00 host app[7]: retrying after error: timeout",
		"Mar  5 09:15:00 host app[7]: job moved to ERROR",
		"2026-03-05 09:15:00 job=7 state=ERROR",
		`2026-03-05 09:15:00 job=7 state="ERROR"`,
		`ts=2026-03-05T09:15:00Z msg="Sync ERROR cleared"`,
		"2026-03-05 09:15:00 [error-reporter] started",
		"2026-03-05 09:15:00 [alert] INFO started",
		"2026-03-05 09:15:00 E2E tests passed",
		"2026-03-05 09:15:00 INFO reply follows\nError: none",
		`{"msg":"error count is 0","error":null}`,
		`{"level":"info","status":"error","msg":"probe"}`,
	} {
		same(t, line, read(t, "app.log", line).each(id), nil)
	}
}

func TestATraceStaysWithItsRecord(t *testing.T) {
	prefixed := func(prefix string, lines ...string) string { return prefix + strings.Join(lines, "\n"+prefix) }
	python := []string{"Traceback (most recent call last):", `  File "a.py", line 1, in f`, "    raise Full()", "Full: last"}
	for _, record := range []string{
		"2026-03-05 09:15:00 ERROR failed\njava.io.IOException: full\n\tat a.B.c(B.java:1)\nCaused by: a.SQLException: ERROR: x\n\n\t... 3 more last",
		"2026-03-05 09:15:00 ERROR failed\nError: full\n    at f (/a.js:1:2) last",
		"[2026-03-05 09:15:00] app.ERROR: failed\n[stacktrace]\n#0 /a.php(1): error() last",
		"2026-03-05 09:15:00 ERROR the client said\nERROR 1045 (28000): last",
		"ERROR:root:failed\n" + prefixed("", python...),
		"fail: App.Worker[0]\n      Error saving\n      System.IO.IOException: last",
		"Mar 05, 2026 9:15:00 AM a.B c\nSEVERE: failed\n\tat a.B.c(B.java:1) last",
		"panic: failed\n\ngoroutine 1 [running]:\nmain.main()\n\t/a.go:1 last",
		prefixed("2026-03-05 09:15:00.123 7 ERROR a.b ", append([]string{"[req-1 - -] failed"}, python...)...) + "\n2026-03-05 09:15:00.123 7 ERROR a.b  ",
		prefixed("2026-03-05 09:15:00 ERROR unit.a log.go:60 ", python...),
		prefixed("Mar  5 09:15:00 host app[7]: ", append([]string{"ERROR failed"}, python...)...),
		prefixed("03-05 09:15:00.123  700  700 E AndroidRuntime: ", "FATAL EXCEPTION: main", "Process: a.b, PID: 700", "java.lang.IllegalStateException: x", "\tat a.B.c(B.java:1) last"),
		prefixed("2026-03-05 09:15:00.123 UTC [7] ", "ERROR:  failed", "DETAIL:  why", "STATEMENT:  SELECT last"),
		prefixed("web-1  | ", append([]string{"2026-03-05 09:15:00 ERROR failed"}, python...)...) + "\ndb-1   | ready",
		`{"log":"2026-03-05 09:15:00 ERROR failed\n","stream":"stderr"}` + "\n" + `{"log":"\tat a.B.c(B.java:1) last\n","stream":"stderr"}`,
	} {
		r := read(t, "app.log", record+"\n"+record+"\n2026-03-05 09:15:01 INFO next\n")
		if len(r.items) != 2 || !strings.Contains(r.items[0].Body, "last") || r.items[0].Body != r.items[1].Body || strings.Contains(r.items[0].Body, "ready") {
			t.Errorf("%s\ngave %q", record, r.each(body))
		}
	}
	same(t, "errors in one instant", len(read(t, "app.log", prefixed("2026-03-05 09:15:00 ERROR ", "one", "two", "two", "at capacity")).items), 4)
}

func TestAnIndentedJSONLog(t *testing.T) {
	same(t, "items", read(t, "app.log", "{\n \"level\": \"info\",\n \"msg\": \"a\"\n}\n{\n \"level\": \"error\",\n \"msg\": \"b\"\n}\n").each(id), []string{"app.log:5"})
}

func TestALogsAmbiguousDateIsNamedOnce(t *testing.T) {
	dir := t.TempDir()
	paths := []string{filetest.Write(t, filepath.Join(dir, "app.log"), "26/03/05 09:15:00 ERROR a\n26/03/05 09:15:01 ERROR b\n")}
	day := func(i Item) string { return i.ReceivedAt.Format(time.DateOnly) }
	r := readAll(dir, paths, Options{})
	same(t, "notices", places(r.notices), []string{"app.log:1"})
	same(t, "days", r.each(day), []string{"0001-01-01", "0001-01-01"})
	same(t, "days", readAll(dir, paths, Options{Dates: Dates{Order: "ymd"}}).each(day), []string{"2026-03-05", "2026-03-05"})
}

func TestAStormHasOneFingerprint(t *testing.T) {
	count := func(lines ...string) int {
		seen := map[string]bool{}
		for _, item := range read(t, "app.log", strings.Join(lines, "\n")).items {
			seen[item.Fingerprint()] = true
		}
		return len(seen)
	}
	for _, form := range []string{
		"%s ERROR [http-%d] timeout after %[2]d ms from 10.0.%[2]d.1 request_id=%s trace %x",
		"%s ERROR worker%d lost pod api-7d9f8-bcdfg order ord_%sqqqqq at 0x%x",
		`{"time":%q,"level":"error","msg":"timeout, attempt %d","session":%q,"trace":"%x"}`,
	} {
		var storm []string
		for i := range 300 {
			when := time.Date(2026, 3, 31, 23, 58, i, 0, time.UTC).Format(time.ANSIC)
			storm = append(storm, fmt.Sprintf(form, when, i*7, string(rune('g'+i%20))+"xyz", uint32(i+1)*2654435761))
		}
		same(t, form, count(storm...), 1)
	}
	same(t, "different faults", count(
		"ERROR redis1 refused", "ERROR postgres1 refused", "ERROR upstream gave status 500", "ERROR upstream gave status 404",
		"ERROR failed\na.TimeoutException", "ERROR failed\na.AuthException",
		`{"level":"error","msg":"failed","error":"timeout"}`, `{"level":"error","msg":"failed","error":"denied"}`,
		`{"level":"error","msg":"failed","error":"denied","service":"billing"}`,
	), 9)
}

func BenchmarkLog(b *testing.B) {
	var log strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&log, "2026-03-05 09:15:00,%03d %s [exec-%d] shop.Orders - order %d took %d ms\n", i%1000, map[bool]string{true: "ERROR", false: "INFO"}[i%100 == 0], i%8, i, i%90)
	}
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		readAll("", []string{"-"}, Options{Stdin: strings.NewReader(log.String())})
	}
}

func TestSubjectNamesTheFault(t *testing.T) {
	for log, want := range map[string]string{
		"2026/03/05 09:15:00 [error] 12#12: *5 connect() failed":                                          "connect() failed",
		"09:15:00 ERROR Traceback (most recent call last):\n  File \"a.py\", line 1\nValueError: no id\n": "ValueError: no id",
	} {
		same(t, log, read(t, "a.log", log).each(func(i Item) string { return i.Subject }), []string{want})
	}
}
