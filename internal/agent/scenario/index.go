package scenario

import (
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/text"
)

// Index finds the scenario that a recorded run is a trial of.
type Index struct {
	byID     map[string]*Scenario
	byPrompt map[string][]*Scenario
}

// NewIndex indexes scenarios by their ids and first messages.
func NewIndex(scenarios []Scenario) Index {
	x := Index{map[string]*Scenario{}, map[string][]*Scenario{}}
	for i, s := range scenarios {
		if x.byID[s.ID] = &scenarios[i]; len(s.Messages) > 0 && s.Messages[0] != "" {
			prompt := text.OneLine(s.Messages[0])
			x.byPrompt[prompt] = append(x.byPrompt[prompt], &scenarios[i])
		}
	}
	return x
}

// Find goes by the run's task, and by its first message where the run or the scenario has no id. It returns nil for no match.
func (x Index) Find(run *transcript.Run) (*Scenario, error) {
	if s := x.byID[strings.TrimSpace(run.Task)]; s != nil {
		return s, nil
	}
	var found *Scenario
	for _, s := range x.byPrompt[text.OneLine(run.Prompt)] {
		if s.named && run.Task != "" {
			continue
		}
		if found != nil {
			return nil, run.Place.Errorf("several scenarios start with this run's first message, %s; record the scenario's `id` in the run, and name its key under `task`", expression.Show(run.Prompt))
		}
		found = s
	}
	return found, nil
}
