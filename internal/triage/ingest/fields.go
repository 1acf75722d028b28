package ingest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/text"
)

// fields is a structured log record, from JSON, logfmt or a sheet, with nested keys joined by dots.
type fields []field

type field struct {
	key, value string
	name       string // the key's last part, in lower case and without marks such as @ and _
	depth      int
}

func newField(key, value string) field {
	parts := strings.Split(text.Key(key), ".")
	name := strings.ReplaceAll(strings.TrimLeft(parts[len(parts)-1], "@$"), "_", "")
	// {"level": {"name": "ERROR"}} and {"t": {"$date": …}} are known by the outer key.
	if n := len(parts); n > 1 && (parts[n-2] == "level" && name == "name" || name == "date") {
		name = parts[n-2]
	}
	return field{key: key, value: value, name: name, depth: len(parts)}
}

func jsonFields(object string) fields {
	const deepest = 4
	var all fields
	var add func(prefix string, object gjson.Result, depth int)
	add = func(prefix string, object gjson.Result, depth int) {
		for key, value := range object.ForEach {
			if value.IsObject() && depth < deepest {
				add(prefix+key.Str+".", value, depth+1)
			} else {
				all = append(all, newField(prefix+key.Str, value.String()))
			}
		}
	}
	add("", gjson.Parse(object), 1)
	return all
}

var logfmtPair = pattern(`^\s*([\w.@/-]+)=("(?:[^"\\]|\\.)*"|\S*)`)

// logfmtFields returns nil unless the whole line is key=value pairs.
func logfmtFields(line string) fields {
	var all fields
	for strings.TrimSpace(line) != "" {
		m := logfmtPair().FindStringSubmatch(line)
		if m == nil {
			return nil
		}
		value, err := strconv.Unquote(m[2])
		if err != nil {
			value = strings.Trim(m[2], `"`)
		}
		all, line = append(all, newField(m[1], value)), line[len(m[0]):]
	}
	return all
}

func rowFields(row *datafile.Row) fields {
	all := jsonFields(row.JSON)
	for i := range min(len(row.Header), len(row.Cells)) {
		all = append(all, newField(row.Header[i], strings.TrimSpace(row.Cells[i])))
	}
	return all
}

// find returns the least deeply nested field that has one of the names, the first name winning a tie.
func (f fields) find(names ...string) (found field) {
	for _, name := range names {
		for _, candidate := range f {
			if candidate.name == name && candidate.value != "" && (found.depth == 0 || candidate.depth < found.depth) {
				found = candidate
			}
		}
	}
	return found
}

// byKey returns the value under a whole key, in the form of text.Key.
func (f fields) byKey(key string) string {
	for _, candidate := range f {
		if text.Key(candidate.key) == key {
			return candidate.value
		}
	}
	return ""
}

func (f fields) get(names ...string) string { return f.find(names...).value }

func (f fields) message() field {
	return f.find("msg", "message", "shortmessage", "m", "mt", "renderedmessage", "messagetemplate", "event", "body", "textpayload", "log", "text")
}

func (f fields) time() field {
	return f.find("time", "timestamp", "ts", "t", "datetime", "asctime", "date", "realtimetimestamp", "timeunixnano", "timemillis")
}

func isLevelKey(name string) bool {
	switch name {
	case "level", "lvl", "levelname", "loglevel", "severity", "severitytext", "sev", "priority", "priorityname", "levelno", "severitynumber", "l", "s", "at", "status":
		return true
	}
	return false
}

// level prefers the least nested key, "level" to a key that may mean something else, and a word to a number.
func (f fields) level() level {
	best, least := unstated, 0
	for _, candidate := range f {
		if !isLevelKey(candidate.name) {
			continue
		}
		value := strings.TrimSpace(candidate.value)
		l, rank := levelWords()[strings.ToLower(value)], candidate.depth*4
		if n, err := strconv.Atoi(value); err == nil {
			l, rank = f.numericLevel(candidate.name, n), rank+1
		} else if len(value) == 1 {
			l = letterLevel(value[0])
		}
		if slices.Contains([]string{"status", "at", "s", "priority"}, candidate.name) {
			if rank += 8; candidate.depth > 1 {
				continue
			}
		} else if !strings.Contains(candidate.name, "l") {
			rank += 2
		}
		if l != unstated && (best == unstated || rank < least) {
			best, least = l, rank
		}
	}
	return best
}

func (f fields) numericLevel(name string, n int) level {
	switch {
	case name == "status" || name == "s" || name == "at":
		return unstated
	case name == "severitynumber": // OpenTelemetry
		return levelIf(n >= 17)
	case name == "levelno": // Python
		return levelIf(n >= 40)
	case n >= 100 && name == "severity": // Google Cloud
		return levelIf(n >= 500)
	case n >= 100: // Monolog
		return levelIf(n >= 400)
	case n >= 10: // bunyan and pino
		return levelIf(n >= 50)
	case name == "priority" || name == "severity" || n > 4 || f.get("shortmessage", "facility") != "": // syslog, journald and GELF
		return levelIf(n <= 3)
	}
	return levelIf(n >= 3) // debug 0 to fatal 4
}

// isLogRecord tells a log record from a ticket that has a severity.
func (f fields) isLogRecord() bool {
	if f.find("subject", "title", "summary", "shortdescription", "description", "requester", "requesteremail").depth == 1 || f.level() == unstated {
		return false
	}
	if f.get("level", "lvl", "levelname", "loglevel", "l", "severitytext", "severitynumber", "realtimetimestamp", "textpayload") != "" {
		return f.find("body", "text").depth != 1 || f.get("id") == ""
	}
	return f.get("msg", "message") != "" && f.time().value != "" && f.find("id").depth != 1 || f.get("s") != ""
}

// logLine lays the record out for a reader: its message, then a line for each other field.
func (f fields) logLine() line {
	l := line{level: f.level(), plain: true, stamped: true, structured: true, stamp: f.time().value, fields: f}
	if l.level != failure {
		return l
	}
	message := f.message()
	body, gist := []string{message.value}, []string{message.value}
	for _, other := range f {
		if other == message || other.value == "" {
			continue
		}
		body = append(body, other.key+": "+other.value)
		// Only what names the fault and its source tells one storm from another.
		if message.value == "" || slices.Contains([]string{"error", "err", "exception", "excinfo", "message", "type", "reason", "cause", "code", "desc", "x",
			"logger", "loggername", "service", "app", "component", "syslogidentifier"}, other.name) || other.key == "name" || other.key == "service.name" {
			gist = append(gist, body[len(body)-1])
		}
	}
	l.text, l.gist, l.message = strings.Join(body, "\n"), strings.Join(gist, "\n"), message.value
	if l.message == "" {
		l.message = f.get("error", "err", "exception", "desc")
	}
	return l
}
