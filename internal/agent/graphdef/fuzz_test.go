package graphdef_test

import (
	"os"
	"slices"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// FuzzGraph wants any document linted, and a sound one walked along its own branches.
func FuzzGraph(f *testing.F) {
	health, err := os.ReadFile("../../../fixtures/mcp/workflows/health.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(health, []byte(`{"step":"status","input":{"service":"a"},"output":{"state":"down"}}`))
	f.Add([]byte("name: A\nsteps: [{name: a, instructions: x, retries: 1, next: [{when: output.n > 1, to: a}, end]}]"), []byte(`{"step":"a","output":"{\"n\":2}"}`))
	f.Fuzz(func(t *testing.T, source, arguments []byte) {
		root, err := yamlfile.Parse("graph.yaml", source)
		if err != nil {
			return
		}
		g := graphdef.Decode(root)
		for _, p := range g.Outline(nil).Problems {
			if p.Line == 0 {
				t.Errorf("no line: %s", p)
			}
		}
		request, err := graphdef.ReadRequest(arguments)
		if err != nil || g.Err() != nil {
			return
		}
		run, _ := g.Begin(request)
		for range 3 {
			_ = g.Advance(g, run, request)
		}
		taken := g.BranchesOf(run)
		if len(taken) != len(run.Path) || slices.ContainsFunc(taken, func(b string) bool { return !slices.Contains(g.Branches(), b) }) {
			t.Errorf("the path %v took %v:\n%s", run.Trail(), taken, g.Chart(taken).Mermaid())
		}
	})
}
