// Package train learns the classifier's weights from labelled cases. The same cases,
// in any order and on any machine, give the same model.
package train

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
)

const maxUrgencies = 20

type example struct {
	*cases.Case
	fingerprint    uint64
	terms          []occurrence
	label, urgency int // urgency is -1 if the case has none
}

type trainer struct {
	labels, urgencies []string
	none              *int // the index of the label weights.None, if any case has it
	lexicon           *weights.Lexicon
	vocabulary        vocabulary
	bar               *progress.Bar // counts the columns solved
}

// Options are the optional parts of training.
type Options struct {
	Progress io.Writer // where a long run shows how far it is
}

// Run trains a model on cases that all have a label, and evaluates it by
// cross-validation.
func Run(ctx context.Context, all []cases.Case, o Options) (*weights.Weights, *Report, error) {
	t := &trainer{}
	examples, err := t.prepare(all)
	if err != nil {
		return nil, nil, err
	}
	if t.lexicon, err = lexicon(); err != nil {
		return nil, nil, err
	}
	fits := folds + (len(styles())-1)*tuningFolds(len(examples)) + 1
	t.bar = progress.StartLogged(o.Progress, "training", fits*(len(t.labels)+len(t.urgencies)))
	defer t.bar.Stop()
	t.vocabulary = newVocabulary(examples, t.lexicon)
	best, predictions, err := t.crossValidate(ctx, examples)
	if err != nil {
		return nil, nil, err
	}
	w, err := t.fit(ctx, examples, best)
	if err != nil {
		return nil, nil, err
	}
	w.Calibration = t.calibrate(predictions)
	for _, e := range examples {
		w.Trained = append(w.Trained, e.fingerprint)
	}
	slices.Sort(w.Trained)
	w.Trained = slices.Compact(w.Trained)
	return w, t.report(best, predictions, w), nil
}

// prepare numbers the labels, and sorts the cases so that their input order makes no difference.
func (t *trainer) prepare(all []cases.Case) ([]example, error) {
	if len(all) == 0 {
		return nil, errors.New("there are no cases to train on; add labelled cases to the files")
	}
	labels, labelErr := nameSet(all, "labels", cases.MaxLabels, func(c *cases.Case) string { return c.Label })
	urgencies, urgencyErr := nameSet(all, "urgencies", maxUrgencies, func(c *cases.Case) string { return c.Urgency })
	if err := errors.Join(labelErr, urgencyErr); err != nil {
		return nil, err
	}
	if len(labels.spellings) < 2 {
		return nil, all[0].Place.Errorf("every case has the label %q; training needs at least two labels", all[0].Label)
	}
	t.labels, t.urgencies = labels.spellings, urgencies.spellings
	if none := labels.index(weights.None); none >= 0 {
		t.none = &none
	}
	examples := make([]example, len(all))
	for i := range all {
		c := &all[i]
		examples[i] = example{Case: c, fingerprint: weights.Fingerprint(c.Text), label: labels.index(c.Label), urgency: urgencies.index(c.Urgency)}
	}
	slices.SortStableFunc(examples, func(a, b example) int {
		return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.fingerprint, b.fingerprint),
			cmp.Compare(a.Text, b.Text), cmp.Compare(a.urgency, b.urgency))
	})
	return examples, nil
}

func (t *trainer) isNone(label int) bool { return t.none != nil && label == *t.none }

// names is a set of labels that match in any letter case, each with its commonest spelling.
type names struct{ folded, spellings []string }

func nameSet(all []cases.Case, noun string, limit int, of func(*cases.Case) string) (names, error) {
	counts, best := map[string]int{}, map[string]string{}
	for i := range all {
		name := of(&all[i])
		if name == "" {
			continue
		}
		counts[name]++
		key := text.Fold(name)
		if rival := best[key]; cmp.Or(cmp.Compare(counts[name], counts[rival]), cmp.Compare(name, rival)) > 0 {
			best[key] = name
		}
		if len(best) > limit {
			return names{}, all[i].Place.Errorf("there are over %s different %s; is this the right column?", text.Grouped(limit), noun)
		}
	}
	n := names{folded: slices.Sorted(maps.Keys(best))}
	for _, key := range n.folded {
		n.spellings = append(n.spellings, best[key])
	}
	return n, nil
}

func (n names) index(name string) int {
	if i, found := slices.BinarySearch(n.folded, text.Fold(name)); found {
		return i
	}
	return -1
}
