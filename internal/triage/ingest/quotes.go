package ingest

import (
	"slices"
	"strings"
)

// maxForwards is how deep forwards of forwards are followed.
const maxForwards = 5

var (
	// attribution is the line above a quotation: "On 5 March, A <a@example.com> wrote:".
	attribution = pattern(`(?i)^[-\s]*((on|am|le|el|il|op|em|den|på|dne|w dniu|at|in a message dated)\s.*\d.*\s(wrote|writes|schrieb|a écrit|escribió|ha scritto|schreef|escreveu|skrev|napsal|napisał|pisze)([^.:]*|\s.*@.*):[-\s]*` +
		`|.*\S@\S.*\s(wrote|writes|schrieb|написал\S*|写道|작성)\s*[:：]|\d.*\d.*<\s*\S+@\S+\s*>.{0,12}[:：]|(在|于).*写道[:：])$`)
	historyRule = pattern(`(?i)^(-{2,}\s*(original message|reply message|ursprüngliche nachricht|original-nachricht|message d.origine|mensaje original|messaggio originale|oorspronkelijk bericht|mensagem original|原始邮件)\s*-{2,}` +
		`|[#\s-]*(please )?(type your reply|reply|write) above this line.*)$`)
	forwardRule = pattern(`(?i)^(-{2,}\s*(forwarded message|forwarded by .*|weitergeleitete nachricht|message transféré|mensaje reenviado)\s*-*|begin forwarded message:|anfang der weitergeleiteten nachricht:)$`)
	fromHeader  = pattern(`(?i)^\*?(from|von|de|van|da|från|fra|от|发件人|差出人)\s?\*?[:：]`)
	otherHeader = pattern(`(?i)^\*?(sent|date|to|cc|reply-to|subject|gesendet|datum|an|betreff|envoyé|à|objet|enviado( el)?|para|asunto|verzonden|aan|onderwerp|inviato|oggetto|发送时间|收件人|主题|送信日時|宛先|件名)\s?\*?[:：]`)
	deviceLine  = pattern(`(?i)^(sent (from|with|via) (my |mail for |yahoo |outlook|proton).{0,40}|get outlook for .*|von meinem \S+ gesendet|envoyé de mon \S+)$`)
	legalNotice = pattern(`(?i)^\W*(confidentiality notice|disclaimer:|(this|the information (contained )?in this) (e-?mail|message|communication)\b.{0,80}\b(confidential|privileged|intended (solely|only)))`)
	signOff     = pattern(`(?i)^((best|kind|warm|many|with)? ?(regards|wishes|thanks)|best|cheers|thank you|(yours )?sincerely|mit freundlichen grüßen|viele grüße|cordialement|saludos)[,.!]?$`)
	sentence    = pattern(`(?i)^p\.?s\b|^(\S+\s+){3,}\S*[.?!]$|^(\S+\s+){10}|(^|\s)(is|are|was|not|cannot|can't|please|i|we)\s`)
)

// ownWords drops quoted history and signatures. What was forwarded is kept,
// since it is what the mail is about, and so is a quotation with nothing around it.
func ownWords(body string, forward bool) string {
	var kept []string
	lines := strings.Split(body, "\n")
	for range maxForwards {
		own, rest, forwarded := splitHistory(lines)
		said := strings.TrimSpace(strings.Join(dropSignature(own), "\n"))
		if said != "" {
			kept = append(kept, said)
		}
		if len(rest) == 0 || said != "" && !forward && !forwarded {
			break
		}
		lines, forward = unquote(rest), false
	}
	if len(kept) == 0 {
		return body
	}
	return blankLines().ReplaceAllString(strings.Join(kept, "\n\n"), "\n\n")
}

