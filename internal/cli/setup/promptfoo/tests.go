package promptfoo

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const maxTests = 20_000

// test is one of promptfoo's tests, or the defaults of several.
type test struct {
	description string
	vars        map[string]any
	assertions  []assertion
	transformed bool // its assertions are about the result of some code, not about the answer
	unexpanded  bool // a list under vars is one value
	broken      bool // a variable is unknown
}

// over puts a test on top of its defaults.
func (t test) over(defaults test) test {
	vars := map[string]any{}
	maps.Copy(vars, defaults.vars)
	maps.Copy(vars, t.vars)
	return test{t.description, vars, slices.Concat(defaults.assertions, t.assertions),
		t.transformed || defaults.transformed, t.unexpanded || defaults.unexpanded, t.broken || defaults.broken}
}

func (c *Config) readTests() []test {
	var defaults test
	if all := c.testsIn(c.get(c.root, "defaultTest"), 0); len(all) > 0 {
		defaults = all[0]
	}
	tests := c.testsIn(c.get(c.root, "tests"), 0)
	for _, group := range c.load(c.get(c.root, "scenarios"), "these scenarios") {
		shared := c.testsIn(c.get(group, "tests"), 0)
		for _, variant := range c.testsIn(c.get(group, "config"), 0) {
			for _, t := range shared[:min(len(shared), max(0, maxTests+1-len(tests)))] {
				tests = append(tests, t.over(variant))
			}
		}
	}
	if c.get(c.root, "tests").Node == nil && tests == nil && defaults.assertions != nil {
		tests = []test{{}}
	}
	var expanded []test
	for _, t := range tests {
		if t = t.over(defaults); !t.broken && len(expanded) <= maxTests {
			expanded = append(expanded, t.expand()...)
		}
	}
	if len(expanded) > maxTests {
		c.lose(c.root, "the tests after the first %s", text.Grouped(maxTests))
	}
	return expanded[:min(len(expanded), maxTests)]
}

// expand makes a test of each combination of the variables that list texts, as promptfoo does.
func (t test) expand() []test {
	all := []test{t}
	for _, name := range slices.Sorted(maps.Keys(t.vars)) {
		values, _ := t.vars[name].([]any)
		if t.unexpanded || len(values) == 0 {
			continue
		}
		if _, ofTexts := values[0].(string); !ofTexts {
			continue
		}
		var next []test
		for i := 0; i < len(all)*len(values) && i <= maxTests; i++ {
			next = append(next, test{description: t.description, vars: map[string]any{name: values[i%len(values)]}}.over(all[i/len(values)]))
		}
		all = next
	}
	return all
}

// load gives the items of a list, with each reference to YAML or JSON files replaced by their items.
func (c *Config) load(n yamlfile.Node, what string) []yamlfile.Node {
	var items []yamlfile.Node
	for _, item := range c.list(n) {
		if item.Kind != yaml.ScalarNode {
			items = append(items, item)
			continue
		}
		files := c.files(item.Value)
		if len(files) == 0 {
			c.lose(item, "%s: %s is not a file here", what, item.Value)
		}
		for _, file := range files {
			switch path.Ext(file) {
			case ".yaml", ".yml", ".json":
				root, err := yamlfile.Read(file)
				if err != nil {
					c.lose(item, "%s: %v", what, err)
					continue
				}
				items = append(items, c.list(root)...)
			case ".csv":
				items = append(items, c.sheet(item, file)...)
			case ".jsonl":
				items = append(items, c.lines(item, file)...)
			default:
				c.lose(item, "%s: %s is not YAML, JSON or CSV", what, file)
			}
		}
	}
	return items
}

// sheet gives each row as a mapping. The readers of cases would not do: they find the header by the columns that they know.
func (c *Config) sheet(at yamlfile.Node, file string) []yamlfile.Node {
	content, err := text.ReadFile(file, yamlfile.MaxSize)
	reader := csv.NewReader(bytes.NewReader(content))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	var header, cells []string
	if err == nil {
		header, err = reader.Read()
	}
	var rows []yamlfile.Node
	for err == nil {
		if cells, err = reader.Read(); err != nil {
			break
		}
		line, _ := reader.FieldPos(0)
		row := &yaml.Node{Kind: yaml.MappingNode, Line: line}
		for i, cell := range cells {
			row.Content = append(row.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(header[i])}, &yaml.Node{Kind: yaml.ScalarNode, Value: cell, Line: line})
		}
		rows = append(rows, yamlfile.Node{Node: row, File: file})
	}
	if !errors.Is(err, io.EOF) {
		c.lose(at, "the rest of the tests in %s: %v", file, err)
	}
	return rows
}

func (c *Config) lines(at yamlfile.Node, file string) []yamlfile.Node {
	var rows []yamlfile.Node
	for row, err := range datafile.ReadFile(file, datafile.Spec{}) {
		var n yamlfile.Node
		if err == nil {
			n, err = row.Node(file)
		}
		if err != nil {
			c.lose(at, "a test: %v", err)
		} else if rows = append(rows, n); len(rows) > maxTests {
			break
		}
	}
	return rows
}

