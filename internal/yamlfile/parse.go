// Package yamlfile reads users' YAML strictly, and reports every error with its place.
package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Limits on one file. Aliases may add at most maxAliased values to those written out.
const (
	MaxSize    = 64 << 20
	maxDepth   = 200
	maxAliased = 1_000_000
	maxEntries = 4_000_000 // each takes up to 1 kB while the file is parsed
)

// Node is a YAML value that knows its file. Aliases and merge keys are already resolved.
type Node struct {
	*yaml.Node
	File string
}

// Read parses a file that holds one document.
func Read(path string) (Node, error) {
	data, err := text.ReadFile(path, MaxSize)
	if err != nil {
		return Node{}, err
	}
	return Parse(path, data)
}

// Parse parses one document; name is for errors.
func Parse(name string, data []byte) (Node, error) {
	docs, err := ParseAll(name, data)
	switch {
	case err != nil:
		return Node{}, err
	case len(docs) == 0:
		return Node{}, diag.Place{File: name, Line: 1}.Errorf("the file is empty")
	case len(docs) > 1:
		return Node{}, docs[1].Place().Errorf("a second YAML document starts here; remove the --- line")
	}
	return docs[0], nil
}

// ParseAll parses every document that is not empty.
func ParseAll(name string, data []byte) ([]Node, error) {
	// The parser cannot be stopped at a number of values, so count what separates them.
	if bytes.Count(data, []byte("\n"))+bytes.Count(data, []byte(","))-bytes.Count(data, []byte(",\n")) > maxEntries {
		return nil, diag.Place{File: name}.Errorf("the file is over the limit of %s lines and commas; split it, or use JSON lines", text.Grouped(maxEntries))
	}
	if json.Valid(data) {
		root := Node{fromJSON(data), name}
		if _, err := (&resolver{file: name}).resolve(root.Node, 0); err != nil {
			return nil, err
		}
		return []Node{root}, nil
	}
	var docs []Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, syntaxError(name, data, err)
		}
		root := Node{doc.Content[0], name}
		if root.IsEmpty() {
			continue
		}
		r := resolver{file: name, sizes: map[*yaml.Node]int{}}
		if _, err := r.resolve(root.Node, 0); err != nil {
			return nil, err
		}
		docs = append(docs, root)
	}
}

func syntaxError(name string, data []byte, err error) error {
	at, cause := diag.Place{File: name, Line: 1}, strings.TrimPrefix(err.Error(), "yaml: ")
	if m := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(cause); m != nil {
		at.Line, _ = strconv.Atoi(m[1])
		cause = m[2]
	}
	for _, slip := range [...][2]string{
		{`(?m)^ *\t`, "YAML is indented with spaces, and this line has a tab; replace it"},
		{`:\x{a0}`, "a no-break space follows the colon, as in text copied from a web page; replace it with a space"},
	} {
		if found := regexp.MustCompile(slip[0]).FindIndex(data); found != nil {
			if line := 1 + bytes.Count(data[:found[0]], []byte("\n")); line-at.Line <= 1 && at.Line-line <= 1 {
				return diag.Place{File: name, Line: line}.Errorf("%s", slip[1])
			}
		}
	}
	if strings.Contains(cause, "mapping values are not allowed") {
		cause += `; put quotes around a text that contains ": "`
	}
	return at.Errorf("not valid YAML: %s", cause)
}

// Place says where the value starts.
func (n Node) Place() diag.Place { return diag.Place{File: n.File, Line: n.Line, Col: n.Column} }

// IsEmpty reports whether nothing was written for the value.
func (n Node) IsEmpty() bool {
	return n.Node == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" && n.Value == ""
}

// Items returns a list's elements.
func (n Node) Items() []Node {
	items := make([]Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = Node{item, n.File}
	}
	return items
}

// Pair is one key of a mapping, with its value.
type Pair struct{ Key, Value Node }

// Pairs returns a mapping's keys and values in the order written.
func (n Node) Pairs() []Pair {
	pairs := make([]Pair, 0, len(n.Content)/2)
	for i := 0; i+1 < len(n.Content); i += 2 {
		pairs = append(pairs, Pair{Node{n.Content[i], n.File}, Node{n.Content[i+1], n.File}})
	}
	return pairs
}
