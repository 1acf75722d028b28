package graphdef

import (
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/diag"
)

// variables checks that what a step reads has been set by then.
func (l *linter) variables(step *Step, uses []Use) {
	earlier := reachableFrom(step.Name, l.sources)
	// A template that has a default, or uses a name alone, is taken to guard its fields.
	bare, hasDefault := map[string]bool{}, strings.Contains(step.Instructions, "default")
	for _, use := range uses {
		bare[use.Name] = bare[use.Name] || use.Field == ""
	}
	for _, use := range uses {
		l.need(use, step.templatePlace(use.Line), earlier)
		if use.Field != "" && earlier[use.Name] && l.canSkip(use.Name, step.Name) && !bare[use.Name] && !hasDefault {
			l.found.Addf(workflow.Warning, step.templatePlace(use.Line), "a run can get here before %s is set; test it with {%% if %[1]s %%}, or use the `default` filter", use.Name)
		}
	}
	earlier[step.Name] = true
	needAll := func(names []string, at diag.Place) {
		for _, name := range names {
			if l.byName[name] != nil {
				l.need(Use{Name: name}, at, earlier)
			} else if name == "result" && len(step.Tools) == 0 {
				l.found.Addf(workflow.Error, at, "step %q has no tool, so there is no result; name one under `tools`", step.Name)
			}
		}
	}
	for _, a := range step.Assertions {
		if a.Expr != nil {
			needAll(a.Expr.Reads(), a.Place)
		}
	}
	for _, route := range step.Routes {
		if route.expr != nil {
			needAll(route.expr.Reads(), route.Place)
		}
	}
}

// canSkip reports whether a run can reach a step without having passed another.
func (l *linter) canSkip(skipped, reached string) bool {
	if l.without[skipped] == nil {
		edges := maps.Clone(l.targets)
		delete(edges, skipped)
		l.without[skipped] = reachableFrom(l.First(), edges)
	}
	return reached == l.First() || l.without[skipped][reached]
}

func (l *linter) need(use Use, at diag.Place, earlier map[string]bool) {
	source, shape := l.byName[use.Name], l.Input
	switch {
	case use.Name == "input":
	case source == nil:
		l.found.Addf(workflow.Error, at, "%s is used but never set%s", use.Name, l.found.Suggest(use.Name, append(l.StepNames(), "input")))
		return
	case !earlier[use.Name]:
		l.found.Addf(workflow.Error, at, "%s is used before it is set: no route leads from that step to this one", use.Name)
		return
	default:
		shape = source.Output
	}
	if fields := shape.Fields(); use.Field != "" && len(fields) > 0 && !slices.Contains(fields, use.Field) {
		l.found.Addf(workflow.Warning, at, "the schema of %s has no field %q%s", use.Name, use.Field, l.found.Suggest(use.Field, fields))
	}
}
