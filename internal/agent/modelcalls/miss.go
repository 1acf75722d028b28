package modelcalls

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Miss is a request that has no recording.
type Miss struct {
	Scenario string
	message  string
}

func (m *Miss) Error() string { return m.message }

const shownDifferences = 5

// miss describes a request against the nearest of the unused recordings or, failing those, of the used ones.
func (m *matcher) miss(t *trial, asked *call, unused []*call) *Miss {
	var out strings.Builder
	fmt.Fprintf(&out, "scenario %q (trial %d, turn %d) made a model call that is not recorded (%s)", text.Excerpt(mask.Text(t.Scenario), 80), t.Trial, t.turn, asked.Endpoint)
	nearest, differences := m.nearest(asked, unused)
	if nearest == nil {
		nearest, differences = m.nearest(asked, t.Calls)
	}
	switch {
	case nearest == nil:
		out.WriteString(", and there is no recording to compare it with.\n")
	case len(differences) == 0 && nearest.edited():
		out.WriteString(": the request in its recording was edited, so the recorded answer is to another one.\n")
	case len(differences) == 0:
		out.WriteString(": it sent this request more often than when it was recorded.\n")
	default:
		out.WriteString(". The difference from the nearest recording (- recorded, + now):\n")
		for _, d := range differences[:min(len(differences), shownDifferences)] {
			out.WriteString(d.String())
		}
		if more := len(differences) - shownDifferences; more > 0 {
			fmt.Fprintf(&out, "  and %d more\n", more)
		}
		if patterns := m.suggest(asked, nearest); patterns != nil {
			fmt.Fprintf(&out, "If that text changes on every run, add this under `model_calls`: ignore: ['%s']\n", strings.Join(patterns, "', '"))
		}
	}
	out.WriteString("To record the new calls, run `evalgate run --record` with the provider's key, and commit the recordings.")
	return &Miss{t.Scenario, out.String()}
}

func (m *matcher) nearest(asked *call, candidates []*call) (nearest *call, differences []difference) {
	now := m.normal(asked.Request)
	for _, c := range candidates {
		if c.Endpoint != asked.Endpoint {
			continue
		}
		if found := diff("", m.normal(c.Request), now); nearest == nil || len(found) < len(differences) {
			nearest, differences = c, found
		}
	}
	return nearest, differences
}

// volatile is text that often changes between runs, the most specific first.
var volatile = []string{
	`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*`,
	`[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`,
	`\d{4}-\d\d-\d\d`,
	`\d\d?[/.]\d\d?[/.]\d{4}`,
	`(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day`,
	`(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d\d?,? \d{4}`,
	`\d\d?:\d\d(:\d\d)?`,
	`\b1\d{9,12}(\.\d+)?\b`,
	`[0-9a-f]{12,}`,
	`\B(/[\w.@-]+){2,}`,
}

// suggest returns the fewest volatile patterns under which the requests match, or nil.
func (m *matcher) suggest(asked, recorded *call) []string {
	matchUnder := func(patterns []string) bool {
		trial := matcher{ignore: slices.Clone(m.ignore)}
		for _, pattern := range patterns {
			trial.ignore = append(trial.ignore, regexp.MustCompile(pattern))
		}
		return trial.key(asked) == trial.key(recorded)
	}
	if !matchUnder(volatile) {
		return nil
	}
	needed := volatile
	for i := len(needed) - 1; i >= 0; i-- {
		if fewer := slices.Concat(needed[:i], needed[i+1:]); matchUnder(fewer) {
			needed = fewer
		}
	}
	return needed
}

// difference is a value that was added, removed or changed.
type difference struct {
	path     string
	old, now any // absent{} if there is none
}

type absent struct{}

func diff(path string, old, now any) (found []difference) {
	oldFields, wasObject := old.(object)
	nowFields, isObject := now.(object)
	oldItems, wasList := old.([]any)
	nowItems, isList := now.([]any)
	switch {
	case wasObject && isObject:
		names := slices.Concat(slices.Collect(maps.Keys(oldFields)), slices.Collect(maps.Keys(nowFields)))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			found = append(found, diff(strings.TrimPrefix(path+"."+name, "."), field(oldFields, name), field(nowFields, name))...)
		}
	case wasList && isList:
		first := commonPrefix(oldItems, nowItems)
		for min(len(oldItems), len(nowItems)) > first && reflect.DeepEqual(oldItems[len(oldItems)-1], nowItems[len(nowItems)-1]) {
			oldItems, nowItems = oldItems[:len(oldItems)-1], nowItems[:len(nowItems)-1]
		}
		for i := first; i < max(len(oldItems), len(nowItems)); i++ {
			found = append(found, diff(fmt.Sprintf("%s[%d]", path, i), item(oldItems, i), item(nowItems, i))...)
		}
	case !reflect.DeepEqual(old, now):
		return []difference{{path, old, now}}
	}
	return found
}

func field(fields object, name string) any {
	if value, found := fields[name]; found {
		return value
	}
	return absent{}
}

func item(items []any, i int) any {
	if i < len(items) {
		return items[i]
	}
	return absent{}
}

// String shows the lines that only one side has, from just before where they start to differ.
func (d difference) String() string {
	old, now := linesOf(d.old), linesOf(d.now)
	removed, added := without(old, now), without(now, old)
	if removed == nil && added == nil { // the lines moved, or only the type changed
		removed, added = []string{string(encode(d.old))}, []string{string(encode(d.now))}
	}
	if removed != nil && added != nil {
		a, b, same := []rune(removed[0]), []rune(added[0]), 0
		for same < min(len(a), len(b)) && a[same] == b[same] {
			same++
		}
		if from := same - 40; from > 20 {
			removed[0], added[0] = "…"+string(a[from:]), "…"+string(b[from:])
		}
	}
	out := "  " + text.Excerpt(d.path, 120) + "\n"
	for side, lines := range [][]string{removed, added} {
		for _, line := range lines[:min(len(lines), 4)] {
			out += fmt.Sprintf("    %c %s\n", "-+"[side], text.Excerpt(line, 200))
		}
	}
	return out
}

func linesOf(value any) []string {
	switch value := value.(type) {
	case absent:
		return nil
	case string:
		return strings.Split(mask.Text(value), "\n")
	}
	return []string{mask.Text(string(encode(value)))}
}

func without(lines, others []string) (rest []string) {
	count := map[string]int{}
	for _, line := range others {
		count[line]++
	}
	for _, line := range lines {
		if count[line]--; count[line] < 0 {
			rest = append(rest, line)
		}
	}
	return rest
}
