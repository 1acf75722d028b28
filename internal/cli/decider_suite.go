package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/triage"
)

func (f *deciderFlags) ofSuite() (*triage.Decider, error) {
	if f.Rules+f.Model+f.Provider+f.BaseURL+f.Prompt != "" {
		return nil, fmt.Errorf("--suite takes the classifier and rules from %s; leave out --rules, --model, --provider, --base-url and --prompt", f.Config)
	}
	suite, err := liveSuite(f.Config, f.Suite)
	if err != nil {
		return nil, err
	}
	d := &triage.Decider{}
	var hostedErr, modelErr, rulesErr error
	if spec := suite.Subject.Hosted(); spec != nil {
		spec.Concurrency = cmp.Or(f.Concurrency, spec.Concurrency)
		d.Hosted, hostedErr = hostedOf(suite)
		d.Model, modelErr = trained(f.Fallback)
	} else {
		d.Model, modelErr = suite.Model()
	}
	d.Rules, rulesErr = suite.Policy()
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
	case suite.OfTranscripts():
		return nil, suite.Place.Errorf("the suite %q grades transcripts; name one that grades cases", name)
	case suite.Subject.Builtin == nil && suite.Subject.Hosted() == nil:
		return nil, suite.Place.Errorf("the subject of the suite %q is %s, and only builtin, openai and anthropic run live", name, suite.Subject.Kind())
	}
	return suite, nil
}

// hostedOf reads the cases only if their labels are the vocabulary, so that a deployment can leave them out.
func hostedOf(suite *config.Suite) (*hosted.Classifier, error) {
	if classifier, err := suite.Classifier(nil); !errors.Is(err, hosted.ErrNoLabels) {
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
				return nil, one.Place.Errorf("the labels pass the limit of %d different ones; is this the right column?", cases.MaxLabels)
			}
		}
	}
	return suite.Classifier(slices.Sorted(maps.Keys(labels)))
}

// knownLabels returns the labels of a suite's classifier, or of the default one.
func knownLabels(path, name string) ([]string, error) {
	if name == "" {
		return classify.Default().Labels(), nil
	}
	suite, err := liveSuite(path, name)
	if err != nil {
		return nil, err
	}
	if suite.Subject.Hosted() != nil {
		classifier, err := hostedOf(suite)
		if err != nil {
			return nil, err
		}
		return classifier.Labels(), nil
	}
	model, err := suite.Model()
	if err != nil {
		return nil, err
	}
	return model.Labels(), nil
}
