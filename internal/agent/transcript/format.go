package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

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
	{formatInspect, inspectReader{}},
	{formatPromptfoo, promptfooReader{}},
	{formatATIF, atifReader{}},
	{formatTau, tauReader{}},
	{formatOpenHands, openHandsReader{}},
	{formatClaudeCode, claudeCodeReader{}},
	{formatCodex, codexReader{}},
	{formatGeminiCLI, geminiCLIReader{}},
	{formatLangSmith, langSmithReader{}},
	{formatOpenAIAgents, openAIAgentsReader{}},
	{formatADK, adkReader{}},
	{formatLangChain, langChainReader{}},
	{formatPydanticAI, pydanticAIReader{}},
	{formatVercel, vercelReader{}},
	{formatGemini, geminiReader{}},
	{formatBedrock, bedrockReader{}},
	{formatAnthropic, anthropicReader{}},
	{formatResponses, responsesReader{}},
	{formatChat, chatReader{}},
	{formatMCP, mcpReader{}},
	{formatOTel, spanReader{}},
}

// Formats returns the names that Options.Format takes.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	slices.Sort(names)
	return names
}

// ParseFormat checks the name of a format that a user wrote. It may be empty.
func ParseFormat(name string) (string, error) {
	if name = text.Fold(name); name != "" && !slices.Contains(Formats(), name) {
		return "", fmt.Errorf("unknown format %q; use one of %s", excerpt(name), strings.Join(Formats(), ", "))
	}
	return name, nil
}

// readers returns the formats with the chosen one first.
func (o Options) readers() []format {
	i := max(slices.IndexFunc(formats, func(f format) bool { return f.name == o.Format }), 0)
	return slices.Concat(formats[i:i+1], formats[:i], formats[i+1:])
}

// check names a run's format, and marks the run as not read if it is not what was asked for.
func (o Options) check(r *Run) {
	// Messages with a role and a text are the same in several formats.
	if r.Format == "" && slices.Contains([]string{formatResponses, formatAnthropic, formatVercel, formatBedrock}, o.Format) {
		r.Format = o.Format
	}
	if r.Format = cmp.Or(r.Format, formatChat); o.Format != "" && r.Format != o.Format {
		r.cannotRead(fmt.Sprintf("this run is in the format %s, not %s; change or remove `format`", r.Format, o.Format))
	}
	if r.Expectation && !o.Expectations {
		r.cannotRead("this file holds what an agent should do, not what one did; list it under `scenarios`")
	}
}

// setFormat notes evidence of a format, unless there is some of a more specific one.
func (conv *conversation) setFormat(name string) { conv.format = moreSpecific(conv.format, name) }

func moreSpecific(a, b string) string {
	if a == b || a == "" || b == "" {
		return cmp.Or(a, b)
	}
	return formats[slices.IndexFunc(formats, func(f format) bool { return f.name == a || f.name == b })].name
}

// read adds a message of any format, and reports whether n is one.
func (conv *conversation) read(n *node) bool {
	return slices.ContainsFunc(formats, func(f format) bool { return f.message(conv, n) })
}

func (conv *conversation) block(n *node) {
	if blockText(n) != nil {
		conv.account(n, "text", "content", "citations", "annotations")
	} else if n.IsObject() && !slices.ContainsFunc(formats, func(f format) bool { return f.block(conv, n) }) {
		conv.unknownBlock(n)
	}
}
