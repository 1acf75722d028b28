package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/diag"
)

// maxExport is the size of the largest file of tickets. It is held in memory, to read on past damage.
const maxExport = 1 << 30

func (r *reader) readTickets(ext string, in io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(in, maxExport+1))
	if err != nil {
		return diag.File(r.name, err)
	}
	if len(data) > maxExport {
		return r.at(0).Errorf("the file is over the limit of %d MiB; export it in parts", maxExport>>20)
	}
	// A stray byte then costs a character, not the rest of the file.
	notUTF8 := !utf8.Valid(data)
	data = bytes.ToValidUTF8(data, []byte("\ufffd"))
	if pagedList().Match(data) && gjson.ValidBytes(data) {
		data = joinPages(data)
	}
	e := export{reader: r, data: data, ext: syntaxOf(ext, data), notUTF8: notUTF8}
	for e.readOn() {
	}
	return e.fault
}

// syntaxOf returns the ending under which package datafile reads the data best.
func syntaxOf(ext string, data []byte) string {
	first, rest, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	switch {
	case ext == ".csv" || ext == ".tsv":
		return ".csv"
	case slices.Contains([]string{".yaml", ".yml", ".xlsx", ".xls", ".ods"}, ext):
		return ext
	case bytes.HasPrefix(first, []byte("[")), string(bytes.TrimSpace(first)) == "{":
		return ".json"
	case ext == ".jsonl" || ext == ".ndjson", bytes.HasPrefix(first, []byte("{")) && bytes.HasPrefix(rest, []byte("{")) && (!bytes.Contains(first, []byte("[")) || json.Valid(first)):
		return ".jsonl"
	case ext == ".json", bytes.HasPrefix(first, []byte("{")):
		return ".json"
	}
	return ".csv"
}

// export is a file of tickets, part read.
type export struct {
	*reader
	data    []byte
	ext     string
	line    int // of the last record dealt with
	repairs int
	notUTF8 bool
	fault   error
}

// readOn reads the records past e.line. It reports whether it repaired the data and must be called again.
func (e *export) readOn() bool {
	done := e.line
	for row, err := range datafile.Read(e.ext, bytes.NewReader(e.data), ticketSpec(e.ext == ".csv", e.Fields)) {
		placed, _ := errors.AsType[*diag.Error](err)
		_, bad := errors.AsType[datafile.BadRecord](err)
		if placed != nil {
			placed.Place.File = e.name
		}
		switch {
		case e.stopped:
			return false
		case err == nil && row.Line > done:
			e.line = row.Line
			e.take(row)
		case err == nil, bad && placed.Place.Line <= done:
		case bad:
			e.line = placed.Place.Line
			e.report(Notice{err, BadRecord})
			if errors.Is(err, datafile.ErrQuote) && e.dropLine() {
				return true
			}
		case e.line == 0:
			e.fault = e.foreign(err)
		default:
			e.report(Notice{fmt.Errorf("%w; the rest of the file is not read, so fix this and run again", err), BadRecord})
		}
	}
	return false
}

func (e *export) take(row *datafile.Row) {
	v := row.Values
	item := Item{Kind: Ticket, ID: shown(v[fieldID]), Subject: shown(v[fieldSubject]), Body: richText(shown(v[fieldBody])), Requester: person(v[fieldRequester]), URL: v[fieldURL]}
	if item.Subject == "" {
		if f := rowFields(row); f.isLogRecord() {
			if line := f.logLine(); line.level == failure {
				e.emitRecord(&record{first: line, number: row.Line})
			}
			return
		}
	}
	if v[fieldPullRequest] != "" && v[fieldPullRequest] != "false" {
		e.notice(PullRequest, row.Line, "%s is a pull request", item.ID)
		return
	}
	if item.Text() == "" {
		if !e.unwrap(row) {
			e.notice(BadRecord, row.Line, `this record has no text; give it a "subject" or a "body"`)
		}
		return
	}
	if e.notUTF8 && strings.ContainsRune(item.Subject+item.Body+item.Requester, '\ufffd') {
		e.notice(Kept, row.Line, "some characters are not UTF-8 (an older encoding, such as Windows-1252?) and were replaced; save the file as UTF-8")
	}
	if received := v[fieldReceived]; received != "" {
		var err error
		if item.ReceivedAt, err = e.Dates.parse(cmp.Or(member(received, "value"), received)); err != nil {
			e.notice(Kept, row.Line, "the time of arrival is taken as now: %w", err)
		}
	}
	if metadata := v[fieldMetadata]; json.Valid([]byte(metadata)) {
		item.Metadata = json.RawMessage(metadata)
	} else if metadata != "" {
		item.Metadata, _ = json.Marshal(metadata) // a string always encodes
	}
	item.keepFields(e.Fields, func(n int, _ string) string { return shown(v[fieldMore+n]) })
	e.emit(item, row.Line)
}

// unwrap reads the ticket inside an API's reply for a single one, or a page of them on one line.
func (e *export) unwrap(row *datafile.Row) (found bool) {
	spec := ticketSpec(false, e.Fields)
	for _, key := range append([]string{"ticket", "issue", "request"}, spec.Lists...) {
		inner := gjson.Get(row.JSON, key)
		if !inner.IsObject() && !inner.IsArray() {
			continue
		}
		for ticket, err := range datafile.Read(".json", strings.NewReader(inner.Raw), spec) {
			if placed, ok := errors.AsType[*diag.Error](err); ok {
				e.notice(BadRecord, row.Line, "%w", placed.Cause)
			} else if err == nil {
				ticket.Line, ticket.JSON = row.Line, "" // one wrapping is all that is undone
				e.take(ticket)
			}
		}
		return true
	}
	return false
}
