package text

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Fold gives the form in which labels are compared: no outer spaces, lower
// case, and one form for an accent however the system stored it.
func Fold(s string) string {
	for i := range len(s) {
		if c := s[i]; c < '0' || c > 'z' || 'A' <= c && c <= 'Z' {
			return strings.ToLower(strings.TrimSpace(norm.NFKC.String(s)))
		}
	}
	return s // as most labels are, and this runs for every case
}

// Key gives the form in which column names and keys are compared, so that
// "Max priority" and "max-priority" are max_priority.
func Key(s string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' {
			return '_'
		}
		return r
	}, Fold(s))
}

type numberForms struct{ ambiguous, pointGroups, commaGroups *regexp.Regexp }

var forms = sync.OnceValue(func() numberForms {
	return numberForms{
		ambiguous:   regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`),
		pointGroups: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. '\x{a0}\x{202f}]\d{3})+(,\d+)?$`),
		commaGroups: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, '\x{a0}\x{202f}]\d{3})+(\.\d+)?$`),
	}
})

// Number reads a finite number with a decimal point or comma, and any grouping
// that leaves no doubt. "1,234" is refused, since it reads two ways.
func Number(s string) (float64, error) {
	s = strings.TrimSpace(s)
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		plain := s
		switch f := forms(); {
		case f.ambiguous.MatchString(s):
			return 0, fmt.Errorf("%q could be %s or %s; write one of those", s, strings.Replace(s, ",", "", 1), strings.Replace(s, ",", ".", 1))
		case f.commaGroups.MatchString(s):
			plain = dropAll(s, ", '\u00a0\u202f")
		case f.pointGroups.MatchString(s):
			plain = dropAll(s, ". '\u00a0\u202f")
		}
		v, err = strconv.ParseFloat(strings.Replace(plain, ",", ".", 1), 64)
	}
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("%q is not a number", Excerpt(s, 40))
	}
	return v, nil
}

func dropAll(s, chars string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(chars, r) {
			return -1
		}
		return r
	}, s)
}

// Bool reads yes or no in the spellings of YAML and spreadsheets. Empty is no.
func Bool(s string) (bool, error) {
	switch Fold(s) {
	case "true", "yes", "y", "on", "1", "1.0", "x":
		return true, nil
	case "false", "no", "n", "off", "0", "0.0", "":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", Excerpt(s, 40))
}

// MaxPriority is the least urgent priority that can be written.
const MaxPriority = 99

// Priority reads 1 or P1. Empty is 0, for none.
func Priority(s string) (int, error) {
	if s = Fold(s); s == "" {
		return 0, nil
	}
	v, err := Number(strings.TrimPrefix(s, "p"))
	if err != nil || v != math.Trunc(v) || v < 1 || v > MaxPriority {
		return 0, fmt.Errorf("%q is not a priority; write 1 or P1 (the most urgent) up to %d", Excerpt(s, 40), MaxPriority)
	}
	return int(v), nil
}

// Unfenced trims a model's reply, and takes it out of the code fence that models put around JSON.
func Unfenced(s string) string {
	s = strings.TrimSpace(s)
	if inside, fenced := strings.CutPrefix(s, "```"); fenced {
		return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inside, "json"), "```"))
	}
	return s
}
