// Package promptfoo converts the tests of a promptfoo config into scenarios, and
// lists what it could not convert. It runs none of the config's code.
package promptfoo

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Config is a converted config. Paths are relative to the current folder.
type Config struct {
	Cases []*Case
	// Variable is the template variable that a case's Text fills.
	Variable string
	// The first prompt: a template, or the file that holds one.
	Prompt, PromptFile string
	Several            bool // PromptFile holds more prompts, after a line of ---
	Chat               bool // the template is a JSON list of messages
	// The first provider, and its file if it is a script.
	Provider, ProviderFile string
	// Lost has a line, with its place, for each thing that was not carried over.
	Lost []string

	root   yamlfile.Node
	dir    string
	listed map[string]bool
}

var configName = regexp.MustCompile(`(^|/)promptfooconfig[^/]*\.(ya?ml|json)$`)

// IsConfig goes by a file's name.
func IsConfig(file string) bool { return configName.MatchString(file) }

// Read converts a config.
func Read(file string) (*Config, error) {
	root, err := yamlfile.Read(file)
	if err != nil {
		return nil, err
	}
	c := &Config{root: root, dir: path.Dir(file), listed: map[string]bool{}}
	c.readPrompt()
	c.readProvider()
	for _, key := range []string{"redteam", "derivedMetrics", "extensions"} {
		if n := c.get(root, key); n.Node != nil {
			c.lose(n, "`%s`, which has no equivalent in evalgate", key)
		}
	}
	c.makeCases(c.readTests())
	return c, nil
}

func (c *Config) lose(at yamlfile.Node, format string, args ...any) {
	line := fmt.Sprintf("%s:%d: %s", filepath.ToSlash(at.File), at.Line, fmt.Sprintf(format, args...))
	if !c.listed[line] { // a default is met again in every test
		c.Lost, c.listed[line] = append(c.Lost, line), true
	}
}

func (c *Config) first(key, noun string) yamlfile.Node {
	all := c.list(c.get(c.root, key))
	if len(all) == 0 {
		return yamlfile.Node{}
	}
	for _, other := range all[1:] {
		c.lose(other, "another %s: a suite tests one, so copy the suite and its adapter to test this too", noun)
	}
	return all[0]
}

var plainVariable = regexp.MustCompile(`\{\{\s*([\w.]+)\s*\}\}`)

// isTemplate reports whether a text has more of Nunjucks than plain variables.
func isTemplate(s string) bool {
	s = plainVariable.ReplaceAllString(s, "")
	return strings.Contains(s, "{{") || strings.Contains(s, "{%")
}

func (c *Config) readPrompt() {
	n := c.first("prompts", "prompt")
	written := c.text(n, "raw", "id")
	if n.Node != nil && written == "" && len(n.Pairs()) > 0 { // the old form maps files to labels
		written = n.Pairs()[0].Key.Value
	}
	template := written
	if files := c.files(written); files != nil || strings.HasPrefix(written, "file://") {
		if len(files) == 0 || !slices.Contains([]string{".txt", ".md", ".json", ".j2"}, path.Ext(files[0])) {
			c.lose(n, "the prompt %s, which is missing or not plain text: build it in the adapter", written)
			return
		}
		content, err := text.ReadFile(files[0], yamlfile.MaxSize)
		if err != nil {
			c.lose(n, "the prompt: %v", err)
			return
		}
		template, c.PromptFile = string(content), files[0]
		if c.Several = path.Ext(files[0]) == ".txt" && strings.Contains(template, "\n---"); c.Several || len(files) > 1 {
			c.lose(n, "the prompts after the first in %s: a suite tests one", written)
		}
	} else {
		c.Prompt = written
	}
	var messages []struct{ Role, Content string }
	c.Chat = json.Unmarshal([]byte(template), &messages) == nil && len(messages) > 0
	if isTemplate(template) {
		c.lose(n, "the prompt's filters and tags: the adapter fills in only plain {{variables}}, so render the rest there")
	}
}

func (c *Config) readProvider() {
	key := "providers"
	if c.get(c.root, key).Node == nil {
		key = "targets"
	}
	n := c.first(key, "provider")
	if c.Provider = c.text(n, "id"); c.Provider == "" && n.Node != nil && len(n.Pairs()) > 0 {
		c.Provider, n = n.Pairs()[0].Key.Value, n.Pairs()[0].Value
	}
	if files := c.files(strings.TrimPrefix(c.Provider, "python:")); len(files) == 1 {
		c.ProviderFile = files[0]
	}
	if options := c.get(n, "config"); options.Node != nil {
		c.lose(options, "the provider's `config`: set it in the adapter")
	}
}

// files expands a reference such as file://tests/*.csv. It is nil for any other text.
func (c *Config) files(reference string) []string {
	name, marked := strings.CutPrefix(reference, "file://")
	if !marked && (strings.ContainsAny(name, " \n{") || path.Ext(name) == "") {
		return nil
	}
	files, _ := config.Paths{{Value: name}}.Files(c.dir) // the caller reports a reference to nothing
	for i, file := range files {
		files[i] = filepath.ToSlash(file)
	}
	return files
}

// get returns a mapping's value, with a $ref into the config followed, or the zero Node.
func (c *Config) get(n yamlfile.Node, key string) yamlfile.Node { return c.follow(member(n, key)) }

func member(n yamlfile.Node, key string) yamlfile.Node {
	if n.Node != nil && n.Kind == yaml.MappingNode {
		for _, p := range n.Pairs() {
			if p.Key.Value == key && p.Value.Tag != "!!null" {
				return p.Value
			}
		}
	}
	return yamlfile.Node{}
}

func (c *Config) follow(n yamlfile.Node) yamlfile.Node {
	ref := member(n, "$ref")
	if ref.Node == nil || !strings.HasPrefix(ref.Value, "#/") {
		return n
	}
	target := c.root
	for key := range strings.SplitSeq(ref.Value[2:], "/") {
		target = member(target, key)
	}
	if target.Node == nil {
		return n
	}
	return target
}

// list gives a list's items, or any other value as the only one.
func (c *Config) list(n yamlfile.Node) []yamlfile.Node {
	if n.Node == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []yamlfile.Node{n}
	}
	items := n.Items()
	for i := range items {
		items[i] = c.follow(items[i])
	}
	return items
}

// text is a scalar's value or, of a mapping, that of the first key that it has.
func (c *Config) text(n yamlfile.Node, keys ...string) string {
	for _, key := range keys {
		if value := c.get(n, key); value.Node != nil {
			return value.Value
		}
	}
	if n.Node == nil {
		return ""
	}
	return n.Value
}
