package subject

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// generated matches what a harness fills in anew on each run: a UUID, a date or a time.
var generated = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[-+]\d\d:?\d\d)?)?|\d\d:\d\d:\d\d`)

// steadyPrompt is the text of a recorded task, by which a reworded one is noticed.
func steadyPrompt(prompt string) string {
	prompt = mask.Text(text.OneLine(prompt))
	// The expression is slow, and each of its matches has two colons or dashes with two or four characters between them.
	for i := 1; i < len(prompt)-3; i++ {
		if c := prompt[i]; (c == '-' || c == ':') && (prompt[i+3] == c || i+5 < len(prompt) && prompt[i+5] == c) {
			return generated.ReplaceAllLiteralString(prompt, "…")
		}
	}
	return prompt
}

// ownExpectation words the calls that a recording expects of itself, the same however its JSON is laid out.
func ownExpectation(calls []transcript.Call) string {
	const longest = 1000
	var parts []string
	for _, call := range calls {
		var args any
		_ = json.Unmarshal(call.Args, &args) // they are valid JSON, or absent
		sorted, _ := json.Marshal(args)
		if s := string(sorted); s == "null" || s == "{}" {
			sorted = nil
		}
		parts = append(parts, call.Name+"("+string(mask.JSON(sorted))+")")
	}
	whole := strings.Join(parts, ", ")
	if len(whole) > longest {
		return text.Excerpt(whole, longest) + " " + sample.Digest(whole)
	}
	return whole
}
