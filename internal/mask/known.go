package mask

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"regexp"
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

// Environment makes Text mask the values of these variables from now on, those whose names mark them as secrets, and the password of any that is a URL.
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
		if slices.Contains(named, name) && len(value) >= 6 || marksSecret(name) && distinctive(value) {
			values = append(values, spellings(value)...)
		}
		values = append(values, urlPasswords(value)...)
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	known.Store(new(slices.Compact(values)))
}

// distinctive is false for a flag or a default such as "postgres", which would also mask that word in every ticket.
func distinctive(value string) bool {
	return len(value) >= 12 || len(value) >= 6 && skip(value, 0, isLetter) < len(value)
}

var passwordInURL = regexp.MustCompile(`://[^/?:]*:([^/?\s]+)@|://.*[?&;](?i:password)=([^&;\s]+)`)

// urlPasswords lists what to mask of a value that is a URL. A password that is not distinctive is known only by its place before the host.
func urlPasswords(value string) (all []string) {
	for _, found := range passwordInURL.FindAllStringSubmatch(value, -1) {
		written := found[1] + found[2]
		decoded, _ := url.PathUnescape(written) // else it is used as written
		for _, password := range []string{written, decoded} {
			if distinctive(password) {
				all = append(all, spellings(password)...)
			}
		}
		if found[1] != "" {
			all = append(all, ":"+written+"@")
		}
	}
	return all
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
			if value[0] == ':' && value[len(value)-1] == '@' { // the rest stays a URL
				s = strings.ReplaceAll(s, value, ":"+Masked+"@")
			} else {
				s = strings.ReplaceAll(s, value, Masked)
			}
		}
	}
	return s
}
