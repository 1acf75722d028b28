package setup

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/internal/text"
)

var namedAsTraining = regexp.MustCompile(`(?i)(^|[^a-z])train(ing)?([^a-z]|$)`)

// caseSet is the files of one folder that have the same columns and answers.
type caseSet struct {
	*table      // the first, with the labels of all
	files       []string
	model       *model // one that knows the labels
	predictions []string
}

// caseSets sorts the labelled files into those to gate on and those to train on.
func (s *survey) caseSets() (sets, training []*caseSet) {
	byKey := map[string]*caseSet{}
	for _, t := range s.tables {
		if t.isPredictions {
			continue
		}
		own := *t
		own.labels = map[string]int{}
		set, into := &caseSet{table: &own, model: s.modelFor(t), predictions: s.predictionsFor(t)}, &sets
		if t.answers == nil && (namedAsTraining.MatchString(t.path) || set.model != nil && set.model.trainedOn(t)) {
			into = &training
		}
		key := fmt.Sprintf("%q %p %q %q", []string{path.Dir(t.path), path.Ext(t.path), t.text, t.label}, into, t.answers, set.predictions)
		if set.model != nil {
			key += "model " + set.model.path
		}
		if byKey[key] == nil {
			byKey[key], *into = set, append(*into, set)
		}
		set = byKey[key]
		set.files = append(set.files, t.path)
		for label, n := range t.labels {
			set.labels[label] += n
		}
	}
	return sets, training
}

// modelFor finds the nearest trained model that knows the labels, else the default one if that does.
func (s *survey) modelFor(t *table) *model {
	models := slices.SortedStableFunc(slices.Values(s.models), func(a, b model) int { return distance(a.path, t.path) - distance(b.path, t.path) })
	for _, m := range append(models, model{Model: classify.Default()}) {
		if t.text != "" && t.share(m.Labels()) >= 0.8 {
			return &m
		}
	}
	return nil
}

func (m *model) trainedOn(t *table) bool {
	unseen := slices.DeleteFunc(slices.Clone(t.texts), m.TrainedOn)
	return 2*len(unseen) < len(t.texts)
}

// predictionsFor lists the nearby predictions with the same labels. The trial shows whether they are for these cases.
func (s *survey) predictionsFor(t *table) (files []string) {
	for _, p := range s.tables {
		if p.isPredictions && distance(p.path, t.path) <= 2 && p.share(slices.Collect(maps.Keys(t.labels))) > 0 {
			files = append(files, p.path)
		}
	}
	return files
}

// rulesFor finds the nearest rules that give points to any of the labels.
func (s *survey) rulesFor(t *table) (nearest string) {
	for _, r := range s.rules {
		if t.share(r.categories) > 0 && (nearest == "" || distance(r.path, t.path) < distance(nearest, t.path)) {
			nearest = r.path
		}
	}
	return nearest
}

// suite writes a suite of these cases, up to and including the subject.
func (s *survey) suite(set *caseSet, suffix, subject, about string) *suite {
	u := newSuite("cases", set.files, suffix, about)
	var columns []string
	if set.text != "" && !slices.Contains(usualText, set.text) {
		columns = append(columns, "text: "+set.text)
	}
	if !slices.Contains(usualLabel, set.label) {
		columns = append(columns, "label: "+set.label)
	}
	if columns != nil {
		u.addf("columns: {%s}", strings.Join(columns, ", "))
	}
	if rules := s.rulesFor(set.table); rules != "" {
		u.addf("rules: %s", scalar(rules))
	}
	u.addf("subject: %s", subject)
	return u
}

func (s *survey) builtinSuite(set *caseSet, model string) *suite {
	if model == "" {
		return s.suite(set, "", "builtin # or your own: {command: [python, classify.py]}", "answered by the built-in classifier")
	}
	return s.suite(set, "", "{builtin: {model: "+scalar(model)+"}}", "answered by "+model)
}

// proposeCases gives each set the subjects that answer it: its own answers if it has any, else a model.
func (p *plan) proposeCases(ctx context.Context) error {
	sets, training := p.caseSets()
	var unanswered []*caseSet
	for _, set := range sets {
		before := len(p.suites)
		for _, column := range set.answers {
			p.propose(ctx, p.suite(set, column, "{column: "+scalar(column)+"}", "answered by the column "+column))
		}
		for _, file := range set.predictions {
			p.propose(ctx, p.suite(set, stem(file), "{predictions: "+scalar(file)+"}", "answered by "+file))
		}
		switch {
		case len(p.suites) > before || set.answers != nil:
		case set.model != nil:
			p.propose(ctx, p.builtinSuite(set, set.model.path))
		case set.text != "" && len(set.labels) > 1:
			unanswered = append(unanswered, set)
		}
	}
	for _, set := range unanswered {
		if err := p.proposeTrained(ctx, set, training); err != nil {
			return err
		}
	}
	for _, set := range training {
		p.found.addf("%s: training cases, so they are not used as a test set", describe(set.files))
	}
	return nil
}

// draft leaves a suite in comments, for cases that nothing here answers.
func (p *plan) draft(set *caseSet) {
	p.drafts = append(p.drafts, p.suite(set, "", "{command: [python, classify.py]}", ""))
	p.leftOut.addf("%s: cases with %s that no model or predictions here answer; %s has a suite to fill in",
		describe(set.files), text.Count(len(set.labels), "label"), configFile)
}
