package setup

import (
	"path"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/scenario"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	maxScenarioSize = 8 << 20
	requireAnswer   = `require: {answer_matches: '\S'} # some scenarios check nothing else yet: give them an expect or an assert`
)

var (
	namedAsScenarios = regexp.MustCompile(`(?i)scenario|eval_?set`)
	scenarioKeys     = regexp.MustCompile(`(?im)(^|[\s{,;"])(turns|expect|assert|require|eval_?id|expected_tool_use)"?[:,;\t\r\n]`)
	// meantAsScenarios tells damaged scenarios from other files with those keys.
	meantAsScenarios = regexp.MustCompile(`(?s)\btext"?:.*\bexpect"?:.*\b(calls|forbid)"?:|"eval_?[sS]et_?[iI]d"`)
)

// scenarioSet is the scenario files of one folder.
type scenarioSet struct {
	files     []string
	scenarios []scenario.Scenario
}

func hasChecks(s scenario.Scenario) bool {
	return slices.ContainsFunc(append([]check.Spec{s.Checks}, s.Turns...), func(c check.Spec) bool {
		return c.Expect != nil || c.Assert != nil || c.Require != nil
	})
}

// readScenarios reports whether a file holds scenarios with checks or turns. With
// lastResort, when it is nothing else, messages alone will do in a file that is named for scenarios.
func (s *survey) readScenarios(file string, lastResort bool) bool {
	if lastResort && !namedAsScenarios.MatchString(file) {
		return false
	}
	content, err := text.ReadFile(file, maxScenarioSize)
	if err != nil || !lastResort && !scenarioKeys.Match(content) {
		return false
	}
	all, err := scenario.ReadFile(file)
	sure := slices.ContainsFunc(all, func(s scenario.Scenario) bool { return hasChecks(s) || len(s.Messages) > 1 })
	if err == nil {
		_, err = scenario.Checker(check.Spec{}, ".", all)
	}
	switch {
	case err != nil && (sure || meantAsScenarios.Match(content) || lastResort && namedAsScenarios.MatchString(stem(file))):
		s.leftOut.addf("%v", diag.Split(err)[0])
		return true
	case err != nil, !sure && (!lastResort || !all[0].Runnable()):
		return false
	}
	set := &scenarioSet{}
	if i := slices.IndexFunc(s.scenarios, func(other *scenarioSet) bool { return other.accepts(file, all) }); i >= 0 {
		set = s.scenarios[i]
	} else {
		s.scenarios = append(s.scenarios, set)
	}
	set.files, set.scenarios = append(set.files, file), append(set.scenarios, all...)
	return true
}

// accepts reports whether a file can join the set: it is in the same folder, and repeats no id.
func (set *scenarioSet) accepts(file string, more []scenario.Scenario) bool {
	if path.Dir(file) != path.Dir(set.files[0]) {
		return false
	}
	ids := map[string]bool{}
	for _, s := range set.scenarios {
		ids[s.ID] = true
	}
	return !slices.ContainsFunc(more, func(s scenario.Scenario) bool { return ids[s.ID] })
}

// scenariosOf finds the set of which every scenario has a run among the transcripts, and every run a scenario.
func (s *survey) scenariosOf(r *recording) *scenarioSet {
	for _, set := range s.scenarios {
		index, matched := scenario.NewIndex(set.scenarios), map[*scenario.Scenario]bool{}
		for i := range r.tasks {
			found, _ := index.Find(&r.tasks[i])
			matched[found] = true
		}
		if !matched[nil] && len(matched) == len(set.scenarios) {
			return set
		}
	}
	return nil
}

// requireAnswers keeps the runs of a scenario without checks from failing as unchecked.
func (set *scenarioSet) requireAnswers(u *suite) {
	if slices.ContainsFunc(set.scenarios, func(s scenario.Scenario) bool { return !hasChecks(s) }) {
		u.addf(requireAnswer)
	}
}

// proposeScenarios gives each set a suite that runs the agent. It cannot be tried, since init runs no program.
func (p *plan) proposeScenarios() error {
	for _, set := range p.scenarios {
		if slices.ContainsFunc(set.scenarios, func(s scenario.Scenario) bool { return !s.Runnable() }) {
			if !slices.Contains(p.matched, set) {
				p.leftOut.addf("%s: scenarios without a `text` to send, and no transcripts here match them", describe(set.files))
			}
			continue
		}
		u := newSuite("scenarios", set.files, "", "")
		if !p.reserve(u) {
			continue
		}
		if err := p.addSubject(u, p.adapterNear(set.files[0])); err != nil {
			return err
		}
		set.requireAnswers(u)
		if slices.ContainsFunc(set.scenarios, func(s scenario.Scenario) bool { return gjson.GetBytes(s.Record, "reference").Str != "" }) {
			u.addf("graders:")
			u.addf("  response_match: {similar: reference} # word overlap with the expected answer")
		}
		p.suites = append(p.suites, u)
		p.found.addf("%s: %s", describe(set.files), text.Count(len(set.scenarios), "scenario"))
	}
	return nil
}
