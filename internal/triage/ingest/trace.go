package ingest

import (
	"strings"
	"time"
)

// trace follows a stack trace whose every line repeats the record's prefix, as
// under OpenStack, logcat, syslog and container runtimes.
type trace struct {
	prefix int  // how many fields its lines share with the first; 0 before the trace
	python bool // within a traceback, which ends with its first line that is not indented
}

const tracebackStart = "Traceback (most recent call last)"

var (
	traceLine = pattern(`^(Traceback \(most|File ".*", line \d|at (\S+ ?\(.*\)|\S+:\d+(:\d+)?$|\S+\(.*\) in )|(Caused by|Suppressed): |\.\.\. \d+ (more|common)|#\d+ +(0x|/|\{main|\[internal|\S+\()` +
		`|During handling of the above|The above exception was|goroutine \d+ \[|(PHP )?(?i:stack ?trace(back)?):$|(PHP +)?\d+\. \S+\(|from \S+:\d+:in |(DETAIL|HINT|CONTEXT|STATEMENT|QUERY): |Process: \S+, PID)`)
	exceptionLine = pattern(`^([\w$]+\.)+[\w$]*(Exception|Error|Throwable)\b`)
)

// continues reports whether l carries on the trace of the record that starts with first.
func (t *trace) continues(first, l line) bool {
	if first.structured {
		return false
	}
	shared, rest, indented := afterPrefix(first.text, l.text)
	// The prefix must cover the line's own time and level.
	covered := len(l.text) - len(rest)
	if shared == 0 || l.level == routine && l.levelEnd <= covered || l.plain && l.levelEnd > covered || l.stamped && clockAt(l.text) > covered {
		return false
	}
	if t.prefix == 0 && strings.Contains(first.text, tracebackStart) {
		t.python = true
	}
	inTrace := t.prefix > 0 && shared <= t.prefix
	within := time.Second
	switch {
	case traceLine().MatchString(rest):
		within = 5 * time.Second
		t.python = t.python || strings.HasPrefix(rest, tracebackStart)
	case inTrace && (indented || rest == ""):
	case inTrace && t.python:
		t.python = false
	case (t.prefix == 0 || strings.Contains(first.text, "FATAL EXCEPTION")) && exceptionLine().MatchString(rest) && !strings.Contains(first.text, "Exception:"):
		within = 50 * time.Millisecond
	default:
		return false
	}
	began, _ := first.when(Dates{Order: "dmy"}) // either order gives the same difference
	now, _ := l.when(Dates{Order: "dmy"})
	if !began.IsZero() && !now.IsZero() && now.Sub(began).Abs() > within {
		return false
	}
	t.prefix = shared
	return true
}

// afterPrefix counts the fields that two lines start with, digits apart, and
// returns the rest of the second and whether it is indented further than the first's.
func afterPrefix(first, second string) (shared int, rest string, indented bool) {
	for {
		a, b := strings.TrimLeft(first, " \t"), strings.TrimLeft(second, " \t")
		fieldA, fieldB := firstField(a), firstField(b)
		if fieldB == "" || !sameButForDigits(fieldA, fieldB) {
			return shared, b, len(second)-len(b) > len(first)-len(a) || strings.Contains(second[:len(second)-len(b)], "\t")
		}
		first, second, shared = a[len(fieldA):], b[len(fieldB):], shared+1
	}
}

func sameButForDigits(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		if a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

func firstField(s string) string {
	if end := strings.IndexAny(s, " \t"); end >= 0 {
		return s[:end]
	}
	return s
}
