package setup

import (
	"bytes"
	"cmp"
	"embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/evalgate/evalgate/internal/text"
)

const defaultModel = "gpt-4o-mini"

//go:embed adapter.*.tmpl
var adapterTemplates embed.FS

// adapter is the program that puts a scenario's turns to the agent. The templates read its exported fields.
type adapter struct {
	file       string // set from the start if the user already has one
	javaScript bool
	unrecorded bool // its model is reached in a way that evalgate cannot record

	// An agent object in the user's Python code.
	Framework, Source, Root, Module, Object string

	// Without one, the adapter calls a model itself.
	API, Model string // API may also be "echo" or "script", for promptfoo's providers of that kind
	System     string // the file of the system prompt

	// A promptfoo prompt, in which the turn's text fills Variable.
	Prompt, PromptFile, Variable string
	Several                      bool // PromptFile holds more prompts, after a line of ---
	Chat                         bool // the prompt is a JSON list of messages
}

// frameworks says how to recognise an agent object: by an import, and an assignment at the top level.
var frameworks = []struct {
	name            string
	imports, object *regexp.Regexp
}{
	{"ADK", regexp.MustCompile(`google\.adk`), regexp.MustCompile(`(?m)^(root_agent)\b[^=\n]*=`)},
	{"OpenAI Agents SDK", regexp.MustCompile(`(?m)^from agents import`), regexp.MustCompile(`(?m)^(\w+)\b[^=\n]*= *Agent[(\[]`)},
	{"pydantic-ai", regexp.MustCompile(`(?m)^from pydantic_ai\b`), regexp.MustCompile(`(?m)^(\w+)\b[^=\n]*= *Agent[(\[]`)},
	{"LangGraph", regexp.MustCompile(`langgraph|langchain\.agents`), regexp.MustCompile(`(?m)^(\w+)\b[^=\n]*= *(create_(react_)?agent\(|(\w*(graph|builder|workflow)\w*)\.compile\()`)},
}

var (
	readsTurns   = regexp.MustCompile(`\bstdin\b`)
	printsAnswer = regexp.MustCompile(`["']id["']?:.*["']answer["']:|\{ *id\b.*\banswer\b`)
	moduleName   = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)
)

// adapterNear chooses, for the scenarios in a file: the nearest adapter that exists,
// else one for the nearest agent object, else one that calls a model.
func (s *survey) adapterNear(file string) adapter {
	sources := slices.SortedStableFunc(slices.Values(s.sources), func(a, b source) int { return distance(a.path, file) - distance(b.path, file) })
	for _, src := range sources {
		javaScript := slices.Contains([]string{".js", ".mjs", ".cjs"}, ending(src.path))
		if (javaScript || ending(src.path) == ".py") && readsTurns.MatchString(src.code) && printsAnswer.MatchString(src.code) {
			return adapter{file: src.path, javaScript: javaScript, unrecorded: !s.callsModel()}
		}
	}
	for _, src := range sources {
		if a, found := src.agent(); found {
			return a
		}
	}
	a := adapter{javaScript: s.prefersJavaScript(), API: "openai", Model: defaultModel}
	mentions := func(word string) bool {
		return slices.ContainsFunc(sources, func(s source) bool { return strings.Contains(strings.ToLower(s.code), word) })
	}
	if mentions("anthropic") && !mentions("openai") {
		a.API, a.Model = "anthropic", "claude-haiku-4-5"
	}
	if i := slices.IndexFunc(s.prompts, func(file string) bool { return ending(file) == ".txt" || ending(file) == ".md" }); i >= 0 {
		a.System = s.prompts[i]
	}
	return a
}

// callsModel reports whether any code seems to. If none does, a suite with model_calls would fail for lack of traffic.
func (s *survey) callsModel() bool {
	return slices.ContainsFunc(s.sources, func(src source) bool { return usesModel.MatchString(src.code) })
}

