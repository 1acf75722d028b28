package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/flowchart"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// graph is a typed workflow graph, with its prose mapped to expressions by `checks`.
type graph struct {
	*graphdef.Graph
	steps  steps // their tools and assertions, which are graded as a Markdown step's are
	byName map[string]step
}

func newGraph(path string, checks yamlfile.Entries[yamlfile.At[string]]) (*graph, error) {
	def, err := graphdef.Load(path)
	if err != nil {
		return nil, err
	}
	var errs diag.List
	g := &graph{Graph: def, byName: map[string]step{}}
	for _, s := range def.Steps {
		made, err := newStep(workflow.Step{Name: s.Name, Tools: s.Tools, Assertions: s.Assertions, Place: s.Place})
		errs.Add(err)
		g.steps, g.byName[s.Name] = append(g.steps, made), made
	}
	errs.Add(g.steps.bindProse(checks, def.Names()))
	return g, errs.Err()
}

// Routes names the branches of a graph; it is nil without one.
func (c *Checker) Routes() []string {
	if c.graph == nil {
		return nil
	}
	return c.graph.Branches()
}

// Chart lays out the graph with the routes taken; it is nil without a graph.
func (c *Checker) Chart(taken []string) *flowchart.Chart {
	if c.graph == nil {
		return nil
	}
	return c.graph.Chart(taken)
}

// verb says which of this graph's tools a call is to, or "".
func (g *graph) verb(r *recording, call int) string {
	verb, isGraphs := strings.CutPrefix(r.tools[call].own, "__")
	name := r.Calls[call].Name
	// In mcp_a_b_Name__verb, the server's name may hold underscores.
	joined := strings.HasPrefix(name, "mcp_") && !strings.HasPrefix(name, "mcp__") && strings.HasSuffix(name, "_"+g.Tool(verb))
	if isGraphs && (joined || r.is(call, g.Tool(verb))) {
		return verb
	}
	return ""
}

func (g *graph) terms() []Term {
	terms := append(g.steps.terms(), term(fmt.Sprintf("the first step, %q", g.First()), g.First(), g.Place, "first", g.First()))
	if g.Input.JSON != nil {
		terms = append(terms, term("the schema of the input", string(g.Input.JSON), g.Place, "input schema", expression.Key(decode(g.Input.JSON))))
	}
	for _, s := range g.Steps {
		of := fmt.Sprintf(" of step %q", s.Name)
		if s.Output.JSON != nil {
			terms = append(terms, term("the output schema"+of, string(s.Output.JSON), s.Place, "output schema", s.Name, expression.Key(decode(s.Output.JSON))))
		}
		// A new route may be a way round a step, so the list is one term.
		routes, written := []string{"routes of " + s.Name}, []string{}
		for _, route := range s.Routes {
			routes = append(routes, route.To, expression.Canonical(route.When), strconv.FormatBool(route.Code))
			written = append(written, strings.TrimSuffix(route.To+" when "+text.OneLine(route.When), " when "))
		}
		terms = append(terms, term("the routes"+of, strings.Join(written, "; "), s.Routes[0].Place, routes...))
		// A limit implies every higher one, so lowering it is free.
		for limit := s.Retries; limit <= graphdef.MaxRetries; limit++ {
			terms = append(terms, term("the retry limit"+of, strconv.Itoa(s.Retries), s.Place, "retries", s.Name, strconv.Itoa(limit)))
		}
	}
	return terms
}
