// Package train learns the classifier's weights from labelled cases. The same cases,
// in any order and on any machine, give the same model.
package train

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/progress"
)

const maxUrgencies = 20

type example struct {
	*cases.Case
	fingerprint         uint64 // shared by copies that differ in a greeting or closing
	wholeFingerprint    uint64
	untaggedFingerprint uint64
	terms               []occurrence
	labels              []int // sorted; more than one only for a multi-label model
	label, urgency      int   // the first label; urgency is -1 if the case has none
	fold                int
	vector, centred     vector.Vector // only with embeddings
}

type trainer struct {
	Options
	labels, urgencies []string
	none              *int // the index of the label weights.None, if any case has it
	lexicon           *weights.Lexicon
	vocabulary        vocabulary
	bar               *progress.Bar // counts the columns solved

	otherTopics, otherLanguages []example // the probes
}

// Options are the optional parts of training.
type Options struct {
	MultiLabel bool               // learn every label of a case, and a threshold for each
	Embeddings *embeddings.Source // also learn from the texts' vectors
	Progress   io.Writer          // where a long run shows how far it is
}

// Run trains a model on cases that all have a label, and evaluates it by
// cross-validation.
func Run(ctx context.Context, all []cases.Case, o Options) (*weights.Weights, *Report, error) {
	t := &trainer{Options: o, otherTopics: probes(otherTopics), otherLanguages: probes(otherLanguages)}
	examples, err := t.prepare(all)
	if err != nil {
		return nil, nil, err
	}
	if t.lexicon, err = lexicon(); err != nil {
		return nil, nil, err
	}
	fits := folds + (len(styles())-1)*tuningFolds(len(examples)) + 1
	var vectors *weights.Embeddings
	if o.Embeddings != nil {
		if vectors, err = t.embed(ctx, examples); err != nil {
			return nil, nil, err
		}
		fits += folds + 1
	}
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
		w.Trained = append(w.Trained, e.fingerprint, e.wholeFingerprint, cmp.Or(e.untaggedFingerprint, e.fingerprint))
	}
	slices.Sort(w.Trained)
	w.Trained = slices.Compact(w.Trained)
	report := t.report(best, predictions, w)
	if vectors != nil {
		if w.Embeddings, predictions, err = t.mixVectors(ctx, vectors, examples, best, &w.Calibration, predictions); err != nil {
			return nil, nil, err
		}
		wordsAlone := report.Accuracy
		report = t.report(best, predictions, w)
		report.Embeddings = &EmbeddingsReport{w.Embeddings.Model, w.Embeddings.Share, wordsAlone}
	}
	return w, report, nil
}

// prepare numbers the labels, and sorts the cases so that their input order makes no difference.
func (t *trainer) prepare(all []cases.Case) ([]example, error) {
	if len(all) == 0 {
		return nil, errors.New("there are no cases to train on; add labelled cases to the files")
	}
	labels, labelErr := nameSet(all, "labels", cases.MaxLabels, (*cases.Case).Labels)
	urgencies, urgencyErr := nameSet(all, "urgencies", maxUrgencies, func(c *cases.Case) []string { return []string{c.Urgency} })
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
		e := example{Case: c, urgency: urgencies.index(c.Urgency)}
		e.wholeFingerprint, e.fingerprint = weights.Fingerprints(c.Text)
		e.untaggedFingerprint = weights.UntaggedFingerprint(c.Text)
		for _, name := range c.Labels() {
			e.labels = append(e.labels, labels.index(name))
		}
		slices.Sort(e.labels)
		e.label = e.labels[0]
		examples[i] = e
	}
	slices.SortStableFunc(examples, func(a, b example) int {
		return cmp.Or(slices.Compare(a.labels, b.labels), cmp.Compare(a.fingerprint, b.fingerprint),
			cmp.Compare(a.Text, b.Text), cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.ID, b.ID))
	})
	assignFolds(examples)
	return examples, nil
}

func (t *trainer) isNone(label int) bool { return t.none != nil && label == *t.none }
