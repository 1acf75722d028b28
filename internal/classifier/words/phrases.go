package words

import (
	"errors"
	"fmt"
	"strings"
)

// Phrases finds any number of phrases in one pass over a text. The zero value
// is empty. Once filled, it is safe for concurrent use.
type Phrases struct {
	byFirst map[string][]phrase // by the stem of the first word
	symbols []phrase            // those with no word, such as an emoji
	starts  [1024]bool          // by start, whether any first word begins so: most words then need no stemming
}

type phrase struct {
	id            int
	before, after string // punctuation that the text must have there, as in ".env" and "cve-"
	stems         []string
	breaks        []bool
}

// Add includes a phrase, which Find will report as id. Its words match whole, in
// any letter case and regular inflection, within one clause. Punctuation at
// either end must be in the text too, so "cve-" is a prefix.
func (p *Phrases) Add(written string, id int) error {
	written = strings.TrimSpace(written)
	if written == "" {
		return errors.New("this phrase is empty; write a word, or remove it")
	}
	ph := phrase{id: id, after: written}
	for s := Scan(written); s.Next(); {
		if ph.stems == nil {
			ph.before = written[:s.Start]
		}
		ph.after = written[s.End:]
		ph.stems, ph.breaks = append(ph.stems, string(Stem(s.Word()))), append(ph.breaks, s.Break)
	}
	switch {
	case ph.stems == nil:
		p.symbols = append(p.symbols, ph)
		return nil
	case ph.after == "*":
		return fmt.Errorf("* is not a wildcard; write %q, which also matches its forms in -s, -ed and -ing", strings.TrimSuffix(written, "*"))
	case p.byFirst == nil:
		p.byFirst = map[string][]phrase{}
	}
	p.byFirst[ph.stems[0]] = append(p.byFirst[ph.stems[0]], ph)
	p.starts[start([]byte(ph.stems[0]))] = true
	return nil
}

// start is a number for a word's first two bytes, which Stem never changes.
func start(word []byte) int {
	if len(word) < 2 {
		return 0
	}
	return int(word[0]&31)<<5 | int(word[1]&31)
}

// Find calls found with each phrase that occurs, and the text that matched it.
// A phrase may be reported more than once.
func (p *Phrases) Find(text string, found func(id int, matched string)) {
	for _, ph := range p.symbols {
		if strings.Contains(text, ph.after) {
			found(ph.id, ph.after)
		}
	}
	if p.byFirst == nil {
		return
	}
	s := Scan(text)
	for s.Next() {
		if !p.starts[start(s.Word())] {
			continue
		}
		candidates := p.byFirst[string(Stem(s.Word()))]
		for i := range candidates {
			if matched := candidates[i].matchFrom(s); matched != "" {
				found(candidates[i].id, matched)
			}
		}
	}
}

// matchFrom returns the matching text, given a scanner on the phrase's first word.
func (ph *phrase) matchFrom(s Scanner) string {
	start := s.Start
	for i := 1; i < len(ph.stems); i++ {
		if !s.Next() || s.Break && !ph.breaks[i] || string(Stem(s.Word())) != ph.stems[i] {
			return ""
		}
	}
	if !strings.HasSuffix(s.text[:start], ph.before) || !strings.HasPrefix(s.text[s.End:], ph.after) {
		return ""
	}
	return s.text[start-len(ph.before) : s.End+len(ph.after)]
}
