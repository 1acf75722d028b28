package setup

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/cli/setup/promptfoo"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

var hostedProvider = regexp.MustCompile(`^(openai|anthropic):(?:(?:chat|responses|messages):)?([\w.-]+)$`)

// proposePromptfoo gives each promptfoo config a file of scenarios, an adapter and a suite.
func (p *plan) proposePromptfoo() error {
	for _, file := range p.promptfoo {
		c, err := promptfoo.Read(file)
		if err != nil {
			p.leftOut.addf("%v", diag.Split(err)[0])
			continue
		}
		if p.notConverted = append(p.notConverted, c.Lost...); len(c.Cases) == 0 {
			p.leftOut.addf("%s: no test could be converted", file)
			continue
		}
		u := &suite{name: cmp.Or(slug(path.Dir(file)), "promptfoo"), files: []string{file}}
		if !p.reserve(u) {
			continue
		}
		scenarios, err := p.writeCases(c, file)
		if err != nil {
			return err
		}
		u.addf("scenarios: %s", scalar(scenarios))
		a := p.promptfooAdapter(c, file)
		if err := p.addSubject(u, a); err != nil {
			return err
		}
		p.addGraders(u, c, a)
		if slices.ContainsFunc(c.Cases, func(k *promptfoo.Case) bool { return !k.Checked() }) {
			u.addf(requireAnswer)
		}
		p.suites = append(p.suites, u)
		p.found.addf("%s: %s", file, text.Count(len(c.Cases), "test"))
	}
	return nil
}

// addGraders writes the graders with floors that fail what promptfoo would.
func (p *plan) addGraders(u *suite, c *promptfoo.Config, a adapter) {
	judge := "openai: {model: " + defaultModel + "}"
	if a.API == "anthropic" {
		judge = "anthropic: {model: " + scalar(a.Model) + "}"
	}
	graders := c.Graders(judge)
	if graders == nil {
		return
	}
	u.addf("graders:")
	var floors []string
	for _, g := range graders {
		u.addf("  %s: {%s}", g.Name, g.Settings)
		floors = append(floors, fmt.Sprintf("%s: %g", g.Name, g.Floor))
	}
	if slices.ContainsFunc(graders, func(g promptfoo.Grader) bool { return g.UsesModel }) {
		u.addf("cache: %s # the grading models' answers; commit it", scalar("grades/"+u.name))
		p.next.once("A model grades some answers: check its name under `graders`, set its API key, run the gate once, and commit grades/.")
	}
	u.addf("gate:")
	u.addf("  min: {%s}", strings.Join(floors, ", "))
}

// writeCases keeps the list of what was lost at the top of the file, where it outlasts the terminal.
func (p *plan) writeCases(c *promptfoo.Config, from string) (string, error) {
	cases, err := c.YAML()
	if err != nil {
		return "", diag.File(from, err)
	}
	head := fmt.Sprintf("# Converted from %s by `evalgate init`.\n", scalar(path.Base(from)))
	for i, line := range c.Lost {
		if i == 0 {
			head += "# Not carried over:\n"
		}
		head += "#   " + notPrintable.ReplaceAllString(line, " ") + "\n"
	}
	file := freeName(path.Join(path.Dir(from), "promptfoo-scenarios"), ".yaml")
	if err := create(file, append([]byte(head), cases...)); err != nil {
		return "", err
	}
	p.wrote.addf("%s, from the tests in %s", file, from)
	return file, nil
}

var notPrintable = regexp.MustCompile(`[\pC\p{Zl}\p{Zp}]`)

func (p *plan) promptfooAdapter(c *promptfoo.Config, from string) adapter {
	a := adapter{javaScript: p.prefersJavaScript(), API: "openai", Model: defaultModel, Variable: cmp.Or(c.Variable, "text"), PromptFile: c.PromptFile, Chat: c.Chat, Several: c.Several}
	if a.PromptFile == "" {
		if a.Prompt = cmp.Or(c.Prompt, "{{"+a.Variable+"}}"); c.Prompt != "" {
			p.next.once("The adapter has its own copy of the prompt: edit it there, not in the promptfoo config.")
		}
	}
	switch hosted := hostedProvider.FindStringSubmatch(c.Provider); {
	case hosted != nil:
		a.API, a.Model = hosted[1], hosted[2]
	case c.Provider == "echo":
		a.API, a.Model, a.unrecorded = "echo", "", true
	case slices.Contains([]string{".py", ".js", ".mjs", ".cjs"}, ending(c.ProviderFile)):
		a.API, a.Model, a.Source, a.javaScript, a.unrecorded = "script", "", c.ProviderFile, ending(c.ProviderFile) != ".py", !p.callsModel()
	default:
		p.notConverted.addf("%s: the provider %q: call it from `ask` in the adapter, which for now asks %s", from, text.Excerpt(c.Provider, 80), a.Model)
	}
	return a
}
