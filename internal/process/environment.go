package process

import (
	"slices"
	"strings"
)

// withoutTokens returns env without the job's tokens, the Action's inputs, and
// the files through which a step changes the rest of its job. A program that
// needs a token is given it under another name.
func withoutTokens(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return isWithheld(strings.ToUpper(name))
	})
}

func isWithheld(name string) bool {
	switch name {
	case "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN",
		"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY":
		return true
	}
	ours := strings.HasPrefix(name, "EVALGATE_") || strings.HasPrefix(name, "ACTIONS_")
	return strings.HasPrefix(name, "INPUT_") || ours && strings.Contains(name, "TOKEN")
}