// agent finds the last agent object in a Python file: one that hands over to others is defined after them.
func (src source) agent() (adapter, bool) {
	root := path.Dir(src.path)
	for root != "." && exists(path.Join(root, "__init__.py")) {
		root = path.Dir(root)
	}
	module := strings.TrimSuffix(strings.TrimPrefix(src.path, root+"/"), ".py")
	module = strings.TrimSuffix(strings.ReplaceAll(module, "/", "."), ".__init__")
	if ending(src.path) != ".py" || !moduleName.MatchString(module) {
		return adapter{}, false
	}
	for _, f := range frameworks {
		if !f.imports.MatchString(src.code) {
			continue
		}
		if objects := f.object.FindAllStringSubmatch(src.code, -1); objects != nil {
			unrecorded := f.name == "ADK" && !strings.Contains(src.code, "LiteLlm")
			return adapter{unrecorded: unrecorded, Framework: f.name, Source: src.path, Root: root, Module: module, Object: objects[len(objects)-1][1]}, true
		}
	}
	return adapter{}, false
}

// prefersJavaScript goes by the code that calls a model, else by all the code, else by package.json.
func (s *survey) prefersJavaScript() bool {
	var lead, leadOfAgent int
	for _, src := range s.sources {
		vote := map[string]int{".py": -1, ".js": 1, ".mjs": 1, ".cjs": 1, ".ts": 1, ".mts": 1, ".tsx": 1}[ending(src.path)]
		if lead += vote; vote != 0 && usesModel.MatchString(src.code) {
			leadOfAgent += vote
		}
	}
	if lead = cmp.Or(leadOfAgent, lead); lead != 0 {
		return lead > 0
	}
	return exists("package.json")
}

func (a adapter) render(name string) ([]byte, error) {
	// A JSON text is a literal in both languages.
	t, err := template.New(name).Funcs(template.FuncMap{"literal": text.JSON}).ParseFS(adapterTemplates, name)
	if err != nil {
		return nil, err
	}
	var code bytes.Buffer
	err = t.Execute(&code, a)
	return bytes.ReplaceAll(code.Bytes(), []byte("\r\n"), []byte("\n")), err
}

// writeAdapter returns the adapter's file, which it writes unless the user or an earlier suite has one.
func (p *plan) writeAdapter(a adapter) (string, error) {
	if file := cmp.Or(a.file, p.adapters[a]); file != "" {
		return file, nil
	}
	extension := ".py"
	if a.javaScript {
		extension = ".mjs"
	}
	file := freeName("evalgate_adapter", extension)
	code, err := a.render("adapter" + extension + ".tmpl")
	if err == nil {
		err = create(file, code)
	}
	if err != nil {
		return "", err
	}
	switch p.adapters[a] = file; {
	case a.Framework != "":
		p.wrote.addf("%s, which runs `%s` from %s (%s)", file, a.Object, a.Source, a.Framework)
	case a.Variable != "":
		p.wrote.addf("%s, which fills in the prompt and sends it to %s", file, cmp.Or(a.Model, a.Source, a.API))
	default:
		p.wrote.addf("%s, which sends each turn to %s", file, a.Model)
		p.next.addf("Call your agent from `answer` in %s. Until then, the suite tests only the model.", file)
	}
	return file, nil
}

// addSubject makes the adapter the suite's subject, and says what is left to do.
func (p *plan) addSubject(u *suite, a adapter) error {
	file, err := p.writeAdapter(a)
	program := "python3"
	if a.javaScript {
		program = "node"
	}
	u.addf("subject:")
	u.addf("  command: %s", flowList([]string{program, file}))
	if !a.unrecorded {
		u.addf("  model_calls: %s # written by `evalgate run --record`; commit it", scalar("model-calls/"+u.name))
		p.next.once("Set your model's API key, run `evalgate run --record`, and commit model-calls/. Later runs replay it, with no key.")
	} else if a.Framework != "" {
		u.addf("  # Only OpenAI's and Anthropic's APIs can be recorded. With LiteLlm as the model, add: model_calls: model-calls/%s", u.name)
		p.next.once("The agent calls its model live, so the workflow needs the model's API key.")
	}
	u.addf("  on_base: true # run the base commit's agent too, and compare")
	if a.Framework != "" {
		u.addf("  startup: 1m")
	}
	if a.Source != "" || a.file != "" {
		p.next.once("In the workflow, install your agent's dependencies before the evalgate step. Its tools really run, so point them at test data.")
	}
	if a.unrecorded && a.Framework != "" {
		u.addf("varies: true")
	}
	return err
}
