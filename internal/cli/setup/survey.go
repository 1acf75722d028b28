package setup

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/cli/setup/promptfoo"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const lookingTime = 15 * time.Second

// meantForUs tells damaged cases and rules from other tools' templates, which are not valid YAML either.
var meantForUs = regexp.MustCompile(`(?s)\btext:.*\b(label|category):|\bbase_points:`)

// survey is what the folder holds. Paths have forward slashes.
type survey struct {
	*summary
	tables     []*table
	recordings []*recording
	rules      []rulesFile
	models     []model
	workflows  []*workflowFile
	scenarios  []*scenarioSet
	sources    []source
	prompts    []string
	promptfoo  []string // its configs
}

type rulesFile struct {
	path       string
	categories []string
}

type model struct {
	path string // "" for the default one
	*classify.Model
}

type workflowFile struct {
	path    string
	steps   int
	checker *check.Checker
	used    bool
}

// look opens each file with the readers that the gate uses.
func (a *summary) look(ctx context.Context, repo repository) *survey {
	ctx, cancel := context.WithTimeout(ctx, lookingTime)
	defer cancel()
	s := &survey{summary: a}
	files, whole := a.list(ctx, repo)
	for _, file := range files {
		if ctx.Err() != nil {
			break
		}
		switch ending(file) {
		case ".model":
			s.readModel(file)
		case ".md":
			if w, err := workflow.Read(file); err == nil && slices.ContainsFunc(w.Steps, func(s workflow.Step) bool { return len(s.Tools)+len(s.Assertions) > 0 }) {
				s.addWorkflow(file, len(w.Steps))
			}
		case ".yaml", ".yml", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".har":
			s.readData(ctx, file)
		}
	}
	if len(s.recordings)+len(s.scenarios)+len(s.promptfoo) > 0 {
		s.readSources(ctx, files)
	}
	if !whole || ctx.Err() != nil {
		a.leftOut.addf("the rest of this tree, which is too large to search; run `evalgate init` in a subfolder")
	}
	return s
}

// readData tries each kind of data that a file of that ending may hold.
func (s *survey) readData(ctx context.Context, file string) {
	if promptfoo.IsConfig(file) {
		s.promptfoo = append(s.promptfoo, file)
		return
	}
	if s.readScenarios(file, false) {
		return
	}
	recognised := func() int {
		return len(s.tables) + len(s.rules) + len(s.workflows) + len(s.recordings) + len(s.leftOut)
	}
	before := recognised()
	switch ending(file) {
	case ".yaml", ".yml":
		s.readYAML(file)
	case ".csv", ".tsv":
		s.readTable(file)
	default:
		if !s.readRecording(ctx, file) {
			s.readTable(file)
		}
	}
	if recognised() == before {
		s.readScenarios(file, true)
	}
}

func (s *survey) readModel(file string) {
	m, err := classify.Load(file)
	switch {
	case err == nil:
		s.models = append(s.models, model{file, m})
		s.found.addf("%s: a model of %s", file, text.Count(len(m.Labels()), "label"))
	case !strings.Contains(err.Error(), "not an evalgate model"):
		s.leftOut.addf("%v", err)
	}
}

func (s *survey) readYAML(file string) {
	doc, err := yamlfile.Read(file)
	if err != nil {
		before := len(s.tables)
		s.readTable(file) // perhaps cases, a document each
		if content, _ := text.ReadFile(file, yamlfile.MaxSize); len(s.tables) == before && meantForUs.Match(content) {
			s.leftOut.addf("%v", diag.Split(err)[0])
		}
		return
	}
	keys := map[string]yamlfile.Node{}
	for _, p := range doc.Pairs() {
		keys[text.Key(p.Key.Value)] = p.Value
	}
	switch {
	case keys["base_points"].Node != nil:
		if _, err := policy.Load(file); err != nil {
			s.leftOut.addf("%v", diag.Split(err)[0])
			return
		}
		rules := rulesFile{path: file}
		for _, p := range keys["base_points"].Pairs() {
			rules.categories = append(rules.categories, text.Fold(p.Key.Value))
		}
		s.rules = append(s.rules, rules)
		s.found.addf("%s: rules", file)
	case keys["steps"].Node != nil:
		// Pipelines of other tools have steps too, but no instructions.
		if g := graphdef.Decode(doc); slices.ContainsFunc(g.Steps, func(s *graphdef.Step) bool { return s.Instructions != "" }) {
			s.addWorkflow(file, 1) // a run may take any route, and shows the graph's name
		}
	default:
		s.readTable(file)
	}
}

func (s *survey) addWorkflow(file string, steps int) {
	checker, err := check.New(check.Spec{Workflow: []yamlfile.At[string]{{Value: file}}}, ".")
	if err != nil {
		s.leftOut.addf("%v", diag.Split(err)[0])
		return
	}
	s.workflows = append(s.workflows, &workflowFile{path: file, steps: steps, checker: checker})
}

// distance counts the folders between two files.
func distance(a, b string) int {
	from, to := folders(a), folders(b)
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	return len(from) + len(to)
}

func folders(file string) []string {
	parts := strings.Split(file, "/")
	return parts[:len(parts)-1]
}

// stem is a file's name without its folder and ending.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
