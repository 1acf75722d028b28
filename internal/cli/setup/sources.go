package setup

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

const maxSourceSize, maxInputs = 1 << 20, 20

var (
	codeEndings   = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".go", ".rb", ".java", ".kt", ".cs", ".rs"}
	promptEndings = []string{".txt", ".md", ".prompt", ".j2", ".jinja", ".jinja2", ".tmpl", ".yaml", ".yml"}

	namedAsPrompt = regexp.MustCompile(`(?i)(^|[^a-z])(prompts?|instructions?|system_?(prompt|message))([^a-z]|$)|(^|/)system\.\w+$`)
	namedAsTest   = regexp.MustCompile(`(?i)(^|/)(tests?|__tests__|docs?)/|(^|/)(test_|conftest|readme|evalgate.adapter)|[._](test|spec)\.\w+$`)
	usesModel     = regexp.MustCompile(`(?im)^\s*(import|from|using|use|require|\} from|const .*require\(|"github).*` +
		`(\b(openai|anthropics?|langgraph|pydantic_ai|litellm|crewai|genai|mistralai|ollama|mcp|modelcontextprotocol)\b|langchain|llama_index|google\.adk|@ai-sdk|["']ai["']|\bagents import)` +
		`|chat/completions|(OPENAI|ANTHROPIC)_(API_KEY|BASE_URL)`)
)

// source is a file of the user's code.
type source struct{ path, code string }

func isCode(file string) bool { return slices.Contains(codeEndings, ending(file)) }

func isPrompt(file string) bool {
	return namedAsPrompt.MatchString(file) && !namedAsTest.MatchString(file) && slices.Contains(promptEndings, ending(file))
}

// readSources opens the code, which matters only once there is an agent to gate.
func (s *survey) readSources(ctx context.Context, files []string) {
	const mostBytes = 64 << 20
	size := 0
	for _, file := range files {
		if isPrompt(file) && !slices.ContainsFunc(s.workflows, func(w *workflowFile) bool { return w.path == file }) {
			s.prompts = append(s.prompts, file)
		}
		if !isCode(file) || namedAsTest.MatchString(file) || ctx.Err() != nil || size > mostBytes {
			continue
		}
		if code, err := text.ReadFile(file, maxSourceSize); err == nil {
			s.sources, size = append(s.sources, source{file, string(code)}), size+len(code)
		}
	}
}

// inputsOf lists the files that seem to decide what an agent does, the nearest
// first: its prompts, the code that calls a model, and the code that defines its tools.
func (s *survey) inputsOf(r *recording) []string {
	names := make([]string, len(r.anyTools))
	for i, tool := range r.anyTools {
		names[i] = regexp.QuoteMeta(tool)
	}
	tool := "(" + strings.Join(names, "|") + `)\b`
	definesTool := regexp.MustCompile(`\b(def|function|func|fn|const) ` + tool + `|(?i:name)["']? *[:=] *["']` + tool)
	files := slices.Clone(s.prompts)
	for _, src := range s.sources {
		if namedAsPrompt.MatchString(src.path) || usesModel.MatchString(src.code) || len(names) > 0 && definesTool.MatchString(src.code) {
			files = append(files, src.path)
		}
	}
	slices.SortFunc(files, func(a, b string) int {
		return cmp.Or(distance(a, r.files[0])-distance(b, r.files[0]), strings.Compare(a, b))
	})
	var inputs []string
	for _, file := range files {
		if dir := path.Dir(file); namedAsPrompt.MatchString(path.Base(dir)) && !isCode(file) && !strings.HasPrefix(r.files[0], dir+"/") {
			file = dir // so that a new prompt counts too
		}
		if !slices.Contains(inputs, file) && len(inputs) < maxInputs {
			inputs = append(inputs, file)
		}
	}
	return inputs
}
