package workflow

import (
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// reader builds a workflow from blocks.
type reader struct {
	*Workflow
	file        string
	stepLevel   int
	part        string   // the current keyword; "" between parts
	label       block    // where the part began
	entries     int      // in the part
	listed      bool     // the part has had a list, so a paragraph is a remark
	strays      []block  // lines of no part, which may be lost assertions
	unknown     block    // a heading within a step that opens no part
	description []string // of the step, so far
	total       int
}

// Parse reads Markdown in UTF-8; name is for places. See Err and Lint for its errors.
func Parse(name string, source []byte) *Workflow {
	r := &reader{Workflow: &Workflow{}, file: name}
	// Text pasted from a wiki or a word processor brings characters that nobody sees.
	source = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u200b", "", "\ufeff", "").Replace(string(source)))
	if !r.withinLimits(source) {
		return r.Workflow
	}
	for _, b := range split(source) {
		if r.read(b); r.total > maxItems {
			r.fail(b.line, "the workflow is over the limit of %s headings and entries; split it", text.Grouped(maxItems))
			return r.Workflow
		}
	}
	r.closePart()
	if len(r.Steps) == 0 {
		r.fail(1, `no step was found; start one with the heading "### WORKFLOW STEP: name"`)
	}
	for _, step := range r.Steps {
		if len(step.Tools) == 0 {
			r.fail(step.Place.Line, `step %q names no tool; add the heading "### TOOL: name"`, text.Excerpt(step.Name, 80))
		}
	}
	r.compile()
	return r.Workflow
}

func (r *reader) read(b block) {
	if b.unclosed {
		r.fail(max(1, b.line-1), "this code fence or comment is never closed, so it hides what follows; close it")
		return
	}
	l := readLabel(b)
	// In a file's introduction, or above the steps' level, "Tools" is an ordinary heading.
	ordinary := !l.certain && l.keyword != stepKeyword &&
		(len(r.Steps) == 0 || b.kind == heading && b.level < r.stepLevel && (!l.colon || l.misspelt))
	switch {
	case l.keyword != "" && !ordinary && (l.colon || l.certain || l.keyword != stepKeyword || !l.misspelt):
		r.open(l, b)
	case b.kind == heading:
		r.closePart()
		if b.level == 1 && r.Title == "" {
			r.Title = b.text
		}
		if len(r.Steps) > 0 && b.level >= max(3, r.stepLevel) {
			r.unknown = b
		}
	case b.kind == rule:
		if r.entries > 0 {
			r.closePart()
		}
	case r.part == stepKeyword:
		r.describe(b)
	case r.part == "", r.listed && b.kind != item:
		r.skip(b)
	case b.kind == fence:
		for i, line := range strings.Split(b.text, "\n") {
			line, _ = cutBullet(strings.TrimSpace(line))
			r.add(line, b.line+i)
		}
	default:
		r.listed = r.listed || b.kind == item
		r.add(b.text, b.line)
	}
}

// skip remembers a block that belongs to no part, since it may be a misplaced assertion.
func (r *reader) skip(b block) {
	if len(r.Steps) > 0 && b.kind != fence {
		r.strays = append(r.strays, b)
	}
	if b.kind == item && r.unknown.line > 0 {
		r.problems.Addf(Warning, r.at(r.unknown.line), "the list under %q is ignored; a step's parts are TOOL, INPUTS, OUTPUTS and ASSERT", text.Excerpt(r.unknown.text, 80))
		r.unknown = block{}
	}
}

func (r *reader) open(l label, b block) {
	afterTools := r.part == toolsKeyword
	r.total++
	r.closePart()
	if l.misspelt {
		r.fail(b.line, "unknown heading %q; did you mean %q?", l.written, l.keyword+":")
	}
	switch {
	case l.keyword == stepKeyword:
		if l.rest == "" && !l.misspelt {
			r.fail(b.line, `the step has no name; write "### WORKFLOW STEP: name"`)
		}
		r.Steps = append(r.Steps, Step{Name: l.rest, Place: r.at(b.line)})
		r.part, r.stepLevel = stepKeyword, b.level
		return
	case len(r.Steps) == 0:
		r.fail(b.line, `%s belongs to no step; put the heading "### WORKFLOW STEP: name" above it`, l.written)
		return
	case l.keyword == toolsKeyword && len(r.step().Tools) > 0 && !afterTools:
		r.fail(b.line, `step %q already has its tools; is a heading "### WORKFLOW STEP: name" missing above?`, text.Excerpt(r.step().Name, 80))
	}
	r.part, r.label = l.keyword, b
	if !strings.EqualFold(l.rest, "(optional)") { // copied from the format's description
		r.add(l.rest, b.line)
	}
	r.listed = r.entries > 0
}

func (r *reader) closePart() {
	if r.part == stepKeyword {
		r.step().Description, r.description = strings.Join(r.description, "\n"), nil
	}
	if r.part != "" && r.part != stepKeyword && r.part != toolsKeyword && r.entries == 0 {
		r.problems.Addf(Warning, r.at(r.label.line), "nothing is listed under %s; add an item, or remove the heading", r.part)
	}
	r.part, r.entries, r.listed, r.unknown = "", 0, false, block{}
}

// describe adds to the step's description whatever comes before its first part.
func (r *reader) describe(b block) {
	step := r.step()
	if b.kind == item {
		r.strays = append(r.strays, b)
		b.text = "- " + b.text
	}
	for i, line := range strings.Split(b.text, "\n") {
		for _, at := range placeholder().FindAllStringSubmatchIndex(line, -1) {
			// [TEXT](address) is a link.
			if name := line[at[2]:at[3]]; len(name) > 1 && name == strings.ToUpper(name) && name != strings.ToLower(name) && !strings.HasPrefix(line[at[1]:], "(") {
				step.uses = append(step.uses, use{name, r.at(b.line + i)})
			}
		}
	}
	r.description = append(r.description, strings.TrimSpace(b.text))
}

func (r *reader) step() *Step { return &r.Steps[len(r.Steps)-1] }

func (r *reader) at(line int) diag.Place { return diag.Place{File: r.file, Line: line} }

func (r *reader) fail(line int, format string, args ...any) {
	r.problems.Addf(Error, r.at(line), format, args...)
}
