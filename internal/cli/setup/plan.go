package setup

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	maxSuites, maxDrafts = 20, 3
	tryingTime           = 2 * time.Minute
	starterFile          = "starter-cases.yaml"
)

//go:embed starter.yaml
var starterCases []byte

const configHead = `# yaml-language-server: $schema=https://raw.githubusercontent.com/evalgate/evalgate/main/schema/evalgate.schema.json
# Every key: https://github.com/evalgate/evalgate/blob/main/docs/gate.md
#
# A pull request fails if it goes under a floor (min), or does any worse than its base.
# To allow some loss, add to a gate, for example, max_drop: {accuracy: 0.01}.
version: 1
suites:
`

const draftHead = `
  # Nothing here answers these cases. Name your classifier as the subject, or train one on other cases:
  # evalgate train OTHER_CASES --out triage.model, and then subject: {builtin: {model: triage.model}}
`

// plan is the config in the making.
type plan struct {
	*survey
	suites, drafts []*suite
	adapters       map[adapter]string // the files written so far
	matched        []*scenarioSet     // those that a suite of transcripts uses
	err            error              // what keeps any suite from being tried
}

func (a *summary) writeConfig(ctx context.Context, repo repository) error {
	p := &plan{survey: a.look(ctx, repo), adapters: map[adapter]string{}}
	trying, cancel := context.WithTimeoutCause(ctx, tryingTime, errors.New("init ran out of time before trying it"))
	defer cancel()
	err := p.proposeCases(trying)
	p.proposeRecordings(trying)
	if err = errors.Join(err, p.err, ctx.Err()); err == nil {
		err = errors.Join(p.proposeScenarios(), p.proposePromptfoo())
	}
	if err == nil && len(p.suites) == 0 {
		err = p.proposeStarter(ctx)
	}
	if err != nil {
		return err
	}
	var parts []string
	for _, u := range p.suites {
		parts = append(parts, u.yaml("  "))
	}
	config := configHead + strings.Join(parts, "\n")
	for _, u := range p.drafts[:min(len(p.drafts), maxDrafts)] {
		config += draftHead + u.yaml("  # ")
	}
	if err := create(configFile, []byte(config)); err != nil {
		return err
	}
	a.wrote.addf("%s, with %s", configFile, text.Count(len(p.suites), "suite"))
	var present []string
	for _, output := range outputs {
		if strings.HasPrefix(output, "reports/") && exists(output) {
			present = append(present, output)
		}
	}
	if present != nil {
		a.next.addf("The gate would replace %s. Unless evalgate wrote that, choose another folder with `evalgate run --out` and the Action's `out` input.", strings.Join(present, ", "))
	}
	return nil
}

// reserve gives a suite a name of its own, and reports whether there is room for it.
func (p *plan) reserve(u *suite) bool {
	if len(p.suites) == maxSuites {
		p.leftOut.addf("%s: init writes at most %d suites", describe(u.files), maxSuites)
		return false
	}
	for name, n := u.name, 2; slices.ContainsFunc(p.suites, func(other *suite) bool { return other.name == u.name }); n++ {
		u.name = fmt.Sprintf("%s-%d", name, n)
	}
	return true
}

// propose adds a suite, with floors, if the gate can evaluate it. Otherwise the user is told why not.
func (p *plan) propose(ctx context.Context, u *suite) {
	if !p.reserve(u) {
		return
	}
	measured, err := try(ctx, u)
	if cause, ok := errors.AsType[unwritable](err); ok {
		p.err = diag.File(configFile, errors.Unwrap(cause.error))
		return
	}
	var limits, today string
	if err == nil {
		limits, today, err = measured.floors()
	}
	if err != nil {
		p.leftOut.addf("%s, %s: %v", describe(u.files), u.about, err)
		return
	}
	u.addf("gate:")
	u.addf("  min: %s # measured by init: %s", limits, today)
	p.suites = append(p.suites, u)
	count := text.Count(measured.Cases, "case")
	if _, ofRuns := measured.Metrics["pass_rate"]; ofRuns {
		count = text.Count(measured.Cases, "run")
	}
	p.found.addf("%s: %s, %s (%s)", describe(u.files), count, u.about, today)
	if measured.Errors > 0 {
		p.next.addf("The suite %s fails until you fix %s, or set `max: {errors: %d}`.", u.name, text.Count(measured.Errors, "error"), measured.Errors)
	}
}

// proposeStarter gives a folder with nothing to gate a few cases to start from.
func (p *plan) proposeStarter(ctx context.Context) error {
	if exists(starterFile) {
		return diag.Place{File: starterFile}.Errorf("there is nothing to gate, and this file has the name of the starter cases; fix or move it")
	}
	if err := create(starterFile, starterCases); err != nil {
		return err
	}
	p.wrote.addf("%s, since there was nothing here to gate yet", starterFile)
	p.tables = nil
	p.readTable(starterFile)
	found := p.found
	p.propose(ctx, p.builtinSuite(&caseSet{table: p.tables[0], files: []string{starterFile}}, ""))
	if p.found = found; len(p.suites) == 0 {
		return errors.Join(ctx.Err(), errors.New("the starter cases could not be gated"))
	}
	p.next.addf("The starter cases do not test your code. Put your own tickets in %s, and set the `subject` in %s.", starterFile, configFile)
	return nil
}
