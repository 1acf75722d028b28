package subject

import (
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/scenario"
)

// scenarioIndex reads the scenarios of a suite of transcripts. Their errors are the checks' to report.
func (t transcripts) scenarioIndex() scenario.Index {
	all, _ := scenario.ReadChecks(t.Scenarios, t.Dir)
	return scenario.NewIndex(all)
}

// matchScenario makes a recorded run a trial of its scenario, if it has one.
func matchScenario(a *sample.Attempt, scenarios scenario.Index) (err error) {
	if a.Scenario, err = scenarios.Find(a.Transcript); a.Scenario == nil {
		return err
	}
	a.ID, a.Critical = sample.TaskName(a.Scenario.ID), a.Scenario.Critical
	return nil
}
