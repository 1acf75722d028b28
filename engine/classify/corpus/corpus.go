// Package corpus holds the model-labelled tickets that the default model is
// trained on, so that a team can train on them together with its own.
package corpus

import (
	"embed"
	"io/fs"
)

//go:embed *.jsonl none/*.jsonl
var files embed.FS

// Files returns the tickets as JSON-lines files of text, label and urgency.
// Those in the folder none fit no category, and have the label "(none)".
func Files() fs.FS { return files }
