package transcript

import (
	"slices"
	"strings"
)

// blockText returns the text of a content block that is meant to be read.
func blockText(block *node) *node {
	switch block.Get("type").Str() {
	case "text", "input_text", "output_text":
		return block.Get("text", "content")
	case "refusal":
		return block.Get("refusal")
	}
	return nil
}

// texts yields the pieces of text in a message's content.
func texts(content *node, yield func(*node)) {
	switch {
	case content.IsString():
		yield(content)
	case content.IsList():
		for block := range content.All {
			texts(block, yield)
		}
	case content.Get("type") == nil && !content.Get("thought").IsTrue() && content.Get("text").IsString():
		yield(content.Get("text"))
	case blockText(content).IsString():
		yield(blockText(content))
	}
}

func contentText(content *node) string {
	var all []string
	texts(content, func(n *node) { all = append(all, n.Str()) })
	return strings.Join(all, "\n")
}

func hasText(content *node) (found bool) {
	texts(content, func(n *node) { found = found || n.IsSet() })
	return found
}

// without returns an object less some of its members. Its Raw is not to be used.
func without(n *node, keys ...string) *node {
	if !n.IsObject() {
		return nil
	}
	return &node{Raw: "{}", Line: n.Line, Kids: slices.DeleteFunc(slices.Clone(n.Kids), func(m node) bool { return slices.Contains(keys, m.Key) })}
}
