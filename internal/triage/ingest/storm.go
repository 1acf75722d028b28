package ingest

import "strings"

var (
	// changing matches whole what differs between the lines of a storm without having a digit in every part.
	changing = pattern(`(?i)\b(mon|tue|wed|thu|fri|sat|sun),? +(\d+ )?[a-z]{3} +\d+|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[ /-]+\d+|\d [ap]m\b` +
		`|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\w.+-]+@[\w-]+\.[\w.-]+` +
		`|([_.-]id|(?-i:Id|ID)|\b(id|uid|uuid|req|request|trace|span|session|user|txn))"?(=|: ?)"?[\w-]+|\b(req|cus|ch|txn|ord)[-_][a-z0-9]{6,}\b` +
		`|\d[a-z0-9]*-[bcdfghj-np-tv-xz]{5}\b|\d[\d.]* ?([mµnu]?s|[kmg]i?b)\b`)
	// faultCode is a number that says which fault it is.
	faultCode = pattern(`(?i)\b((status|code|errno|sqlstate|signal)(_code)?[ =:"]{1,3}\d{1,5}|http(/[\d.]+"?)? \d{3})\b|(?-i:\b(ORA|SQL|MY|TNS)-\d+)`)
	token     = pattern(`[A-Za-z0-9]+(?:[.,:]\d+)*`)
)

// withoutVariableParts returns a log record without its times, ids and counters, so that repeats of one error compare equal.
func withoutVariableParts(record string) string {
	const enough = 4 << 10
	record = record[:min(len(record), enough)]
	if len(record) == enough { // where the cut falls depends on the lengths of the ids
		lines := strings.SplitN(record, "\n", 9)
		record = strings.Join(lines[:min(len(lines), 8)], "\n")
	}
	codes := faultCode().FindAllString(record, 4)
	record = token().ReplaceAllStringFunc(changing().ReplaceAllString(record, "0"), func(t string) string {
		name := strings.TrimRight(t, "0123456789")
		switch hex := strings.Trim(name, "0123456789abcdefABCDEF") == ""; {
		case hex && (len(t) >= 6 || name != t && name != "db"), strings.ContainsAny(name, "0123456789"), name != t && len(name) > 3 && name[1:] != strings.ToLower(name[1:]):
			return "0"
		case name != t: // worker7 is worker8, but not redis7
			return name + "0"
		}
		return t
	})
	return record[:min(len(record), enough/2)] + strings.Join(codes, " ")
}
