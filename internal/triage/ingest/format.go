package ingest

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

var (
	logName      = pattern(`\.(log|out|err)([._-][\d._-]+)?$`)
	headerLine   = pattern(`^[A-Za-z][\w.-]*:`)
	mailHeaders  = pattern(`(?im)^(from|to|subject|date|received|return-path|message-id|mime-version|content-type):`)
	sheetHeader  = pattern(`(?im)(^|[,;\t|]) *"?(subject|summary|title|body|description|short.description|text)"? *([,;\t|]|\r?$)`)
	jsonDocument = pattern(`^(\{\r?\n\s*"|\[\s*\{\s*")`)
	jsonStart    = pattern(`^(\{\s*["}]|\[\s*([{\]]|("[^"]*"|\d+|null)\s*,\s*["{\d]))`)
)

// readStream reads one file. name is its base name in lower case, or "".
func (r *reader) readStream(name string, in io.Reader) error {
	if inner, zipped := strings.CutSuffix(name, ".gz"); zipped {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return diag.File(r.name, err)
		}
		name, in = inner, unzipped
	}
	// Bytes without a byte-order mark pass as they are: mail names its own encoding.
	buffered := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), 64<<10)
	peeked, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return diag.File(r.name, err)
	}
	start, ext := strings.TrimSpace(string(peeked)), filepath.Ext(name)
	format := r.Format
	if format == "" {
		format = recognise(name, start)
	}
	// A sheet keeps line feeds within its cells, so its first line decides.
	if first, _, more := strings.Cut(start, "\n"); strings.Contains(strings.TrimSpace(first), "\r") && (!more || ext == ".csv" || ext == ".tsv") && format != "binary" && r.Format != "text" {
		return r.foreign(r.at(1).Errorf("the lines end in a lone carriage return (the old Macintosh format); save the file with ordinary line ends"))
	}
	switch {
	case format == "mail" || format == "mbox":
		return r.readMail(buffered, format == "mbox")
	case start == "":
		return nil
	case format == "binary":
		return r.foreign(text.ErrBinary)
	case format == "log":
		return r.readLog(buffered)
	case format == "tickets":
		return r.readTickets(ext, buffered)
	case r.Format == "" && r.walking && ext != ".txt":
		return r.foreign(errors.New("not recognised as tickets, mail or a log; name its kind with `--format`"))
	}
	data, err := io.ReadAll(io.LimitReader(buffered, datafile.MaxRecord+1))
	if err != nil {
		return diag.File(r.name, err)
	}
	if len(data) > datafile.MaxRecord {
		return r.foreign(r.at(1).Errorf("a text of over %d MiB is too large for a ticket; if it is a log, pass `--format log`", datafile.MaxRecord>>20))
	}
	r.emit(Item{Kind: Ticket, Body: string(data)}, 1)
	return nil
}

// recognise names a file's format by its name, else by how it starts.
func recognise(name, start string) string {
	ext := filepath.Ext(name)
	lines := strings.SplitN(start, "\n", 201)
	lines = lines[:min(len(lines), 200)]
	head, _, _ := strings.Cut(strings.ReplaceAll(start, "\r", ""), "\n\n")
	switch {
	case ext == ".eml" && !text.IsBinary([]byte(head[:min(len(head), 512)])):
		return "mail"
	case ext == ".mbox", strings.HasPrefix(start, "From ") && mailHeaders().MatchString(head):
		return "mbox"
	case strings.Count(start, "\x00") > len(start)/4 && !logName().MatchString(name), strings.IndexByte(start, 0) == 1:
		return "binary"
	case logName().MatchString(name) && !jsonDocument().MatchString(start):
		return "log"
	case slices.Contains([]string{".xlsx", ".xls", ".ods"}, ext):
		return "tickets" // whose reader says how to export it
	case text.IsBinary([]byte(start[:min(len(start), 512)])):
		return "binary"
	case slices.Contains([]string{".csv", ".tsv", ".yaml", ".yml"}, ext):
		return "tickets"
	case isJSONLog(lines[:min(len(lines), 20)]):
		return "log"
	case ext == ".json", ext == ".jsonl", ext == ".ndjson", jsonStart().MatchString(start):
		return "tickets"
	case headerLine().MatchString(start) && len(mailHeaders().FindAllString(head, 2)) == 2:
		return "mail"
	case hasSheetHeader(lines):
		return "tickets"
	case looksLikeLog(lines):
		return "log"
	case strings.Contains(start, "\x00"):
		return "binary"
	}
	return "text"
}

// isJSONLog weighs log records against tickets, since tickets read as a log would be lost without a word.
func isJSONLog(lines []string) bool {
	logged, tickets := 0, 0
	for _, line := range lines {
		if !strings.HasPrefix(line, "{") || !json.Valid([]byte(line)) {
			continue
		}
		if f := jsonFields(line); f.isLogRecord() || f.get("log") != "" && f.get("stream") != "" {
			logged++
		} else if f.find("subject", "title", "summary", "shortdescription", "description", "body", "text").depth == 1 {
			tickets++
		}
	}
	return logged > tickets
}

// hasSheetHeader looks for a row of short column names, under a title if need be.
func hasSheetHeader(lines []string) bool {
	return len(lines) > 1 && slices.ContainsFunc(lines[:min(len(lines)-1, 10)], func(line string) bool {
		cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\t|", r) })
		return len(cells) > 1 && len(strings.Fields(line)) <= 3*len(cells) && clockAt(line) < 0 && sheetHeader().MatchString(line)
	})
}

// looksLikeLog tells a log from a ticket that quotes a line of one.
func looksLikeLog(lines []string) bool {
	starts, all := 0, 0
	for _, raw := range lines {
		line := parseLine(raw)
		if strings.TrimSpace(line.text) == "" || line.indented() && line.level == unstated {
			continue
		}
		if all++; line.level != unstated && (line.stamped || line.plain) || line.stamped && len(lines) > 2 {
			starts++
		}
		if all == 1 && line.level != unstated && starts == 1 {
			return true
		}
	}
	return starts > 1 && starts*3 >= all
}