// splitHistory parts the sender's lines from the rest. Answers between and under quoted lines are the sender's.
func splitHistory(lines []string) (own, rest []string, forwarded bool) {
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if isQuoted(line) {
			if forwardRule().MatchString(strings.TrimLeft(line, "> ")) && len(rest) == 0 {
				return own, lines[i:], true
			}
			rest = append(rest, line)
			continue
		}
		if span := attributionAt(lines[i:]); span > 0 {
			below := skipBlank(lines[i+span:])
			if len(below) == 0 || isQuoted(strings.TrimSpace(below[0])) {
				i += span - 1
				continue
			}
			// With no quoted lines under it, it takes an address or a time to tell it from a sentence.
			if said := strings.Join(lines[i:i+span], " "); strings.Contains(said, "@") || strings.Count(said, ":") > 1 {
				return own, skipHeaders(below), false
			}
		}
		switch {
		case forwardRule().MatchString(line):
			return own, lines[i+1:], true
		case historyRule().MatchString(line):
			return own, lines[i+1:], false
		case startsHeaders(lines[i:]):
			return own, lines[i:], false
		}
		own = append(own, lines[i])
	}
	return own, rest, false
}

func isQuoted(line string) bool {
	return strings.HasPrefix(line, ">") && !strings.HasPrefix(line, ">From ")
}

// attributionAt returns how many lines an attribution takes, since clients wrap it, or 0.
func attributionAt(lines []string) int {
	joined := ""
	for n, line := range lines[:min(len(lines), 3)] {
		line = strings.TrimSpace(line)
		if joined = strings.TrimSpace(joined + " " + line); line == "" || len(joined) > 300 {
			break
		}
		if end := strings.TrimRight(line, "- "); !strings.HasSuffix(end, ":") && !strings.HasSuffix(end, "：") {
			continue
		}
		// A line that is an attribution by itself does not belong to the line above.
		if n > 0 && (attribution().MatchString(line) && strings.ContainsAny(line, "0123456789") || !strings.ContainsAny(lines[0], "0123456789")) {
			break
		}
		if attribution().MatchString(joined) {
			return n + 1
		}
	}
	return 0
}

// startsHeaders spots the block that Outlook puts above an earlier message.
func startsHeaders(lines []string) bool {
	if !fromHeader().MatchString(strings.TrimSpace(lines[0])) {
		return false
	}
	others := 0
	for _, line := range lines[1:min(len(lines), 7)] {
		if otherHeader().MatchString(strings.TrimSpace(line)) {
			others++
		}
	}
	return others >= 2
}

func skipBlank(lines []string) []string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	return lines
}

func skipHeaders(lines []string) []string {
	for lines = skipBlank(lines); len(lines) > 0; lines = skipBlank(lines[1:]) {
		if line := strings.TrimSpace(lines[0]); !fromHeader().MatchString(line) && !otherHeader().MatchString(line) && !forwardRule().MatchString(line) {
			break
		}
	}
	return lines
}

// unquote returns an earlier message's text: one level of quoting less, and no headers.
func unquote(lines []string) []string {
	lines = slices.Clone(skipBlank(lines))
	if len(lines) > 0 && isQuoted(lines[0]) {
		for i, line := range lines {
			lines[i] = strings.TrimPrefix(strings.TrimPrefix(line, ">"), " ")
		}
	}
	return skipHeaders(lines)
}

// dropSignature cuts at the standard "-- " line. Less certain signs count only
// if no sentence follows them: losing a signature matters less than losing a request.
func dropSignature(lines []string) []string {
	lines = slices.DeleteFunc(lines, func(line string) bool { return deviceLine().MatchString(strings.TrimSpace(line)) })
	if i := slices.IndexFunc(lines, func(line string) bool { return line == "-- " || legalNotice().MatchString(line) }); i > 0 || i == 0 && lines[0] == "-- " {
		lines = lines[:i]
	}
	for len(lines) > 0 && strings.Trim(lines[len(lines)-1], "_-= \t\u00a0") == "" {
		lines = lines[:len(lines)-1]
	}
	const longest = 14
	for i := len(lines) - 1; i > 0 && i >= len(lines)-longest && !sentence().MatchString(strings.TrimSpace(lines[i])); i-- {
		switch line := strings.TrimSpace(lines[i]); {
		case line == "--":
			return lines[:i]
		case signOff().MatchString(line): // keep the name under it
			return lines[:min(len(lines), len(lines)-len(skipBlank(lines[i+1:]))+1)]
		}
	}
	return lines
}
