// Package envvar reads the EVALGATE_* variables that also have an older ORCH_* name.
package envvar

import (
	"cmp"
	"os"
	"strings"
)

var oldNames = map[string]string{
	"EVALGATE_DESTINATIONS": "ORCH_DESTINATIONS",
	"EVALGATE_LIVE":         "ORCH_LIVE",
	"EVALGATE_MODEL":        "ORCH_MODEL",
	"EVALGATE_PROVIDER":     "ORCH_PROVIDER",
	"EVALGATE_STATE":        "ORCH_STATE",
	"EVALGATE_SUITE":        "ORCH_SUITE",
	"EVALGATE_WINDOW":       "ORCH_WINDOW",
}

// Get returns the variable's value or, if that is empty, the value under its old name.
func Get(name string) string {
	return cmp.Or(strings.TrimSpace(os.Getenv(name)), strings.TrimSpace(os.Getenv(oldNames[name])))
}

// Override returns the environment entries that give a child process this value, whatever the parent has.
// It uses the old name, which every release reads, and which the child's own command line can still override under either name.
func Override(name, value string) []string {
	return []string{name + "=", oldNames[name] + "=" + value}
}
