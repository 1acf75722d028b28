package ingest

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"
	"golang.org/x/net/html/charset"

	"github.com/evalgate/evalgate/internal/text"
)

// Limits on the structure of a message.
const (
	maxParts   = 1000
	maxNesting = 10
)

// partParser reads one part's headers and undoes its transfer encoding. It is not
// shown the boundaries: it has no limits, and its time doubles with each level of nesting.
func partParser() *enmime.Parser {
	return enmime.NewParser(enmime.MultipartWOBoundaryAsSinglePart(true), enmime.SetReadPartErrorPolicy(func(*enmime.Part, error) bool { return true }),
		enmime.DisableTextConversion(true), enmime.DisableCharacterDetection(true),
		enmime.SetCustomParseMediaType(func(header string) (string, map[string]string, []string, error) {
			kind, params := parseType(header)
			delete(params, "boundary")
			// It passes UTF-8 through, and so converts only what message.decode does not know, such as UTF-7.
			if known, _ := charset.Lookup(params["charset"]); known != nil || params["charset"] == "" {
				params["charset"] = "utf-8"
			}
			return kind, params, nil, nil
		}))
}

// parseType takes a type that cannot be read for plain text, as RFC 2045 advises.
func parseType(header string) (kind string, params map[string]string) {
	kind, params, _, err := mediatype.ParseWithOptions(header, mediatype.ParseOptions{StripMediaTypeInvalidCharacters: true})
	if err != nil || params == nil {
		params = map[string]string{}
	}
	if err != nil && header != "" || kind == "text" {
		kind = "text/plain"
	}
	return kind, params
}

// split gives a multipart its children, and counts them in total. raw is the part as it was sent.
func (m *message) split(p *enmime.Part, raw []byte, depth int, total *int) error {
	if !strings.HasPrefix(p.ContentType, "multipart/") {
		return nil
	}
	_, params := parseType(p.Header.Get("Content-Type"))
	// A container may not have a transfer encoding (RFC 2045), but some senders name one, and a few apply it.
	pieces := between(raw, params["boundary"])
	if len(pieces) == 0 {
		pieces = between(p.Content, params["boundary"])
	}
	if len(pieces) == 0 { // its boundary never came
		p.ContentType = "text/plain"
		return nil
	}
	if *total += len(pieces); *total > maxParts || depth == maxNesting {
		return fmt.Errorf("this message is over the limit of %s, nested %d deep", text.Count(maxParts, "part"), maxNesting)
	}
	p.Content = nil
	for _, piece := range pieces {
		child, err := partParser().ReadParts(bytes.NewReader(piece))
		if err != nil {
			m.unreadable = "one of its parts is damaged"
			continue
		}
		p.AddChild(child)
		if err := m.split(child, piece, depth+1, total); err != nil {
			return err
		}
	}
	return nil
}

// between returns what stands between the delimiter lines, and stops once that is too many.
func between(body []byte, boundary string) (pieces [][]byte) {
	delimiter, start, at := []byte("--"+boundary), -1, 0
	for line := range bytes.Lines(body) {
		rest, found := bytes.CutPrefix(line, delimiter)
		if rest = bytes.TrimSpace(rest); found && boundary != "" && (len(rest) == 0 || string(rest) == "--") {
			if start >= 0 {
				pieces = append(pieces, bytes.TrimSuffix(bytes.TrimSuffix(body[start:at], []byte("\n")), []byte("\r")))
			}
			if start = at + len(line); len(rest) > 0 || len(pieces) > maxParts {
				return pieces
			}
		}
		at += len(line)
	}
	if start >= 0 {
		pieces = append(pieces, body[start:])
	}
	return pieces
}
