package gate

import (
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// ChangedFile is a file that a change adds, edits or deletes, with a digest of its new content.
type ChangedFile struct{ Name, Digest string }

// Stale is the finding for an agent whose files changed while its transcripts did not.
func Stale(cfg *suite.Suite, changed []ChangedFile) result.Finding {
	f := result.Finding{Kind: result.TestChange, Suite: cfg.Name, Place: cfg.Place,
		Hint: "Run the agent again and commit its transcripts. If the change cannot affect what the agent does, accept it."}
	identity := []string{"stale"}
	for _, file := range changed {
		addItem(&f, result.Item{ID: file.Name})
		identity = append(identity, file.Name, file.Digest)
	}
	what := text.Count(len(changed), "file") + " under `inputs`"
	if len(changed) == 1 {
		what, f.Items = changed[0].Name, nil
	}
	f.Message = fmt.Sprintf("the transcripts are stale: %s changed, and no transcript did", what)
	return Identify(f, identity...)
}

// inputs finds what a suite no longer lists, though it is still there.
func (e *edits) inputs() {
	kept := "old transcripts"
	if len(e.head.Transcripts) == 0 {
		if kept = "cached answers"; len(e.head.Inputs) == 0 || e.head.CacheDir() == "" {
			return
		}
	}
	now, _ := e.head.Inputs.EveryFile(e.head.Dir) // an input that is missing is reported with the suite
	covered := map[string]bool{}
	for _, file := range now {
		covered[file] = true
	}
	for _, input := range e.base.Inputs {
		files, _ := config.Paths{input}.EveryFile(e.head.Dir)
		if slices.ContainsFunc(files, func(file string) bool { return !covered[file] }) {
			e.add(e.head.Place, "`inputs` no longer covers %s, so a change there would pass on %s", input.Value, kept)
		}
	}
}
