package weights

import (
	"strings"
)

// part is a kind of passage in a mail or an issue. Models store these numbers.
type part uint8

const (
	body        part = iota
	title            // the first line of several
	replyTitle       // "Re: …", which may be about an earlier request
	relayTitle       // "Fwd: …", which is someone else's
	quoted           // "> …"
	forwarded        // all that follows "Forwarded message" or "Original Message"
	signature        // all that follows "-- ", or a rule in a reply
	code             // a fenced block
	boilerplate      // an issue template's comments, checklists, tables and <details>
	heading          // a Markdown heading, as in an issue form; it is read as body
	parts
)

// strengths puts the sender's own words before those that they only pass on.
var strengths = [parts]uint8{
	body: 12, title: FullStrength, replyTitle: 5, relayTitle: 5, quoted: 5, forwarded: 5, signature: 5, code: 6, boilerplate: 6,
}

// own reports whether the sender wrote this part for this message.
func (p part) own() bool { return p <= title }

type passage struct {
	start, end int
	part       part
}

// blocks are the parts that run from a line that starts with open to one that holds close.
var blocks = [...]struct {
	open, close string
	part        part
}{{"```", "```", code}, {"~~~", "~~~", code}, {"<!--", "-->", boilerplate}, {"<details", "</details>", boilerplate}}

// appendPassages splits a text by its layout. Neighbouring lines of one part make one passage.
func appendPassages(all []passage, text string) []passage {
	rest := body // what ordinary lines count as
	for at := 0; at < len(text) && len(all) < MaxWords; {
		end := lineEnd(text, at)
		line := strings.TrimSpace(text[at:end])
		p := rest
		switch {
		case line == "":
			at = end
			continue
		case rest != body:
		case isLetter(line[0]) && len(all) > 0 && !startsFolded(line, "begin forwarded"):
		case line[0] == '>':
			p = quoted
		case isForwardLine(line):
			p, rest = forwarded, forwarded
		case line == "--" || len(all) > 0 && all[0].part == replyTitle && isRule(line):
			p, rest = signature, signature
		case line[0] == '|' || startsFolded(line, "- [x]") || strings.HasPrefix(line, "- [ ]"):
			p = boilerplate
		default:
			if p, end = blockAt(text, at, end); p == body && len(all) == 0 && strings.TrimSpace(text[end:]) != "" {
				p = titleOf(line)
			}
		}
		if n := len(all); n > 0 && all[n-1].part == p {
			all[n-1].end = end
		} else {
			all = append(all, passage{at, end, p})
		}
		at = end
	}
	return all
}

func lineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}

// blockAt returns the block that opens on the line text[start:end], or else that line as body.
// A block that is never closed runs to the end, as it does in Markdown.
func blockAt(text string, start, end int) (part, int) {
	rest := strings.TrimLeft(text[start:], " \t")
	for _, b := range blocks {
		if inside, opens := strings.CutPrefix(rest, b.open); opens {
			_, after, _ := strings.Cut(inside, b.close)
			return b.part, len(text) - len(after)
		}
	}
	return body, end
}

func titleOf(line string) part {
	prefix, _, _ := strings.Cut(line[:min(len(line), len("fwd:"))], ":")
	if len(prefix) == len(line) || line[len(prefix)] != ':' {
		return title
	}
	switch strings.ToLower(prefix) {
	case "re", "aw", "sv":
		return replyTitle
	case "fw", "fwd", "wg", "tr", "rv":
		return relayTitle
	}
	return title
}

func isForwardLine(line string) bool {
	said := strings.TrimLeft(line, "- ")
	return startsFolded(line, "begin forwarded message") ||
		said != line && (startsFolded(said, "forwarded message") || startsFolded(said, "original message"))
}

func hasHeading(text string) bool {
	return strings.Contains(text, "\n#") || strings.Contains(text, "\n**")
}

// isRule reports whether a line is like those above a mailing list's footer.
func isRule(line string) bool {
	return strings.HasPrefix(line, "--------") || strings.HasPrefix(line, "________")
}

func startsFolded(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
