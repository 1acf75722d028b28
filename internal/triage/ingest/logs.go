package ingest

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Limits on what is kept of a log. What is past them is cut, and the record still counts.
const (
	maxLogLine   = 1 << 20
	maxLogRecord = 256 << 10
)

// record is a log record: a first line, and the lines that continue it.
type record struct {
	first  line
	number int
	more   strings.Builder
	trace  trace
}

// readLog emits an item for each record at error level or worse.
func (r *reader) readLog(in *bufio.Reader) error {
	current, levelled := &record{}, false
	for number := 1; !r.stopped; number++ {
		raw, err := readLine(in)
		if err != nil && !errors.Is(err, io.EOF) {
			r.emitRecord(current)
			return diag.File(r.name, err)
		}
		l := parseLine(raw)
		levelled = levelled || l.level != unstated
		switch {
		case !current.continuesWith(l):
			r.emitRecord(current)
			// java.util.logging writes the time on the line above the level.
			if above := current.first; l.level == failure && !l.stamped && above.stamped && above.level == unstated && current.number == number-1 {
				l.stamp = cmp.Or(l.stamp, stampPattern().FindString(above.text))
			}
			current = &record{first: l, number: number}
		case current.first.level == failure && current.more.Len() < maxLogRecord:
			current.more.WriteString("\n" + l.text)
		}
		if err != nil {
			break
		}
	}
	r.emitRecord(current)
	if !levelled {
		r.notice(Kept, 0, "no line of this log states a level, so no errors were found in it")
	}
	return nil
}

func readLine(in *bufio.Reader) (string, error) {
	var whole []byte
	for {
		part, err := in.ReadSlice('\n')
		if len(whole) < maxLogLine {
			whole = append(whole, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return string(whole), err
		}
	}
}

var (
	crashStart = pattern(`^(panic|fatal error): `)
	// containerName is the prefix by which docker compose tells its containers apart.
	containerName = pattern(`^[\w.-]+ +\|`)
)

func (r *record) continuesWith(l line) bool {
	first := r.first
	switch {
	case l.structured, r.number == 0:
		return false
	case l.indented() && (!l.stamped || !l.plain), l.text == "":
		return true
	case first.level == failure && r.trace.continues(first, l):
		return true
	case l.stamped, first.level == failure && containerName().MatchString(first.text) && containerName().FindString(l.text) != containerName().FindString(first.text):
		return false
	case l.level == unstated:
		return true
	case l.plain: // where records have times, a line without one is what the error quotes
		return l.level == failure && first.level == failure && first.stamped && !first.structured
	}
	// "Error: no such file" is the head of a trace under a logger's line, and a record in a log of such lines.
	return (first.plain || first.stamped) && first.level != unstated && (first.level == failure || !crashStart().MatchString(l.text))
}

func (r *reader) emitRecord(rec *record) {
	l := rec.first
	if l.level != failure {
		return
	}
	item := Item{Kind: Log, Subject: text.Excerpt(l.summary(), 200), Body: text.Excerpt(l.text+rec.more.String(), maxLogRecord), Automatic: true}
	if strings.HasPrefix(item.Subject, tracebackStart) { // Python names the fault last
		last := strings.TrimSpace(item.Body)
		_, fault, _ := afterPrefix(l.text, last[strings.LastIndexByte(last, '\n')+1:])
		item.Subject = cmp.Or(text.Excerpt(fault, 200), item.Subject)
	}
	item.keepFields(r.Fields, func(_ int, name string) string { return l.fields.byKey(name) })
	item.gist = withoutVariableParts(cmp.Or(l.gist, l.text) + rec.more.String())
	var err error
	if item.ReceivedAt, err = l.when(r.Dates); err != nil && r.undated != r.name {
		r.undated = r.name
		r.notice(Kept, rec.number, "the time of this record, and of others like it, is taken as now: %w", err)
	}
	r.emit(item, rec.number)
}
