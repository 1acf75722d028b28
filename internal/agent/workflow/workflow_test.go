package workflow

import (
	"fmt"
	"strings"
	"testing"
)

const clean = "# Release\n\n## Build\n\n### WORKFLOW STEP: Tag it\n```\nTag the commit.\n### ASSERT:\n```\n\n" +
	"### TOOLS:\n1. get_commit\n2. create_tag\n\n### OUTPUTS:\n- result.tags[0].name → TAG\n\n" +
	"### ASSERT:\n- result.count * 2 > 0\n- the tag looks right\n\n---\n\n" +
	"### WORKFLOW STEP: Publish\n```\nPublish [TAG].\n```\n\n### TOOL: publish\n\n### INPUTS:\n- TAG: from above\n\n### ASSERT:\n- result.tag == TAG\n"

// meaning is what a run would see of a workflow, and its errors.
func meaning(w *Workflow) string {
	var out strings.Builder
	for _, s := range w.Outline().Steps {
		fmt.Fprint(&out, s.Name, s.Tools, s.Inputs, s.Outputs)
		for _, a := range s.Assertions {
			fmt.Fprint(&out, a.Checkable, " ")
		}
	}
	for _, p := range w.Lint() {
		if p.Severity == Error {
			fmt.Fprint(&out, "\n", p)
		}
	}
	return out.String()
}

func edited(t *testing.T, pairs ...string) *Workflow {
	t.Helper()
	source := strings.NewReplacer(pairs...).Replace(clean)
	if source == clean {
		t.Fatalf("%q changes nothing", pairs)
	}
	return Parse("w.md", []byte(source))
}

func TestTheWaysPeopleWriteIt(t *testing.T) {
	const want = "Tag it[get_commit create_tag] [] [TAG]true false Publish[publish] [TAG] []true "
	for _, pairs := range [][]string{
		{"### W", "### 🔧 W", "### T", "### 🛠️ T", "### I", "### ℹ️ I", "### A", "### :white_check_mark: A"},
		{"WORKFLOW STEP", "Workflow step", "TOOL", "Tool", "TOOLS", "tools", "ASSERT", "Assertions", "OUTPUTS:", "Output"},
		{"### WORKFLOW STEP:", "## WORKFLOW  STEP 1 :", "### ASSERT:", "#### ASSERTS"},
		{"### ASSERT:", "**ASSERT:**", "### TOOL:", "**TOOL**:", "### OUTPUTS:", "###OUTPUTS:"},
		{"\n\n### ASSERT:", "\nASSERT:"},
		{"\n\n", "\n"}, {"\n", "\r"}, {" ", "\u00a0"}, {"###", "\u200b###"},
		{"\n", "  \n\n"},
		{"\n- ", "\n* "}, {"\n- ", "\n• "}, {"\n- ", "\n    - "}, {"\n- ", "\n- [ ] "}, {"\n- ", "\n"}, {"- result", "-result"},
		{"→", "->"}, {" → ", "→"},
		{"INPUTS:", "INPUTS: (optional)", "OUTPUTS:", "OUTPUTS: (optional)", "ASSERT:", "ASSERT: (Optional)"},
		{"result.tag == TAG", "`result.tag == TAG`", "publish", "`publish`", "- TAG:", "- **TAG**:", "→ TAG", "→ `[TAG]` (the name)"},
		{"result.tag == TAG", "result.tag\n  == [TAG] <!-- why -->", "get_commit", `get\_commit - the newest`},
		{"TOOLS:\n1. get_commit\n2. create_tag", "TOOLS: get_commit, create_tag", "TOOL: publish", "TOOL:\npublish"},
		{"### ASSERT:\n- result.tag == TAG", "### ASSERT: result.tag == TAG\n\n*That is all.*"},
		{"- result.tag == TAG\n", "```\nresult.tag == TAG\n```"},
		{"```\nPublish [TAG].\n```", "Publish [TAG], as the [FAQ](faq.md) says."},
		{"# Release", "---\ntools: many\n---\n# Release\n## Inputs\n- none", "---\n\n", "<!--\n### ASSERT:\n- false\n-->\n## Tools\nA remark.\n"},
	} {
		if got := meaning(edited(t, pairs...)); got != want {
			t.Errorf("%q:\n%s", pairs, got)
		}
	}
}

