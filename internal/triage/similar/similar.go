// Package similar scores whether two short reports are about the same incident.
package similar

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/classifier/vector"
)

// The default scores from which two reports are one incident. A wrong grouping costs a page,
// so they err towards keeping reports apart. docs/measurements.md says how they were chosen.
const (
	thresholdOfWords   = 0.6
	thresholdOfVectors = 0.55
)

const (
	maxText  = 2000 // bytes; what follows is mostly logs and signatures
	maxTerms = 40
)

const (
	bodyWeight    = 0.35 // against 1 in the headline
	bodyWords     = 5    // a body weighs at most as much as this many words, so that a form's fixed text cannot make two reports alike
	genericWeight = 0.15 // against 1 for any other word
)

// Signature is what is compared of a report. It is stored as JSON.
type Signature struct {
	Terms  []term        `json:"terms"` // sorted
	Vector vector.Vector `json:"vector,omitempty"`
	Floor  float64       `json:"floor,omitempty"` // the cosine that Vector's model gives to unrelated texts
}

type term struct {
	Word   string  `json:"w"`
	Weight float64 `json:"x"`
	Topic  bool    `json:"t,omitempty"` // in the headline, and not generic
	Names  bool    `json:"n,omitempty"` // a component or a number in the headline: it names what the report is about
}

var (
	// noise is dates, times and amounts, and clauses that say what is not broken.
	noise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\d{4}-\d\d-\d\d(T\S+)?|\b\d\d?:\d\d[\d:.]*( ?[ap]m\b)?|\b[\d.,]+\+? ?(%|([ap]m|m?s|sec\w*|min\w*|h|hours?|days?|users|customers|people)\b)` +
			`|[^.,;!?\n]*\b((is|are|works?|working|loads?|looks?|seems?) (still )?(fine|ok|okay|normal(ly)?)|unaffected|not affected|still works?)\b`)
	})
	headlineEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n|[.!?] `) })
)

// Of returns the signature of a report. Its first line or sentence counts most.
func Of(text string) Signature {
	text = strings.TrimSpace(noise().ReplaceAllString(text[:min(len(text), maxText)], " "))
	terms := map[string]term{}
	var body []term
	inHeadline, bodyNorm := true, 0.0
	for _, part := range headlineEnd().Split(text, -1) {
		specific := false
		for all := stems(part); len(all) > 0 && len(terms) < maxTerms; {
			e, n := lookUp(all)
			all = all[n:]
			t := term{Word: e.name, Weight: [...]float64{roleTopic: 1, roleGeneric: genericWeight, roleComponent: 1}[e.role]}
			if inHeadline {
				t.Topic = e.role == roleTopic || e.role == roleComponent
				t.Names = e.role == roleComponent || e.role == roleTopic && strings.ContainsAny(e.name, "0123456789")
			} else {
				t.Weight *= bodyWeight
			}
			if _, seen := terms[t.Word]; !seen && t.Weight > 0 {
				terms[t.Word] = t
				if !inHeadline {
					body, bodyNorm = append(body, t), bodyNorm+t.Weight*t.Weight
				}
			}
			specific = specific || e.role == roleTopic || e.role == roleComponent
		}
		inHeadline = inHeadline && !specific // "URGENT: outage" names nothing, so the next sentence is the headline
	}
	for _, t := range body {
		t.Weight *= min(1, bodyWeight*math.Sqrt(bodyWords/bodyNorm))
		terms[t.Word] = t
	}
	return Signature{Terms: slices.SortedFunc(maps.Values(terms), func(a, b term) int { return strings.Compare(a.Word, b.Word) })}
}

// lookUp returns the entry for the first one or two stems, and how many it took.
func lookUp(stems []string) (entry, int) {
	if len(stems) > 1 {
		if e, known := vocabulary()[stems[0]+" "+stems[1]]; known {
			return e, 2
		}
	}
	if e, known := vocabulary()[stems[0]]; known {
		return e, 1
	}
	return entry{roleTopic, stems[0]}, 1
}

// Score returns how alike two reports are, from 0 to 1, and the default threshold for that score.
// If both have a vector, the score is the mean of the words' cosine and the vectors'.
func Score(a, b Signature) (score, threshold float64) {
	score = cosine(a.Terms, b.Terms)
	if score == 0 || len(a.Vector) == 0 || len(a.Vector) != len(b.Vector) {
		return score, thresholdOfWords
	}
	return (score + max(0, vector.Cosine(a.Vector, b.Vector)-a.Floor)/(1-a.Floor)) / 2, thresholdOfVectors
}

// cosine is 0 if no topic of either headline is in the other report, or if each headline
// names something that the other report never mentions, as in "web-1 is down" and "web-2 is down".
func cosine(a, b []term) float64 {
	var dot, normA, normB float64
	var onlyA, onlyB, ownTopic, sharedTopic bool
	for len(a)+len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Word < b[0].Word:
			normA, onlyA, ownTopic, a = normA+a[0].Weight*a[0].Weight, onlyA || a[0].Names, ownTopic || a[0].Topic, a[1:]
		case len(a) == 0 || b[0].Word < a[0].Word:
			normB, onlyB, ownTopic, b = normB+b[0].Weight*b[0].Weight, onlyB || b[0].Names, ownTopic || b[0].Topic, b[1:]
		default:
			dot, normA, normB = dot+a[0].Weight*b[0].Weight, normA+a[0].Weight*a[0].Weight, normB+b[0].Weight*b[0].Weight
			sharedTopic, a, b = sharedTopic || a[0].Topic || b[0].Topic, a[1:], b[1:]
		}
	}
	if dot == 0 || onlyA && onlyB || ownTopic && !sharedTopic {
		return 0
	}
	return dot / math.Sqrt(normA*normB)
}
