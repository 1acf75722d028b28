package grade

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

func newSimilar(g *config.Grader) scorer {
	_, spec := g.Model.Spec()
	if spec == nil {
		return comparison(overlap)
	}
	return cosine{g, sync.OnceValues(func() (*embeddings.Source, error) {
		return embeddings.Open(embeddings.Options{Spec: *spec, CacheDir: g.Model.CacheDir})
	})}
}

// overlap is the F1 of the words of the answer and of the nearest expected text, repeats counted.
func overlap(it *item) error {
	got, best := words(it.answer.text()), -1.0
	var lacking []string
	for _, reference := range it.want.texts() {
		left := map[string]int{}
		for _, word := range got {
			left[word]++
		}
		want := words(reference)
		missing := slices.DeleteFunc(slices.Clone(want), func(word string) bool { left[word]--; return left[word] >= 0 })
		f1 := passIf(reference == it.answer.text())
		if len(want) > 0 {
			f1 = float64(2*(len(want)-len(missing))) / float64(len(want)+len(got))
		}
		if f1 > best {
			best, lacking = f1, missing
		}
	}
	if len(lacking) == 0 {
		it.give(best, "the answer has words that are not expected: %s", it.answer.shown())
	} else {
		it.give(best, "the answer lacks the words %s", quoted(lacking))
	}
	return nil
}

// words splits a text. In scripts that are written without spaces, each character counts as a word.
func words(s string) (all []string) {
	for word := range strings.FieldsFuncSeq(text.Fold(s), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }) {
		start := 0
		for i, r := range word {
			if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				all, start = append(all, word[start:i], string(r)), i+len(string(r))
			}
		}
		all = append(all, word[start:])
	}
	return slices.DeleteFunc(all, func(word string) bool { return word == "" })
}

// cosine compares the vectors that an embeddings model gives.
type cosine struct {
	*config.Grader
	source func() (*embeddings.Source, error)
}

func (c cosine) terms() []check.Term {
	return []check.Term{term(c.Grader, "model", c.Model.OpenAI.Model, c.Model.OpenAI.Model)}
}

func (c cosine) score(ctx context.Context, items []*item) error {
	source, err := c.source()
	if err != nil {
		return err
	}
	var texts []string
	items = slices.DeleteFunc(items, func(it *item) bool {
		if it.answer.text() == "" {
			it.give(0, "the answer is empty")
			return true
		}
		texts = append(append(texts, it.answer.text()), it.want.texts()...)
		return false
	})
	vectors, err := source.Embed(ctx, texts)
	if err != nil {
		return err
	}
	for _, it := range items {
		end, best := 1+len(it.want.texts()), 0.0
		for _, reference := range vectors[1:end] {
			best = max(best, vector.Cosine(vectors[0], reference))
		}
		it.give(min(1, best), "expected something like %s, got %s", quoted(it.want.texts()), it.answer.shown())
		vectors = vectors[end:]
	}
	return nil
}
