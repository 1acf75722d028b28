package graph_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalgate/evalgate/engine/graph"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

type object = map[string]any

type finding struct {
	Kind string    `json:"kind"`
	ID   int64     `json:"id,omitempty"`
	Seen time.Time `json:"seen,omitzero"`
}

func sorting(t *testing.T) *graph.Graph {
	t.Helper()
	g, err := graph.New[struct{}]("Sort", "",
		graph.Step[finding]{
			Name: "look", Instructions: "Look.", Retries: 1,
			Refine: func(s *jsonschema.Schema) { s.Properties["kind"].Enum = []any{"bug", "noise", "panic"} },
			Routes: []graph.Route[finding]{
				{To: "file", If: func(f finding, _ graph.Run) bool {
					if f.Kind == "panic" {
						panic("a fault in the user's code")
					}
					return f.Kind == "bug"
				}},
				{To: graph.End},
			},
		},
		graph.Step[string]{Name: "file", InstructionsFunc: func(run graph.Run) (string, error) {
			found, _ := graph.Output[finding](run, "look")
			_, filed := graph.Output[string](run, "file")
			return fmt.Sprint("File {{ ", found.ID, " }} ", filed), nil
		}})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func serve(g *graph.Graph, store graph.Store) func(string, object) object {
	server := mcp.NewServer(&mcp.Implementation{Name: "tools"}, nil)
	g.Register(server, store)
	return connect(server)
}

func TestOutputsMustFitTheStruct(t *testing.T) {
	call := serve(sorting(t), nil)
	run := call("Sort__start_workflow", nil)["run_id"]
	for _, c := range [][2]string{
		{`{"kind": "other"}`, "kind: enum"},
		{`{}`, `missing properties: ["kind"]`},
		{`{"kind": "bug", "id": "7"}`, "id: type"},
		{`{"kind": "bug", "seen": "today"}`, `parsing time "today"`},
		{`{"kind": "panic"}`, "a fault in the user's code"},
		{`{"kind": "bug", "id": 9007199254740993}`, "File {{ 9007199254740993 }} false"},
	} {
		reply := call("Sort__complete_step", object{"run_id": run, "step": "look", "output": json.RawMessage(c[0])})
		if !strings.Contains(fmt.Sprint(reply), c[1]) {
			t.Errorf("%s: got %v, want %s", c[0], reply, c[1])
		}
	}
}

func TestStoredRunsAreRead(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/runs")); err != nil {
		t.Fatal(err)
	}
	call := serve(sorting(t), graph.Dir(dir))
	for id, want := range map[string]string{
		"version-1": "File {{ 7 }}", "version-2": "format 2", "damaged": "is damaged", "renamed": "no longer has", "../Sort/version-1": "there is no run",
	} {
		if reply := call("Sort__resume_workflow", object{"run_id": id}); !strings.Contains(fmt.Sprint(reply), want) {
			t.Errorf("%s: got %v, want %s", id, reply, want)
		}
	}
	if list := call("Sort__list_runs", nil); len(list["runs"].([]any)) != 2 || len(list["unreadable"].([]any)) != 2 {
		t.Errorf("got %v", list)
	}
}

func TestEveryFaultIsReported(t *testing.T) {
	_, err := graph.New[struct{}]("Sort", "",
		graph.Step[chan int]{Name: "look", Instructions: "{% include 'x' %}", Routes: []graph.Route[chan int]{{To: "fiel"}}},
		graph.Step[any]{Name: "file"})
	for _, want := range []string{`the output of step "look"`, `the tag "include"`, `did you mean "file"?`, `step "file" has no instructions`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheGateChecksAGraphWrittenInGo(t *testing.T) {
	g, path := sorting(t), filepath.Join(t.TempDir(), "sort.yaml")
	written, err := g.YAML()
	if err != nil || os.WriteFile(path, written, 0o644) != nil {
		t.Fatal(err)
	}
	if _, err := graph.Load(path); err == nil || !strings.Contains(err.Error(), "Go code decides this route") {
		t.Errorf("a route without its code is served: %v", err)
	}
	checker, err := check.New(check.Spec{Workflow: []yamlfile.At[string]{{Value: path}}}, "")
	if err != nil {
		t.Fatal(err)
	}
	var run transcript.Run
	served := serve(g, nil)
	call := func(tool string, arguments object) object {
		reply := served(tool, arguments)
		args, _ := json.Marshal(arguments)
		result, _ := json.Marshal(reply)
		run.Calls = append(run.Calls, transcript.Call{Name: tool, Args: args, Result: result})
		return reply
	}
	id := call("Sort__start_workflow", nil)["run_id"]
	for _, c := range []struct {
		step   string
		output any
		want   string
	}{
		{"look", finding{Kind: "bug"}, "[{look passed []} {file failed []}] [look → file]"},
		{"file", "#12", "[{look passed []} {file passed []}] [look → file file → end]"},
	} {
		call("Sort__complete_step", object{"run_id": id, "step": c.step, "output": c.output})
		if v, err := checker.Check(&run); err != nil || fmt.Sprint(v.Steps, v.Routes) != c.want {
			t.Errorf("got %v %v, %v; want %s", v.Steps, v.Routes, err, c.want)
		}
	}
}
