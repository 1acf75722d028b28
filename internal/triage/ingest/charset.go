package ingest

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"

	"golang.org/x/net/html/charset"

	"github.com/evalgate/evalgate/internal/text"
)

var (
	japaneseEscape = pattern("\x1b\\$[@B]")
	charsetEscape  = pattern("\x1b\\$[@-B()*+]")
	encodedWord    = pattern(`=\?[^?\s]+\?[BbQq]\?[^?\s]*\?=`)
	uuencoding     = pattern(`(?i)uue|binhex|gzip`)
)

// decode reads bytes in the encoding that a part names. Programs name ASCII or
// Latin-1 by default whatever they send, and valid UTF-8 is no accident.
func (m *message) decode(data []byte, p *enmime.Part) string {
	_, params := parseType(p.Header.Get("Content-Type"))
	label := params["charset"]
	_, named := charset.Lookup(label)
	switch unnamed := named == "" || named == "windows-1252"; {
	case (unnamed || named == "utf-8") && japaneseEscape().Match(data): // the escape itself names the encoding
		named = "iso-2022-jp"
	case unnamed && utf8.Valid(data):
		named = "utf-8"
	}
	// A byte-order mark comes first, then the label, then HTML's <meta>, then Windows-1252.
	encoding, used, certain := charset.DetermineEncoding(data, "text/plain; charset="+named)
	decoded, _ := encoding.NewDecoder().Bytes(data) // what it cannot read is replaced
	said := strings.TrimPrefix(string(decoded), "\ufeff")

	written, _ := encoding.NewEncoder().String("\ufffd") // a sender may have meant this character
	doubtful := strings.Count(said, "\ufffd") - bytes.Count(data, []byte(cmp.Or(written, "\ufffd")))
	m.replaced = m.replaced || doubtful > 0
	if used == "windows-1252" && (!certain || strings.Contains(text.Fold(label), "ascii")) {
		m.guessed, doubtful = true, len(said)-len(data) // a byte or two for each character beyond ASCII
	}
	// One accent in a word does not hide the meaning, but another script read as Latin does.
	if 2*doubtful > utf8.RuneCountInString(said) || charsetEscape().MatchString(said) {
		m.unreadable = "its character encoding is missing, wrong or unknown"
		return ""
	}
	return said
}

// transferFailed reports whether a part's Content-Transfer-Encoding could not be undone.
func transferFailed(p *enmime.Part) bool {
	return uuencoding().MatchString(p.Header.Get("Content-Transfer-Encoding")) ||
		slices.ContainsFunc(p.Errors, func(e *enmime.Error) bool {
			return e.Name == enmime.ErrorMalformedBase64 || e.Name == enmime.ErrorMalformedChildPart
		})
}
