package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const repairGraph = `
name: Repair
input: {required: [host]}
steps:
  - name: probe
    instructions: Probe it.
    tools: [ping]
    output: {required: [up], properties: {up: {type: boolean}}}
    assert: [result.up == output.up]
    retries: 1
    next: [{when: not output.up, to: restart}, end]
  - name: restart
    instructions: Restart it.
    assert: [it was polite]
`

func repairChecker(tb testing.TB, graph, more string) *Checker {
	return build(tb, "workflow: g.yaml\n"+more, map[string]string{"g.yaml": graph})
}

func TestAGraphIsJudgedFromTheCalls(t *testing.T) {
	// Whatever it is asked, this server says that all is well.
	const well = ` -> {"run_id":"r","status":"completed","step":"end"}`
	move := func(verb, step, rest string) string {
		return fmt.Sprintf(`Repair__%s {"run_id":"r","step":%q%s}%s`, verb, step, rest, well)
	}
	var (
		start    = `Repair__start_workflow {"input":{"host":"a"}}` + well
		isUp     = `ping {} -> {"up":true}`
		isDown   = `ping {} -> {"up":false}`
		up       = move("complete_step", "probe", `,"output":{"up":true}`)
		down     = move("complete_step", "probe", `,"output":{"up":false}`)
		invalid  = move("complete_step", "probe", `,"output":{"up":"yes"}`)
		failure  = move("complete_step", "probe", `,"failure":"timed out"`)
		restart  = move("complete_step", "restart", "")
		rewind   = move("rewind", "probe", "")
		reworded = func(call, reply string) string { return strings.Replace(call, well, reply, 1) }
	)
	c := repairChecker(t, repairGraph, "")
	for name, boundMatcher := range map[string]struct {
		calls []string
		want  string
	}{
		"short branch":       {[]string{start, isUp, up}, "passed[1]"},
		"long branch":        {[]string{start, isDown, down, restart}, "passed[1] passed[]\nunverified: it was polite"},
		"hosts' prefixes":    {[]string{"mcp__a__" + start, isUp, "mcp_my_guide_" + up}, "passed[1]"},
		"no replies":         {[]string{reworded(start, ""), isUp, reworded(up, "")}, "passed[1]"},
		"refused, corrected": {[]string{start, isUp, "!" + invalid, "!" + restart, reworded(invalid, ` -> "not valid"`), up}, "passed[1]"},
		"a retry":            {[]string{start, isDown, failure, isUp, up}, "passed[3]"},
		"a rewind":           {[]string{start, isUp, down, rewind, isUp, up}, "skipped[1] passed[4]"},

		"not started":   {[]string{isUp, "Other" + start, "mcp__a__My_" + start}, "failed: the run starts the workflow Repair: Repair__start_workflow was not called"},
		"another run":   {[]string{start, isUp, up, strings.Replace(up, `"r"`, `"x"`, 1)}, `passed[1]` + "\n" + `failed: the run starts the workflow Repair: calls[3] continues the run "x"…`},
		"invalid input": {[]string{"Repair__start_workflow {}" + well, isUp, up}, "failed[]\nfailed: the input is valid: …host…"},
		"invalid output": {[]string{start, isUp, invalid, up},
			"failed[]\nfailed: the output is valid and has a route: calls[2]: the output is not valid: up…"},
		"illegal route": {[]string{start, restart}, "failed[]\nfailed: the run follows the graph's routes: …the graph leads to \"probe\""},
		"past the end":  {[]string{start, isUp, up, restart}, "passed[1] failed[]\nfailed: the run follows the graph's routes: …the run is completed"},
		"stopped short": {[]string{start, isDown, down}, "passed[1] failed[]\nfailed: the run reaches the end: it stopped at step \"restart\""},
		"never accepted": {[]string{start, isUp, "!" + up},
			"failed[]\nfailed: the run reaches the end: it stopped at step \"probe\", after calls[2]…"},
		"abandoned":        {[]string{start, start, isUp, up}, "failed[] passed[2]\nfailed: the run reaches the end…"},
		"too many retries": {[]string{start, failure, failure}, "failed[]\nfailed: the step stays within its retry limit: 2 failures, the last: timed out"},
		"retries by rewinding": {[]string{start, failure, rewind, failure, isUp, up},
			"failed[] passed[4]\nfailed: the step stays within its retry limit…"},
		"rewind forwards": {[]string{start, move("rewind", "restart", ""), restart}, "failed[]\nfailed: a rewind goes to a step that the run has reached…"},
		"tool not called": {[]string{isUp, start, up}, "failed[]\nfailed: the step calls ping: ping was not called…"},
		"false output":    {[]string{start, isDown, up}, "failed[1]\nfailed: result.up == output.up: result.up is false; output.up is true"},
	} {
		got := grade(t, c, record(boundMatcher.calls...))
		rest, matches := got, true
		for i, part := range strings.Split(boundMatcher.want, "…") {
			before, after, found := strings.Cut(rest, part)
			rest, matches = after, matches && found && (i > 0 || before == "")
		}
		if !matches || rest != "" && !strings.HasSuffix(boundMatcher.want, "…") {
			t.Errorf("%s:\n got %s\nwant %s", name, got, boundMatcher.want)
		}
	}

	run := record(start, isDown, down, restart)
	v, _ := c.Check(run)
	if got := fmt.Sprint(v.Routes, c.Routes()); got != "[probe → restart restart → end] [probe → restart probe → end restart → end]" {
		t.Errorf("got %s", got)
	}
	if got := c.Chart(v.Routes).Mermaid(); !strings.Contains(got, "s1 ==> done") || !strings.Contains(got, `s0 -.->|"otherwise"| done`) {
		t.Errorf("got %s", got)
	}
	bound := repairChecker(t, repairGraph, `checks: {it was polite: 'answer contains "please"'}`)
	if got := grade(t, bound, run); !strings.Contains(got, "failed: it was polite") {
		t.Errorf("got %s", got)
	}
}

func TestAnEasierGraphLosesATerm(t *testing.T) {
	base := repairChecker(t, repairGraph, "").Terms()
	for _, edit := range [][3]string{
		{"retries: 1", "retries: 0", ""},
		{"Probe it.", "Look at it.", ""},
		{"[it was polite]", "[it was polite, output.done]", ""},
		{"retries: 1", "retries: 2", `the retry limit of step "probe"`},
		{"required: [up], ", "", `the output schema of step "probe"`},
		{"required: [host]", "type: object", "the schema of the input"},
		{"next: [", "next: [{when: 'true', to: end}, ", `the routes of step "probe"`},
		{"steps:", "steps:\n  - {name: skip, instructions: Skip., next: end}", `the first step, "probe"`},
		{"tools: [ping]", "", `tool ping of step "probe"`},
	} {
		head, lost := repairChecker(t, strings.Replace(repairGraph, edit[0], edit[1], 1), "").Terms(), ""
		for _, term := range base {
			if !slices.ContainsFunc(head, func(kept Term) bool { return kept.Value == term.Value }) {
				lost += term.Name
			}
		}
		if lost != edit[2] {
			t.Errorf("%q: lost %q, want %q", edit[1], lost, edit[2])
		}
	}
}
