package ingest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// line is one line of a log.
type line struct {
	fields     fields // of a structured record
	text       string
	level      level
	levelEnd   int
	plain      bool // the level is written as only a logger would write it
	stamped    bool // a time stands near the start
	structured bool
	stamp      string // the time, where it is a field of its own
	message    string // of a structured record
	gist       string
}

var (
	colourCode = pattern(`(\x1b|#033|\\u001b|\\x1b)\[[0-9;?]*[A-Za-z]`)
	shortDate  = pattern(`^\d\d[-/]\d\d[-/]\d\d$`)
	// stampPattern is a date and a time, with the year after them as in ctime.
	stampPattern = pattern(`(?i)(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/ ][a-z]{3}[-/ ]\d{2,4}|\b[a-z]{3} +\d\d?(,? \d{4})?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\b\d\d-\d\d|\b[IWEF]\d{4}(\d{4})?|\b\d{8})` +
		`(?:[T:_-]|,? +| - )(\d\d?:\d\d:\d\d([.,:]\d+)?( [AP]M)?(Z| ?[+-]\d\d:?\d\d\b| (?-i:UTC|GMT|[ECMP][SD]T|CES?T))?)( (19|20)\d\d\])?`)
)

func parseLine(raw string) line {
	s := strings.TrimRight(strings.TrimLeft(raw, "\x00\ufeff"), " \r\n")
	if strings.Contains(s, "\x1b") || strings.Contains(s, "#033[") {
		s = colourCode().ReplaceAllString(s, "")
	}
	s = strings.ReplaceAll(s, "\u00a0", " ")
	l := line{text: s, stamped: clockAt(s) >= 0}
	l.level, l.levelEnd, l.plain = findLevel(s)
	var f fields
	// A collector may put its own prefix before a JSON record.
	if brace := strings.IndexByte(s, '{'); brace >= 0 && (l.level == unstated || l.levelEnd > brace) && (brace > 0 || strings.HasSuffix(s, "}")) &&
		!l.indented() && json.Valid([]byte(s[brace:])) {
		f = jsonFields(s[brace:])
		if inner := f.message().value; f.level() == unstated && brace == 0 {
			return wrapped(inner, f)
		}
	} else if first, _, _ := strings.Cut(s, " "); strings.Contains(first, "=") {
		if f = logfmtFields(s); f != nil {
			l.level, l.plain = unstated, false
		}
	}
	if f.level() != unstated {
		return f.logLine()
	}
	return l
}

// wrapped reads the line of text inside a JSON record that has no level of its own, as Docker writes them.
func wrapped(inner string, f fields) line {
	if f.get("stream") == "" && !strings.HasPrefix(inner, "{") {
		l := line{text: inner, stamped: true, stamp: f.time().value}
		if l.level, l.levelEnd, l.plain = findLevel(inner); !l.plain {
			l.level = unstated
		}
		return l
	}
	l := parseLine(inner)
	l.stamp = cmp.Or(l.stamp, f.time().value)
	return l
}

func (l line) indented() bool {
	return strings.HasPrefix(l.text, "\t") || strings.HasPrefix(l.text, "    ")
}

// clockAt returns where a time such as 09:15:00 stands near the start of a line, or -1.
func clockAt(s string) int {
	for i := 1; i < min(len(s)-5, 100); i++ {
		if s[i] == ':' && s[i+3] == ':' && isDigit(s[i-1]) && isDigit(s[i+1]) && isDigit(s[i+2]) && isDigit(s[i+4]) && isDigit(s[i+5]) {
			return i
		}
	}
	return -1
}

// when returns the line's time, or the zero time if it has none.
func (l line) when(dates Dates) (time.Time, error) {
	if l.stamp != "" {
		return dates.parse(l.stamp)
	}
	m := stampPattern().FindStringSubmatch(l.text[:min(len(l.text), 160)])
	if m == nil {
		return time.Time{}, nil
	}
	day, clock, year := m[1], m[4], strings.TrimSuffix(m[8], "]")
	if dates.Order == "" && shortDate().MatchString(day) {
		return time.Time{}, fmt.Errorf("%q may start with the year, the month or the day; say which with `--dates` ymd, mdy or dmy", day)
	}
	// klog's 0305 and logcat's 03-05 are month and day.
	if digits := strings.ReplaceAll(strings.TrimLeft(day, "IWEF"), "-", ""); number(digits) > 0 && len(digits) == 4 && number(digits[:2]) <= 12 {
		day = time.Month(number(digits[:2])).String() + " " + digits[2:]
	} else if number(digits) > 0 && len(digits) == 8 && !strings.Contains(day, "-") {
		day = digits[:4] + "-" + digits[4:6] + "-" + digits[6:]
	}
	return dates.parse(day + year + " " + clock)
}

// summary is the line's message, without the time, level and other fields before it.
func (l line) summary() string {
	if l.structured {
		first, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(l.message, l.text)), "\n")
		return first
	}
	rest, _, _ := strings.Cut(l.text[l.levelEnd:], "\n")
	rest = rest[:min(len(rest), 2000)]
	return cmp.Or(strings.TrimSpace(rest[len(leadingFields().FindString(rest)):]), strings.TrimSpace(rest), l.text)
}

var leadingFields = pattern(`^(?:\s*\*\d+\s|[\s\]>):|,!*-]|\[[^\]]*\]|\([^)\s]*\)|\d[\w:.,#+/-]*[:\]]|\d[\d:.,#+TZ-]{3,}\s|\d+\s+(?:---|\S+:\d+\])|\S+\.\w+:\d+\]?\s)*`)
