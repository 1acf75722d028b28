// Package live builds the decider for live triage, from flags or from a suite, so that what runs live is what the gate grades.
package live

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/config/load"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/triage/decide"
)

// Decider loads the classifier and rules of the named suite in a config file or, without a name, those that the options choose.
func Decider(path, name string, o decide.Options) (*decide.Decider, error) {
	switch {
	case o.Concurrency < 0 || o.Concurrency > llm.MaxConcurrency:
		return nil, fmt.Errorf("`--concurrency` must be from 1 to %d", llm.MaxConcurrency)
	case name == "":
		return decide.New(o)
	case o.Rules+o.Model+o.Provider+o.BaseURL+o.Prompt != "":
		return nil, fmt.Errorf("`--suite` takes the classifier and rules from %s; leave out `--rules`, `--model`, `--provider`, `--base-url` and `--prompt`", path)
	}
	d, err := ofSuite(path, name, o)
	if err != nil {
		return nil, err
	}
	return d, o.Check(d)
}

func ofSuite(path, name string, o decide.Options) (*decide.Decider, error) {
	suite, err := liveSuite(path, name)
	if err != nil {
		return nil, err
	}
	d := &decide.Decider{}
	var hostedErr, modelErr, rulesErr error
	if spec := suite.Subject.Hosted(); spec != nil {
		spec.Concurrency = cmp.Or(o.Concurrency, spec.Concurrency)
		d.Hosted, hostedErr = hostedOf(suite)
		d.Model, modelErr = decide.LoadModel(o.Fallback)
	} else {
		if d.Model, modelErr = load.Model(suite); modelErr == nil {
			server := suite.Subject.Builtin.Server()
			server.Concurrency = cmp.Or(o.Concurrency, server.Concurrency)
			modelErr = d.UseEmbeddings(server)
		}
	}
	d.Rules, rulesErr = load.Rules(suite)
	return d, errors.Join(hostedErr, modelErr, rulesErr)
}

// liveSuite finds a suite whose subject can answer a ticket that it has not seen.
func liveSuite(path, name string) (*config.Suite, error) {
	loaded, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	suite, err := loaded.Suite(name)
	switch {
	case err != nil:
		return nil, err
	case len(suite.Cases) == 0:
		return nil, suite.Place.Errorf("the suite %q grades an agent; name one that grades cases", name)
	case suite.Subject.Builtin == nil && suite.Subject.Hosted() == nil:
		return nil, suite.Place.Errorf("the subject of the suite %q is %s, which cannot run live; name a suite whose subject is `builtin`, `openai` or `anthropic`", name, suite.Subject.Kind())
	}
	return suite, nil
}

// hostedOf reads the cases only if their labels are the vocabulary, so that a deployment can leave them out.
func hostedOf(suite *config.Suite) (*hosted.Classifier, error) {
	if classifier, err := load.Hosted(suite, nil); !errors.Is(err, hosted.ErrNoLabels) {
		return classifier, err
	}
	files, err := suite.Cases.Files(suite.Dir)
	if err != nil {
		return nil, err
	}
	labels := map[string]bool{}
	for _, path := range files {
		for one, err := range cases.Read(path, cases.Options{Columns: suite.Columns, NeedText: true}) {
			if err != nil {
				return nil, err
			}
			if labels[one.Label] = true; len(labels) > cases.MaxLabels {
				return nil, one.Place.Errorf("there are more than %d different labels; check that `columns.label` names the right column", cases.MaxLabels)
			}
		}
	}
	return load.Hosted(suite, slices.Sorted(maps.Keys(labels)))
}

// Rules loads the rules of the named suite, or else those in a file, or else the default ones. It needs no classifier and no key.
func Rules(path, name, file string) (*policy.Rules, error) {
	switch {
	case name == "" && file == "":
		return policy.Default(), nil
	case name == "":
		return policy.Load(file)
	case file != "":
		return nil, fmt.Errorf("`--suite` takes the rules from %s; leave out `--rules`", path)
	}
	suite, err := liveSuite(path, name)
	if err != nil {
		return nil, err
	}
	return load.Rules(suite)
}

// Labels returns the labels of a suite's classifier, or of the default one.
func Labels(path, name string) ([]string, error) {
	if name == "" {
		return classify.Default().Labels(), nil
	}
	d, err := ofSuite(path, name, decide.Options{})
	if err != nil {
		return nil, err
	}
	return d.Labels(), nil
}
