package mask

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

var (
	known    atomic.Pointer[[]string] // longest first, so that no part of a secret is left
	learning sync.Mutex
)

// Environment makes Text mask the values of these variables from now on, and of those whose names mark them as secrets.
func Environment(named ...string) {
	learning.Lock()
	defer learning.Unlock()
	var values []string
	if before := known.Load(); before != nil {
		values = slices.Clone(*before)
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		value = strings.TrimSpace(value)
		// A flag or a default such as "postgres" would also mask that word in every ticket.
		word := len(value) < 12 && skip(value, 0, isLetter) == len(value)
		if slices.Contains(named, name) && len(value) >= 6 || marksSecret(name) && len(value) >= 6 && !word {
			values = append(values, spellings(value)...)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	known.Store(new(slices.Compact(values)))
}

func marksSecret(variable string) bool {
	parts := strings.Split(strings.ToUpper(variable), "_")
	switch parts[len(parts)-1] {
	case "KEY", "KEYS", "PAT", "PASS", "DSN", "AUTH", "WEBHOOK":
		return len(parts) > 1
	case "FILE", "PATH", "DIR":
		return false
	}
	return secretName(variable) != "" || slices.ContainsFunc(parts, func(part string) bool { return part == "SECRET" || part == "PASSWORD" })
}

// spellings lists the forms in which a program is likely to print a value.
func spellings(value string) []string {
	quoted, _ := json.Marshal(value)     // a string always encodes
	ascii := strconv.QuoteToASCII(value) // as Python writes JSON
	all := []string{value, string(quoted[1 : len(quoted)-1]), ascii[1 : len(ascii)-1], url.QueryEscape(value), url.PathEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value))}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 16 {
			all = append(all, line)
		}
	}
	return all
}

// Known masks only the values that Environment found, for text that must otherwise stay as it is.
func Known(s string) string {
	if values := known.Load(); values != nil {
		for _, value := range *values {
			s = strings.ReplaceAll(s, value, Masked)
		}
	}
	return s
}