func (c *Config) testsIn(n yamlfile.Node, depth int) []test {
	var tests []test
	for _, item := range c.load(n, "these tests") {
		switch {
		case item.Kind == yaml.ScalarNode && depth == 0: // a file that lists files
			tests = append(tests, c.testsIn(item, 1)...)
		case item.Kind != yaml.MappingNode || c.get(item, "path").Node != nil && path.Ext(item.File) != ".csv":
			c.lose(item, "these tests, which are not written out")
		case path.Ext(item.File) == ".csv":
			tests = append(tests, c.readRow(item))
		default:
			tests = append(tests, c.readTest(item))
		}
	}
	return tests
}

func (c *Config) readTest(n yamlfile.Node) test {
	options := c.get(n, "options")
	t := test{description: c.text(n, "description"), vars: map[string]any{}, assertions: c.readAssertions(c.get(n, "assert"), 0)}
	t.transformed = c.get(options, "transform").Node != nil || c.get(options, "postprocess").Node != nil
	t.unexpanded = c.text(options, "disableVarExpansion") == "true"
	for _, vars := range c.load(c.get(n, "vars"), "these variables") {
		for _, p := range vars.Pairs() {
			c.setVariable(&t, p)
		}
	}
	for _, key := range []string{"threshold", "assertScoringFunction"} {
		if value := c.get(n, key); value.Node != nil {
			c.lose(value, "the test's `%s`: now each of its assertions must hold", key)
		}
	}
	for _, p := range slices.Concat(n.Pairs(), c.pairs(options)) {
		if slices.Contains([]string{"providers", "prompts", "providerOutput", "prefix", "suffix", "transformVars", "storeOutputAs"}, p.Key.Value) {
			c.lose(p.Key, "the test's `%s`: do that in the adapter", p.Key.Value)
		}
	}
	return t
}

func (c *Config) pairs(n yamlfile.Node) []yamlfile.Pair {
	if n.Node == nil {
		return nil
	}
	return n.Pairs()
}

func (c *Config) setVariable(t *test, p yamlfile.Pair) {
	value, ok := c.value(p.Value)
	if t.vars[p.Key.Value] = value; !ok {
		t.broken = true
		c.lose(p.Value, "the whole test, since its variable `%s` is not in a text, YAML or JSON file", p.Key.Value)
	}
}

// value reads a variable or an assertion's value, from its file if it names one.
func (c *Config) value(n yamlfile.Node) (v any, ok bool) {
	if n.Kind == yaml.SequenceNode {
		list := []any{}
		for _, item := range n.Items() {
			if v, ok = c.value(item); !ok {
				return nil, false
			}
			list = append(list, v)
		}
		return list, true
	}
	if !strings.HasPrefix(n.Value, "file://") {
		return n.JSON(), true
	}
	files := c.files(n.Value)
	if len(files) != 1 {
		return nil, false
	}
	switch path.Ext(files[0]) {
	case ".yaml", ".yml", ".json":
		root, err := yamlfile.Read(files[0])
		if err != nil {
			return nil, false
		}
		return root.JSON(), true
	case ".txt", ".md", ".csv", ".html", ".xml":
		content, err := text.ReadFile(files[0], yamlfile.MaxSize)
		return strings.TrimSpace(string(content)), err == nil
	}
	return nil, false
}

// typedCell splits a sheet's assertion, such as "similar(0.8): Hello". Any other cell is the expected answer.
var typedCell = regexp.MustCompile(`(?s)^((?:not|is|i?contains|starts|llm|model|context|answer|rouge|g|select|perplexity|finish|tool|word)(?:-[a-z0-9]+)+|i?contains|equals|regex|similar|javascript|python|ruby|fn|eval|grade|file|factuality|levenshtein|latency|cost|perplexity|classifier|webhook|moderation|bleu|gleu|meteor)(?:\(([\d.]+)\))?(?::(.*))?$`)

// readRow reads a row of a sheet, in which every column is a variable unless its name starts with __.
func (c *Config) readRow(row yamlfile.Node) test {
	t := test{vars: map[string]any{}}
	for _, p := range row.Pairs() {
		switch name := p.Key.Value; {
		case name == "__description":
			t.description = p.Value.Value
		case strings.HasPrefix(name, "__") && strings.TrimSpace(p.Value.Value) == "":
		case strings.HasPrefix(name, "__expected"):
			cell := strings.TrimSpace(p.Value.Value)
			a := assertion{at: p.Value, kind: "equals", value: cell}
			if m := typedCell.FindStringSubmatch(cell); m != nil && (strings.Contains(m[0], ":") || m[2] != "" || strings.HasPrefix(m[1], "is-") || strings.HasPrefix(m[1], "contains-")) {
				a.kind, a.threshold, a.value = strings.Replace(m[1], "grade", "llm-rubric", 1), m[2], strings.TrimSpace(m[3])
			}
			t.assertions = append(t.assertions, a)
		case name == "__prefix" || name == "__suffix" || name == "__threshold":
			c.lose(p.Value, "the column %s", name)
		case !strings.HasPrefix(name, "__"):
			c.setVariable(&t, p)
		}
	}
	return t
}
