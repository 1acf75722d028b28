package transcript

import "slices"

// A reader knows the records of one format. The search through a file offers it each object, message
// and content block, and each method reports whether the value is one of the format's.
type reader interface {
	// record reads a response, an event or a whole run, and returns the conversations in it.
	record(f *finder, n *node) ([]*conversation, bool)
	// message adds one element of a list of messages.
	message(conv *conversation, n *node) bool
	// block adds one block of a message's content.
	block(conv *conversation, n *node) bool
}

// base is embedded by readers, which then define only the methods that they need.
type base struct{}

func (base) record(*finder, *node) ([]*conversation, bool) { return nil, false }
func (base) message(*conversation, *node) bool             { return false }
func (base) block(*conversation, *node) bool               { return false }

type format struct {
	name string // as in Run.Format
	reader
}

// formats lists the most specific first. It is asked first, and names a run that several formats contributed to.
var formats = []format{
	{formatATIF, atifReader{}},
	{formatTau, tauReader{}},
	{formatOpenHands, openHandsReader{}},
	{formatClaudeCode, claudeCodeReader{}},
	{formatAnthropic, anthropicReader{}},
	{formatResponses, responsesReader{}},
	{formatChat, chatReader{}},
	{formatMCP, mcpReader{}},
	{formatOTel, spanReader{}},
}

// setFormat notes evidence of a format, unless there is some of a more specific one.
func (conv *conversation) setFormat(name string) {
	if name != "" && name != conv.format {
		conv.format = formats[slices.IndexFunc(formats, func(f format) bool { return f.name == name || f.name == conv.format })].name
	}
}

// read adds a message of any format, and reports whether n is one.
func (conv *conversation) read(n *node) bool {
	return slices.ContainsFunc(formats, func(f format) bool { return f.message(conv, n) })
}

func (conv *conversation) block(n *node) {
	if !slices.ContainsFunc(formats, func(f format) bool { return f.block(conv, n) }) {
		conv.unknownBlock(n)
	}
}
