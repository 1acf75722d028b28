package datafile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/text"
)

// readLines reads one JSON record a line. A damaged line costs that line only.
func (r *reader) readLines(in io.Reader) error {
	source := &meter{Reader: in}
	lines := bufio.NewReaderSize(source, 64<<10)
	for line := 1; ; line++ {
		source.sinceRecord, source.lineEnds = 0, source.lineEnds[:0]
		whole, readErr := lines.ReadString('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return r.readError(line, readErr)
		}
		// Files joined end to end carry a byte-order mark in the middle.
		record := strings.TrimSpace(strings.TrimPrefix(whole, "\ufeff"))
		var err error
		switch {
		case record == "":
		case json.Valid([]byte(record)):
			err = r.emitJSON(line, record)
		default:
			err = r.skip(line, "not valid JSON: %v; each line must hold one whole record", json.Unmarshal([]byte(record), new(json.RawMessage)))
		}
		if err != nil || readErr != nil {
			return err
		}
	}
}

func (r *reader) readError(line int, err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return r.at(line).Errorf("this record is over the limit of %d MiB", MaxRecord>>20)
	}
	return text.ReadError(r.at(line), err)
}

func (r *reader) emitJSON(line int, record string) error {
	object := gjson.Parse(record)
	if !object.IsObject() {
		return r.skip(line, "expected an object with keys, found %s", text.Excerpt(record, 40))
	}
	r.row.JSON = record
	return r.emitObject(line, jsonMembers(object))
}

func jsonMembers(object gjson.Result) []member {
	if !object.IsObject() {
		return nil
	}
	members := make([]member, 0, 8)
	for key, value := range object.ForEach {
		m := member{key: key.Str, value: value.Raw, isList: value.IsArray()}
		switch {
		case value.Type == gjson.String || value.Type == gjson.Null:
			m.value = value.Str
		case value.IsObject():
			raw := value.Raw
			m.members = func() []member { return jsonMembers(gjson.Parse(raw)) }
		}
		members = append(members, m)
	}
	return members
}

// jsonStream walks a JSON file a record at a time.
type jsonStream struct {
	*reader
	source  *meter
	decoder *json.Decoder
}

// readJSON reads any number of top-level values: lists of records, objects that
// hold such a list, and lone records.
func (r *reader) readJSON(in io.Reader) error {
	source := &meter{Reader: in}
	s := jsonStream{r, source, json.NewDecoder(source)}
	for {
		token, err := s.decoder.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return s.fault(err)
		case token == json.Delim('['):
			err = s.list()
		case token == json.Delim('{'):
			err = s.object()
		default:
			err = r.at(s.line(0)).Errorf("expected a list of records, found %v", token)
		}
		if err != nil {
			return err
		}
	}
}

// line is the line of the byte that stands back bytes before the decoder's position.
func (s jsonStream) line(back int) int { return s.source.lineAt(s.decoder.InputOffset() - int64(back)) }

func (s jsonStream) value() (json.RawMessage, error) {
	s.source.sinceRecord = 0
	var raw json.RawMessage
	if err := s.decoder.Decode(&raw); err != nil {
		return nil, s.fault(err)
	}
	return raw, nil
}

func (s jsonStream) list() error {
	for s.decoder.More() {
		raw, err := s.value()
		if err == nil {
			err = s.emitJSON(s.line(len(raw)), string(raw))
		}
		if err != nil {
			return err
		}
	}
	_, err := s.decoder.Token()
	return s.fault(err)
}

func (s jsonStream) object() error {
	line, holdsList := s.line(1), false
	record := []byte{'{'}
	var lines []int
	for s.decoder.More() {
		token, err := s.decoder.Token()
		if err != nil {
			return s.fault(err)
		}
		key, _ := token.(string)
		if s.isList(key) && s.listFollows() {
			if _, err = s.decoder.Token(); err != nil {
				return s.fault(err)
			}
			if err = s.list(); err != nil {
				return err
			}
			holdsList = true
			continue
		}
		isList := s.listFollows() && len(s.spec.Lists) > 0
		raw, err := s.value()
		if err != nil && isList && s.source.sinceRecord > MaxRecord {
			return s.at(line).Errorf("the list under %q is over the limit of %d MiB; rename its key to %q, which has no limit", key, MaxRecord>>20, s.spec.Lists[0])
		} else if err != nil {
			return err
		}
		if len(record)+len(raw) > MaxRecord {
			return s.readError(line, bufio.ErrTooLong)
		}
		lines = append(lines, s.line(len(raw)))
		record = append(append(append(strconv.AppendQuoteToGraphic(record, key), ':'), raw...), ',')
	}
	if _, err := s.decoder.Token(); err != nil || holdsList {
		return s.fault(err)
	}
	return s.emitTopLevel(line, string(bytes.TrimSuffix(record, []byte(",")))+"}", lines)
}

// listFollows looks past the colon after a key. A value not yet read is taken for a list.
func (s jsonStream) listFollows() bool {
	ahead, _ := io.ReadAll(io.LimitReader(s.decoder.Buffered(), 256))
	ahead = bytes.TrimLeft(ahead, ": \t\r\n")
	return len(ahead) == 0 || ahead[0] == '['
}

func (s jsonStream) fault(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return s.at(s.source.lineAt(s.source.offset - 1)).Errorf("not valid JSON: the file ends in the middle of a value")
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		// A decoder's own offset leaves out what Token skipped, so find the fault again in what is left.
		rest, _ := io.ReadAll(s.decoder.Buffered())
		value := bytes.TrimLeft(rest, ",: \t\r\n")
		ahead := len(rest) - len(value)
		if again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(value, new(json.RawMessage))); ok && again.Error() == err.Error() {
			ahead += int(again.Offset) - 1
		}
		return s.at(s.line(-ahead)).Errorf("not valid JSON: %v", err)
	}
	if errors.Is(err, bufio.ErrTooLong) {
		return s.readError(s.line(0), err)
	}
	return s.readError(s.source.lineAt(s.source.offset), err)
}
