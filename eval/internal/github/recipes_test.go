package github_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func recipe(t *testing.T, name string) string {
	return read(t, filepath.Join(root, "docs/recipes", name))
}

// The recipes run under act, so the README's copy works as pasted.
func TestReadmeHoldsTheRecipe(t *testing.T) {
	has(t, read(t, filepath.Join(root, "README.md")), "```yaml\n"+recipe(t, "gate.yml")+"```")
}

// act enforces none of this, and GitHub does.
func TestRecipesSuitGitHub(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(root, "docs/recipes/*.yml"))
	if len(paths) == 0 {
		t.Fatal("no recipes")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var workflow struct {
				On   map[string]any
				Jobs map[string]struct{ If string }
			}
			source := read(t, path)
			must(t, yaml.Unmarshal([]byte(source), &workflow))
			has(t, source, "\npermissions:")
			if strings.Contains(source, "-artifact@") {
				has(t, source, "On GitHub Enterprise Server")
			}
			if _, scheduled := workflow.On["schedule"]; scheduled && len(workflow.On) > 1 {
				t.Error("after 60 idle days, GitHub would disable the other triggers with the schedule")
			}
			trigger, gates := workflow.On["pull_request"].(object)
			if !gates {
				return
			}
			has(t, source, "pull-requests: write")
			if !slices.Contains(trigger["types"].([]any), "labeled") {
				t.Error("adding the label would start no run")
			}
			for _, job := range workflow.Jobs {
				has(t, job.If, "github.event.pull_request.state != 'closed'")
			}
		})
	}
}
