package ingest

import (
	"slices"
	"strings"
	"sync"
)

// level is as much of a record's severity as triage needs.
type level int

const (
	unstated level = iota
	routine
	failure // error or worse
)

var levelWords = sync.OnceValue(func() map[string]level {
	words := map[string]level{}
	for l, list := range map[level]string{
		routine: "trace trce trc debug debu dbug dbg verbose vrb fine finer finest config info inf information informational notice note log " +
			"system success audit stats warn warning warni wrn",
		failure: "error erro eror err severe fatal fata ftl critical criti crit crt alert emer emerg emergency panic pani pnc dpanic",
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = l
		}
	}
	return words
})

func letterLevel(letter byte) level {
	switch letter {
	case 'E', 'F', 'C', 'A':
		return failure
	case 'I', 'W', 'D', 'V', 'T', 'N':
		return routine
	}
	return unstated
}

func levelIf(failed bool) level {
	if failed {
		return failure
	}
	return routine
}

var (
	syslogPriority = pattern(`^<(\d{1,3})>`)
	facility       = pattern(`^(kern|user|mail|daemon|auth|authpriv|syslog|cron|local\d)$`)
	glogStart      = pattern(`^[IWEF]\d{4}(\d{4})? +\d\d:`)
)

// word is a run of letters and digits in a line, with what stands around it.
type word struct {
	text          string
	before, after byte // ' ' at the ends of the line
	end           int
	bracketed     bool
}

// headWords yields the words near the start of a line, up to the first quotation.
func headWords(line string) []word {
	const mostWords, mostBytes = 40, 300
	words, depth := make([]word, 0, 16), 0
	inWord := func(c byte) bool {
		return isDigit(c) || 'a' <= c|32 && c|32 <= 'z' || c >= 0x80 || c == '_' || c == '-' || c == '.' || c == '/' || c == '?' || c == '&'
	}
	for i := 0; i < min(len(line), mostBytes) && len(words) < mostWords; {
		start := i
		for i < len(line) && inWord(line[i]) {
			i++
		}
		if i > start {
			w := word{text: line[start:i], before: ' ', after: ' ', end: i, bracketed: depth > 0}
			if start > 0 {
				w.before = line[start-1]
			}
			if strings.HasSuffix(line[:start], `="`) {
				w.before = '='
			}
			if i < len(line) {
				w.after = line[i]
			}
			words = append(words, w)
			continue
		}
		switch line[i] {
		case '[', '(', '<':
			depth++
		case ']', ')', '>':
			depth = max(0, depth-1)
		case '"':
			if i > 0 && (line[i-1] == ' ' || line[i-1] == '{') {
				return words
			}
		}
		i++
	}
	return words
}

// findLevel returns the first level that a line of text states before its
// message begins, and where the level ends. plain says that it is written as
// only a logger would: in capitals, in brackets or as a code.
func findLevel(line string) (l level, end int, plain bool) {
	if strings.HasPrefix(line, "<") {
		if m := syslogPriority().FindStringSubmatch(line); m != nil {
			return levelIf(number(m[1])%8 <= 3), len(m[0]), true
		}
	}
	words := headWords(line)
	prose, onlyNumbers := 0, true // what came before the word in hand
	for i, w := range words {
		var previous word
		if i > 0 {
			previous = words[i-1]
		}
		if l, end := codedLevel(line, w, onlyNumbers && i > 0); l != unstated {
			return l, end, true
		}
		l, plain := wordLevel(w, previous, onlyNumbers)
		// A logger may be called "error" or "alert", and the level follow it.
		if l != unstated && (w.text == strings.ToUpper(w.text) || !nextIsLevel(words[i+1:])) {
			return l, w.end, plain
		}
		if isProse(w) {
			prose++
		}
		if prose == 3 || startsMessage(w) {
			break
		}
		onlyNumbers = onlyNumbers && (w.bracketed || !hasLetters(w.text) || isDigit(w.text[0]) || isDatePart(w.text))
	}
	return unstated, 0, false
}

// startsMessage spots the words that no field before a message holds.
func startsMessage(w word) bool {
	return w.after == ':' && (strings.HasSuffix(w.text, "Exception") || w.text == "by") || isProse(w) && slices.Contains(linkingWords(), strings.ToLower(w.text))
}

