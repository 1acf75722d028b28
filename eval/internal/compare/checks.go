package compare

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

// brokenChecks finds, in a task that fails on both sides, the checks that held in every trial and now fail in every one.
func brokenChecks(was, now sample.Trials) (keys, names []string) {
	if now[0].Run == nil {
		return nil, nil
	}
	for line := range strings.Lines(now[0].Run.Failing) {
		key, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !slices.ContainsFunc(was, func(s *sample.Sample) bool { return !strings.Contains(s.Run.Held, key) }) &&
			!slices.ContainsFunc(now, func(s *sample.Sample) bool { return !strings.Contains(s.Run.Failing, key) }) {
			keys, names = append(keys, key), append(names, name)
		}
	}
	return keys, names
}
