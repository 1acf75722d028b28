package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Severity says how much a problem matters.
type Severity string

// The severities. Only an Error fails a lint.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Problem is one finding about a workflow.
type Problem struct {
	diag.Place
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

func (p Problem) String() string { return fmt.Sprintf("%s: %s: %s", p.Place, p.Severity, p.Message) }

// Lint returns every problem, in the order of the file.
func (w *Workflow) Lint() []Problem {
	problems := slices.Clone(w.problems)
	setBy := map[string]int{}
	for i, step := range slices.Backward(w.Steps) {
		for _, out := range step.Outputs {
			setBy[out.Name] = i
		}
	}
	outputs := slices.Sorted(maps.Keys(setBy))
	set := map[string]bool{"result": true, "calls": true, "answer": true}
	for _, step := range w.Steps {
		told := map[string]bool{}
		need := func(name string, at diag.Place) {
			if set[name] || told[name] {
				return
			}
			told[name] = true
			why := "no step has it under OUTPUTS"
			if i, later := setBy[name]; later {
				why = fmt.Sprintf("step %d (%q) sets it", i, text.Excerpt(w.Steps[i].Name, 80))
			} else if len(problems) < 100 {
				why += diag.Suggest(name, outputs)
			}
			problems = append(problems, Problem{at, Error, fmt.Sprintf("%s is used before it is set: %s", text.Excerpt(name, 80), why)})
		}
		step.followVariables(need, func(name string) { set[name] = true })
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}

// followVariables tells of each use and setting of a variable, in the order in which a run meets them.
func (s Step) followVariables(need func(string, diag.Place), set func(string)) {
	needAll := func(e *expression.Expr, at diag.Place) {
		if e != nil {
			for _, name := range e.Reads() {
				need(name, at)
			}
		}
	}
	for _, u := range s.uses {
		need(u.name, u.place)
	}
	for _, in := range s.Inputs {
		need(in.Name, in.Place)
	}
	for _, out := range s.Outputs {
		needAll(out.Expr, out.Place)
		set(out.Name)
	}
	for _, a := range s.Assertions {
		needAll(a.Expr, a.Place)
	}
}
