package grade

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
)

// outcomes gives a run's Held and Failing. Failing leaves out critical checks, which fail the gate by themselves.
func outcomes(v check.Verdict) (held, failing string) {
	holds := map[string]bool{}
	var lines []string
	for _, c := range v.Checks {
		key := v.Key(c)
		before, repeated := holds[key] // a graph may take a step twice
		holds[key] = c.Status == check.Passed && (before || !repeated)
		if c.Status == check.Failed && !c.Critical {
			lines = append(lines, key+" "+checkName(v, c)+"\n")
		}
	}
	maps.DeleteFunc(holds, func(_ string, held bool) bool { return !held })
	slices.Sort(lines)
	// Most runs that fail do so alike, and can share these.
	return unique.Make(strings.Join(slices.Sorted(maps.Keys(holds)), " ")).Value(), unique.Make(strings.Join(slices.Compact(lines), "")).Value()
}

func checkName(v check.Verdict, c check.Check) string {
	if c.Step >= 0 {
		return fmt.Sprintf("step %d (%s): %s", c.Step, v.Steps[c.Step].Name, sample.Shown(c.Text, 300))
	}
	return sample.Shown(c.Text, 300)
}
