package weights

import (
	"regexp"
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/words"
)

// maxSignOff is the number of words that may follow a closing, as in "Thanks in advance, Sam".
const maxSignOff = 3

// Fingerprints identifies a text by its words, so that copies match in any case, spacing or punctuation.
// core leaves out a leading "Re:" or greeting and a closing "Thanks!". Format 1 models store only whole.
func Fingerprints(text string) (whole, core uint64) {
	var all, beforeLast uint64 // core with the closing, and that without its last word
	greeted, modified, signOff := false, false, 0
	for s := words.Scan(text); s.Next(); {
		word, kind := hash(s.Word()), courtesyOf(s.Word())
		whole = join(whole, word)
		if all == 0 && (kind == reply || kind == opener || greeted && kind == addressee) {
			greeted = kind != reply
			continue
		}
		previous := all
		all = join(all, word)
		switch {
		case kind == closer && previous != 0:
			if signOff == 0 && modified && beforeLast != 0 { // "Kind regards"
				core = beforeLast
			}
			signOff = maxSignOff + 1
		case signOff > 1:
			signOff--
		default:
			core, signOff = all, 0
		}
		beforeLast, modified = previous, kind == modifier
	}
	if whole == 0 {
		whole = hash([]byte(text))
	}
	if core == 0 {
		core = whole
	}
	return whole, core
}

// subjectTags matches ticket numbers and gateway marks, but not tags that carry meaning, such as [RESOLVED].
var subjectTags = regexp.MustCompile(`(?i)^(\s*((re|fwd?):)?\s*\[((\w+ ?)?#\d+|[a-z]+-\d+|ext|external)\])+`)

const maxFooter = 50 // bytes

// UntaggedFingerprint is the core fingerprint of a text without what mail software added to it,
// such as "[#4711]" or "Sent from my phone". It is 0 if the text has nothing of that kind.
func UntaggedFingerprint(text string) (core uint64) {
	bare := text
	if strings.Contains(text[:min(len(text), 16)], "[") { // most texts need no regular expression
		bare = subjectTags.ReplaceAllString(text, "")
	}
	if at := strings.Index(bare, "Sent from my "); at > 0 && len(bare)-at <= maxFooter {
		bare = bare[:at]
	}
	if len(bare) < len(text) && strings.TrimSpace(bare) != "" {
		_, core = Fingerprints(bare)
	}
	return core
}

type courtesy uint8

const (
	reply courtesy = iota + 1
	opener
	addressee
	closer
	modifier
)

func courtesyOf(word []byte) courtesy {
	switch string(word) {
	case "re", "fw", "fwd", "aw", "wg":
		return reply
	case "hi", "hello", "hey", "dear", "greetings":
		return opener
	case "team", "there", "all", "support", "everyone", "folks", "sir", "madam":
		return addressee
	case "thanks", "thank", "thx", "regards", "cheers", "sincerely":
		return closer
	case "best", "kind", "warm", "many", "yours":
		return modifier
	}
	return 0
}