func TestNothingIsDroppedSilently(t *testing.T) {
	const last = "### ASSERT:\n- result.tag == TAG"
	for _, c := range []struct{ old, new, want string }{
		{last, "### ASERT:\n- it is out", `w.md:34: error: unknown heading "ASERT"; did you mean "ASSERT:"?`},
		{last, "### VERIFY:\n- it is out", `unknown heading "VERIFY"`},
		{last, "### Must hold\n- result.tag == TAG", `w.md:35: error: "result.tag == TAG" is never checked`},
		{last, "### Must hold\n- it is out", `w.md:34: warning: the list under "Must hold" is ignored`},
		{last, "- result.tag == TAG", "cannot read the input"},
		{last, last + "\n\nresult.ok == true", "is never checked"},
		{last, "```\n" + last, "w.md:34: error: this code fence or comment is never closed"},
		{last, "<!-- later\n" + last, "w.md:34: error: this code fence or comment is never closed"},
		{"WORKFLOW STEP: Publish", "WORKFLOW SETP: Publish", `did you mean "WORKFLOW STEP:"`},
		{"WORKFLOW STEP: Publish", "Publish", "is a heading \"### WORKFLOW STEP: name\" missing"},
		{"WORKFLOW STEP: Tag it", "Tag it", "TOOLS belongs to no step"},
		{"### TOOL: publish", "", `w.md:24: error: step "Publish" names no tool`},
		{"TOOL: publish", "TOOL: whichever publishes", "cannot read a tool's name"},
		{"→ TAG", "TAG", "cannot read the output"},
		{"→ TAG", "→ result", "is reserved"},
		{"[TAG].", "[TAGS].", `w.md:26: error: TAGS is used before it is set: no step has it under OUTPUTS; did you mean "TAG"?`},
		{"Tag the commit", "Tag [TAG]", `w.md:7: error: TAG is used before it is set: step 0 ("Tag it") sets it`},
		{"tags[0]", "tags[*]", "warning: the value of TAG"},
		{"### TOOL: publish", strings.Repeat(">", 5000), "nested deeper than the limit"},
		{"- the tag", strings.Repeat(" ", 300) + "- the tag", "nested deeper than the limit"},
		{"Tag the commit.", strings.Repeat("\n", maxLines), "over the limit of 50,000 lines"},
		{"TOOL: publish", "TOOL: " + strings.Repeat("t,", 1_000_000), "over the limit of 10,000"},
		{"- the tag looks right\n", strings.Repeat("- x\n", maxItems), "over the limit of 10,000"},
	} {
		if got := fmt.Sprint(edited(t, c.old, c.new).Lint()); !strings.Contains(got, c.want) {
			t.Errorf("%.60q: got %s, want %s", c.new, got, c.want)
		}
	}
}

func TestTyposAreToldFromProse(t *testing.T) {
	for want, assertions := range map[Severity][]string{
		Error: {`result.tag = "x"`, `result.tag == v1`, `result.n => 3`, `result.n >`, `result[0] == "x`, `Result.tag == TAG`, `reslt.tag != ""`,
			`result.tag contanis "v"`, `result.tag contains v1`, `result.tag contains TAGS`, `result.tag matches "("`, `result.tag.startsWith("v")`,
			`all(result.tags, .name = "x")`, `result.tag contains "v" and`},
		Warning: {`summary.length > 10`, `response time < 2 seconds`},
		Note: {`result contains at least one tag`, `summary contains "x"`, `result.tags has one for each commit`, `tagged`,
			`result.body mentions the release`, `result.tags contains at least one tag`, `the result. Then more`},
	} {
		for _, a := range assertions {
			problems := edited(t, "result.tag == TAG", a).Lint()
			if got := problems[len(problems)-1]; got.Severity != want || got.Line != 35 {
				t.Errorf("%s: got %s, want a %s", a, got, want)
			}
		}
	}
}

func TestSubstitute(t *testing.T) {
	got := Substitute("[A] [B] [C] [[N]]", map[string]any{"A": "[B]", "B": []any{"x", 1}, "N": 9007199254740993})
	if want := `[B] ["x",1] [C] [9007199254740993]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	f.Add("WORKFLOW STEP: a\n===\n> - TOOL: b,\n<div>\nOUTPUTS:\n• `x`->[Y]\n\n~~~\n")
	f.Fuzz(func(t *testing.T, source string) {
		w := Parse("w.md", []byte(source))
		for _, p := range w.Outline().Problems {
			if p.Line < 1 || p.Line > 1+strings.Count(source, "\n")+strings.Count(source, "\r") {
				t.Fatalf("%s is not in the file", p)
			}
		}
		if w.Err() == nil && (len(w.Steps) == 0 || strings.Count(w.Chart().Mermaid(), " --> ") != len(w.Steps)+1) {
			t.Fatalf("%d steps are drawn as %s", len(w.Steps), w.Chart().Mermaid())
		}
	})
}
