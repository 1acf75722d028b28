package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/text"
)

// Dates says how to read the dates that are ambiguous.
type Dates struct {
	Order string         // "dmy", "mdy" or "ymd"; with "", a date that reads both ways is refused
	Zone  *time.Location // of times that name none; default UTC
}

var (
	clockPattern = pattern(`(?i)(?:^|[\sT:,_@-])(\d{1,2})[:h](\d\d)(?::(\d\d)(?:[.,:](\d+))?)?(?:\s*([ap])\.?m\b\.?)?` +
		`(?:\s*(?:UTC|GMT)?\s*([+-]\d\d?):?(\d\d)?\b|\s*([a-z]{1,2}[a-z]t|utc|z)\b)?`)
	dateParts   = pattern(`\d+|\pL+`)
	zoneComment = pattern(`\s*[(\[][^)\]]*[)\]]$`)
	compactTime = pattern(`^(\d{4})(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d)(Z?))?$`)

	errAmbiguous = errors.New("reads as day/month and as month/day; say which with `--dates dmy` or `--dates mdy`")
	errNoDate    = errors.New("is not a date; write it as 2026-03-05T09:15:00Z")
)

// parse reads a date, with or without a time, in the spellings of exports, spreadsheets and logs.
func (d Dates) parse(s string) (time.Time, error) {
	t, err := d.read(text.OneLine(zoneComment().ReplaceAllString(s, "")))
	if err == nil && (t.Year() < 1971 || t.Year() > 2200) {
		err = errNoDate
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("%q %w", text.Excerpt(s, 60), err)
	}
	return t.UTC(), nil
}

func (d Dates) read(s string) (time.Time, error) {
	zone := cmp.Or(d.Zone, time.UTC)
	if m := compactTime().FindStringSubmatch(s); m != nil {
		s = fmt.Sprintf("%s-%s-%s %s:%s:%s%s", m[1], m[2], m[3], cmp.Or(m[4], "0"), cmp.Or(m[5], "00"), cmp.Or(m[6], "00"), m[7])
	} else if n, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64); err == nil {
		return fromNumber(n, zone)
	}
	clock := make([]string, 9)
	if at := clockPattern().FindStringIndex(s); at != nil {
		clock, s = clockPattern().FindStringSubmatch(s), s[:at[0]]+" "+s[at[1]:]
	}
	year, month, day, err := d.readDay(s)
	if err != nil {
		return time.Time{}, err
	}
	hour, minute, second := number(clock[1]), number(clock[2]), number(clock[3])
	if half := strings.ToLower(clock[5]); half == "a" && hour == 12 || half == "p" && hour < 12 {
		hour = (hour + 12) % 24
	}
	if clock[6] != "" {
		zone = time.FixedZone("", number(clock[6])*3600+number(clock[6][:1]+clock[7])*60)
	} else if clock[8] != "" {
		hours, known := zoneOffset(strings.ToUpper(clock[8]))
		if known {
			zone = time.FixedZone("", hours*3600)
		} else if d.Zone == nil {
			return time.Time{}, fmt.Errorf("names the zone %s, which is ambiguous; pass `--zone`", clock[8])
		}
	}
	in := func(year int) time.Time {
		return time.Date(year, time.Month(month), day, hour, minute, second, number((clock[4] + "000000000")[:9]), zone)
	}
	if year == 0 { // syslog and klog leave it out: take the latest that is not in the future
		if year = time.Now().Year() + 1; in(year).After(time.Now().AddDate(0, 0, 2)) {
			if year--; in(year).After(time.Now().AddDate(0, 0, 2)) {
				year--
			}
		}
	}
	if t := in(year); t.Day() == day && int(t.Month()) == month && minute < 60 {
		return t, nil
	}
	return time.Time{}, errNoDate
}

// fromNumber reads a spreadsheet's count of days, or Unix time in any usual unit.
func fromNumber(n float64, zone *time.Location) (time.Time, error) {
	if n > 30_000 && n < 80_000 {
		return time.Date(1899, 12, 30+int(n), 0, 0, int((n-float64(int(n)))*86400+0.5), 0, zone), nil
	}
	for _, unit := range []float64{1, 1e3, 1e6, 1e9} {
		if seconds := n / unit; seconds > 5e8 && seconds < 5e9 {
			return time.UnixMilli(int64(seconds*1e3 + 0.5)), nil
		}
	}
	return time.Time{}, errNoDate
}

// readDay returns year 0 where none is written.
func (d Dates) readDay(s string) (year, month, day int, err error) {
	var n []string
	for _, part := range dateParts().FindAllString(strings.ToLower(s), 12) {
		if isDigit(part[0]) {
			n = append(n, part)
		} else if m := monthNamed(part); m > 0 {
			month = m
		}
	}
	long := slices.IndexFunc(n, func(part string) bool { return len(part) == 4 })
	switch {
	case month > 0 && len(n) == 1 && long < 0:
		return 0, month, number(n[0]), nil
	case month > 0 && len(n) == 2 && long == 0:
		return number(n[0]), month, number(n[1]), nil
	case month > 0 && len(n) == 2:
		return fullYear(n[1]), month, number(n[0]), nil
	case month > 0 || len(n) != 3:
		return 0, 0, 0, errNoDate
	case long == 0, long < 0 && d.Order == "ymd":
		return fullYear(n[0]), number(n[1]), number(n[2]), nil
	}
	first, second := number(n[0]), number(n[1])
	switch {
	case second > 12, first <= 12 && d.Order == "mdy":
		return fullYear(n[2]), first, second, nil
	case first > 12, first == second, d.Order == "dmy", strings.Count(s, ".") >= 2: // dots are only written day first
		return fullYear(n[2]), second, first, nil
	}
	return 0, 0, 0, errAmbiguous
}

func monthNamed(word string) int {
	for m := time.January; m <= time.December && len(word) >= 3; m++ {
		if name := m.String(); len(word) <= len(name) && strings.EqualFold(name[:len(word)], word) {
			return int(m)
		}
	}
	return 0
}

// zoneOffset leaves out the names that several zones share, such as CST, BST and IST.
func zoneOffset(name string) (hours int, known bool) {
	hours, known = map[string]int{
		"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9,
		"AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
	}[name]
	return hours, known
}

func fullYear(s string) int {
	switch year := number(s); {
	case year < 70:
		return 2000 + year
	case year < 100:
		return 1900 + year
	default:
		return year
	}
}

// number reads digits that a pattern has matched; anything else is 0.
func number(s string) int {
	n, _ := strconv.ParseInt(s, 10, 32)
	return int(n)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
