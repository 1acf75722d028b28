package workflow

import (
	"fmt"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Lint returns every problem, in the order of the file.
func (w *Workflow) Lint() Problems {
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
		reported := map[string]bool{}
		need := func(name string, at diag.Place) {
			if set[name] || reported[name] {
				return
			}
			reported[name] = true
			why := "no step has it under OUTPUTS"
			if i, later := setBy[name]; later {
				why = fmt.Sprintf("step %d (%q) sets it", i, text.Excerpt(w.Steps[i].Name, 80))
			} else {
				why += problems.Suggest(name, outputs)
			}
			problems.Addf(Error, at, "%s is used before it is set: %s", text.Excerpt(name, 80), why)
		}
		step.followVariables(need, func(name string) { set[name] = true })
	}
	return problems.Sorted()
}

// followVariables calls need for each read of a variable and set for each write, in the order of a run.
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