var linkingWords = sync.OnceValue(func() []string {
	return strings.Fields("a an the is are was were to of in on at by for from with no not and or as has had got")
})

func nextIsLevel(words []word) bool {
	i := slices.IndexFunc(words, func(w word) bool { return w.text != "-" })
	return i >= 0 && words[i].text == strings.ToUpper(words[i].text) && words[i].after != ':' && levelWords()[strings.ToLower(words[i].text)] != unstated
}

// codedLevel reads a level of one letter: E0305 (klog), E/Tag and a lone E after the numbers (logcat), [E], E! and (EE).
func codedLevel(line string, w word, afterNumbers bool) (level, int) {
	l, start := letterLevel(w.text[0]), w.end-len(w.text)
	switch {
	case l == unstated:
	case len(w.text) > 4 && isDigit(w.text[1]) && glogStart().MatchString(line[start:]):
		return l, start + 1
	case len(w.text) > 2 && w.text[1] == '/' && (start == 0 || afterNumbers) && !w.bracketed && w.text != "I/O" && w.text != "N/A" && w.text != "A/B":
		return l, start + 2
	case len(w.text) == 1 && w.before == '[' && (start == 1 || w.after == ']' && afterNumbers),
		len(w.text) == 1 && afterNumbers && !w.bracketed && w.text != "A" && w.text != "C" && w.before != ':' && strings.IndexByte(" \t!|", w.after) >= 0,
		len(w.text) == 2 && w.text[0] == w.text[1] && w.before == '(' && w.after == ')' && (afterNumbers || start == 1):
		return l, w.end
	}
	return unstated, 0
}

// wordLevel reads a level that is spelt out. The less it looks like one, the more its place must say so.
func wordLevel(w, previous word, first bool) (l level, plain bool) {
	name := w.text
	if dot := strings.LastIndexByte(name, '.'); dot > 0 { // production.ERROR, daemon.err
		if name = name[dot+1:]; (name != strings.ToUpper(name) || w.after != ':') && !facility().MatchString(w.text[:dot]) {
			return unstated, false
		}
	}
	if before, _, ok := strings.Cut(name, "/"); ok && before == strings.ToUpper(before) { // [ERROR/MainProcess]
		name = before
	}
	name = strings.Trim(name, "-")
	if len(name) > len("informational") {
		return unstated, false
	}
	lower := strings.ToLower(name)
	l = levelWords()[strings.TrimRight(lower, "12345")] // PostgreSQL has DEBUG1 to DEBUG5
	if lower == "fail" && w.after == ':' && first {     // .NET
		return failure, true
	}
	// Words such as "system" and "config" name threads and loggers far more often than levels.
	if common := slices.Contains([]string{"system", "config", "log", "audit", "stats", "success", "note", "fine"}, lower); common && name != strings.ToUpper(name) && (name == lower || !w.bracketed) {
		return unstated, false
	}
	switch {
	case l == unstated || w.after == '=' || l == failure && isDigit(lower[len(lower)-1]):
		return unstated, false
	case w.before == '=':
		if !isLevelKey(strings.ToLower(previous.text)) {
			return unstated, false
		}
		return l, true
	case name == strings.ToUpper(name), name != w.text, w.bracketed && strings.IndexByte("[<:", w.before) >= 0 && strings.IndexByte("]> ", w.after) >= 0,
		w.before == '|' || w.before == '\t' && w.after == '\t':
		return l, true
	case w.after == ':' && (!isProse(previous) || previous.text == "Fatal"), first && !w.bracketed && lower != "alert" && lower != "emergency", previous.text == "PHP":
		return l, false
	}
	return unstated, false
}

// isProse reports whether a word could be part of a sentence, rather than a field before the message.
func isProse(w word) bool {
	if w.text == "" || w.bracketed || w.before != ' ' || w.after != ' ' || isDatePart(w.text) {
		return false
	}
	return strings.IndexFunc(w.text[1:], func(r rune) bool { return r < 'a' || r > 'z' }) < 0 && 'a' <= w.text[0]|32 && w.text[0]|32 <= 'z' && (len(w.text) > 1 || w.text == "a")
}

func isDatePart(s string) bool {
	return len(s) <= 4 && (monthNamed(s) > 0 || slices.Contains([]string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM", "UTC", "GMT", "Z"}, s))
}

func hasLetters(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return 'a' <= r|32 && r|32 <= 'z' || r >= 0x80 })
}
