package graphdef

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const (
	version = 1
	// MaxSize is the limit on a graph's file.
	MaxSize = 4 << 20
)

type graphFile struct {
	Version     yamlfile.At[int]    `yaml:"version"`
	Name        yamlfile.At[string] `yaml:"name"`
	Description string              `yaml:"description"`
	Input       yamlfile.Node       `yaml:"input"`
	Steps       []stepEntry         `yaml:"steps"`
}

type stepEntry struct {
	Place        diag.Place
	Name         string                `yaml:"name"`
	Instructions template              `yaml:"instructions"`
	Tools        []string              `yaml:"tools"`
	Output       yamlfile.Node         `yaml:"output"`
	Assert       []yamlfile.At[string] `yaml:"assert"`
	Retries      int                   `yaml:"retries"`
	Next         *[]routeEntry         `yaml:"next"`
}

type template struct {
	yamlfile.At[string]
	style yaml.Style
}

func (t *template) UnmarshalNode(n yamlfile.Node) error {
	t.style = n.Style
	return t.At.UnmarshalNode(n)
}

// routeEntry is a step's name, or a mapping.
type routeEntry struct{ Route }

func (r *routeEntry) UnmarshalNode(n yamlfile.Node) error {
	if r.Place = n.Place(); n.Kind == yaml.ScalarNode {
		return n.Decode(&r.To)
	}
	var fields struct {
		To   string `yaml:"to"`
		When string `yaml:"when"`
		Code bool   `yaml:"code"`
	}
	err := n.Decode(&fields)
	r.To, r.When, r.Code = fields.To, fields.When, fields.Code
	return err
}

// IsFile reports whether path is named as a graph is, rather than a Markdown workflow.
func IsFile(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// Load reads a graph, and refuses one that cannot be run.
func Load(path string) (*Graph, error) {
	g, err := Read(path)
	if err != nil {
		return nil, err
	}
	return g, g.Err()
}

// Read reads a graph even if it has errors; it fails only if the file is not YAML.
func Read(path string) (*Graph, error) {
	source, err := text.ReadFile(path, MaxSize)
	if err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(path, source)
	if err != nil {
		return nil, err
	}
	return Decode(root), nil
}

// Decode makes a graph of a document. Its errors are left to Err and Lint.
func Decode(root yamlfile.Node) *Graph {
	var file graphFile
	err := root.Decode(&file)
	g := &Graph{Name: strings.TrimSpace(file.Name.Value), Description: strings.TrimSpace(file.Description), Place: cmp.Or(file.Name.Place, root.Place())}
	if file.Version.Set() && file.Version.Value != version {
		g.fail(file.Version.Place, "this evalgate reads graphs of `version: %d` only; correct the version, or upgrade evalgate", version)
		return g
	}
	for _, e := range diag.Split(err) {
		placed, _ := errors.AsType[*diag.Error](e)
		placed = cmp.Or(placed, &diag.Error{Place: g.Place, Cause: e})
		g.fail(placed.Place, "%v", placed.Cause)
	}
	g.Input = g.shape(file.Input)
	for _, entry := range file.Steps {
		g.Steps = append(g.Steps, g.step(entry))
	}
	g.Link()
	return g
}

func (g *Graph) step(entry stepEntry) *Step {
	step := &Step{
		Name: strings.TrimSpace(entry.Name), Instructions: entry.Instructions.Value, Output: g.shape(entry.Output),
		Retries: entry.Retries, Place: entry.Place, template: entry.Instructions.Place,
	}
	step.template.Col = 0
	if step.literal = entry.Instructions.style == yaml.LiteralStyle; step.literal {
		step.template.Line++
	}
	for _, tool := range entry.Tools {
		step.Tools = append(step.Tools, strings.TrimSpace(tool))
	}
	for _, a := range entry.Assert {
		step.Assertions = append(step.Assertions, workflow.Assertion{Text: strings.TrimSpace(a.Value), Place: a.Place})
	}
	if entry.Next != nil && len(*entry.Next) == 0 {
		g.fail(step.Place, "step %q has an empty `next`; write `next: end` to finish there", text.Excerpt(step.Name, 70))
	}
	for _, r := range *cmp.Or(entry.Next, new([]routeEntry)) {
		r.To, r.When = strings.TrimSpace(r.To), strings.TrimSpace(r.When)
		step.Routes = append(step.Routes, &r.Route)
	}
	return step
}

func (g *Graph) shape(n yamlfile.Node) Shape {
	if n.IsEmpty() {
		return Shape{}
	}
	if n.Kind != yaml.MappingNode {
		g.fail(n.Place(), "expected a JSON Schema, such as {type: object}, found %s", n.Describe())
		return Shape{}
	}
	shape, err := NewShape([]byte(expression.JSON(n.JSON())))
	if err != nil {
		g.fail(n.Place(), "%v", err)
	}
	return shape
}
