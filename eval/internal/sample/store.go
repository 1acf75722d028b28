package sample

import (
	"runtime"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/cases"
)

// Store holds a suite's samples, which may be millions. It grows without
// copying, packs the texts, and keeps one copy of what many samples have alike.
// The zero value is empty, and so is nil.
type Store struct {
	// Like, if set, is a store that probably has the same cases. Their texts are then kept only once.
	Like *Store
	next int // in Like
	same int // how many of the first samples have the id that Like has in that place

	chunks  [][]Sample
	size    int
	block   strings.Builder
	labels  map[string]string
	cases   map[[2]string][]*Case   // by label and slices
	outputs map[[2]string][]*Output // by label and answer
	scores  []Score                 // the last that were kept
	tasks   *Tasks
}

const (
	chunkSize = 2048
	blockSize = 128 << 10
	mostAlike = 16 // kept under one key, which bounds the search for an equal
)

// Len counts the samples.
func (s *Store) Len() int {
	if s == nil {
		return 0
	}
	return s.size
}

// At returns the sample at a position, from 0.
func (s *Store) At(i int) *Sample { return &s.chunks[i/chunkSize][i%chunkSize] }

// All yields the samples in order.
func (s *Store) All(yield func(*Sample) bool) {
	for i := range s.Len() {
		if !yield(s.At(i)) {
			return
		}
	}
}

// Any reports whether something holds for any sample.
func (s *Store) Any(holds func(*Sample) bool) bool { return s.Find(holds) != nil }

// Find returns the first sample that something holds for, or nil.
func (s *Store) Find(holds func(*Sample) bool) *Sample {
	for one := range s.All {
		if holds(one) {
			return one
		}
	}
	return nil
}

// Labels counts the different spellings among the labels and answers.
func (s *Store) Labels() int { return len(s.labels) }

// Keep adds the sample of an attempt, which may then be reused.
func (s *Store) Keep(a *Attempt) {
	if s.labels == nil {
		s.labels, s.cases, s.outputs = map[string]string{}, map[[2]string][]*Case{}, map[[2]string][]*Output{}
	}
	c := s.sharedCase(&a.Case)
	id, text := s.texts(a)
	s.Add(Sample{id, text, a.Line, c, s.sharedOutput(c.Label, a)})
}

func (s *Store) texts(a *Attempt) (id, text string) {
	var twin *Sample
	if s.next < s.Like.Len() && s.Like.At(s.next).ID == a.ID {
		if twin = s.Like.At(s.next); s.same == s.size && s.next == s.size {
			s.same++
		}
	} else if s.Like != nil && a.ID != "" {
		if task := s.Like.Tasks().Find(a.ID); task >= 0 {
			twin, s.next = s.Like.Tasks().At(task)[0], task
		}
	}
	// With two large stores alive, the collector would let all the rows that were read pile up.
	if n := s.Like.Len(); n >= 1<<19 && s.size%(n/4) == n/4-1 {
		runtime.GC()
	}
	if s.next++; twin != nil && twin.Text == a.Text {
		return twin.ID, twin.Text
	}
	return s.pack(a.ID), s.pack(a.Text)
}

// Add adds a sample as it is.
func (s *Store) Add(one Sample) {
	if s.size%chunkSize == 0 {
		s.chunks = append(s.chunks, make([]Sample, 0, min(chunkSize, max(16, s.size))))
	}
	last := &s.chunks[len(s.chunks)-1]
	*last, s.size, s.tasks = append(*last, one), s.size+1, nil
}

// pack copies a text into a block, which lets go of the row that it was cut from.
func (s *Store) pack(t string) string {
	if s.block.Cap()-s.block.Len() < len(t) {
		s.block = strings.Builder{}
		s.block.Grow(max(min(blockSize, 64*s.size), len(t)))
	}
	s.block.WriteString(t)
	return s.block.String()[s.block.Len()-len(t):]
}

func (s *Store) label(spelling string) string {
	known, ok := s.labels[spelling]
	if !ok {
		if names, isSet := cases.LabelSet(spelling); isSet { // a few labels make many sets
			for _, name := range names {
				s.label(name)
			}
			return strings.Clone(spelling)
		}
		known = strings.Clone(spelling)
		s.labels[known] = known
	}
	return known
}

func (s *Store) sharedCase(c *Case) *Case {
	alike := s.cases[[2]string{c.Label, string(c.Slices)}]
	if i := slices.IndexFunc(alike, c.Equal); i >= 0 {
		return alike[i]
	}
	kept := new(*c)
	kept.Label, kept.Requester = s.label(c.Label), strings.Clone(c.Requester)
	if c.Hash == "" && c.Expected == "" { // else no other case is like it
		s.cases[[2]string{kept.Label, string(kept.Slices)}] = remember(alike, kept)
	}
	return kept
}

func (s *Store) sharedOutput(label string, a *Attempt) *Output {
	var alike []*Output
	o, isText := &a.Output, label == "" && a.Answer != ""
	plain := o.Confidence == nil && o.LatencyMS == nil && o.CostUSD == nil && o.Grading == nil && !isText
	if plain {
		alike = s.outputs[[2]string{label, o.Got}]
		if i := slices.IndexFunc(alike, o.equal); i >= 0 {
			return alike[i]
		}
	}
	kept := new(*o)
	if !slices.Equal(s.scores, o.Scores) {
		s.scores = slices.Clip(slices.Clone(o.Scores))
	}
	if kept.Urgency, kept.Scores = strings.Clone(o.Urgency), s.scores; !isText {
		kept.Got = s.label(o.Got)
	}
	if plain {
		s.outputs[[2]string{label, kept.Got}] = remember(alike, kept)
	}
	return kept
}

func (o *Output) equal(other *Output) bool {
	return o.Urgency == other.Urgency && o.Error == other.Error && o.Why == other.Why && o.Trained == other.Trained &&
		o.Decision == other.Decision && o.BaseDecision == other.BaseDecision && slices.Equal(o.Scores, other.Scores) &&
		(o.Run == other.Run || o.Run != nil && other.Run != nil && *o.Run == *other.Run)
}

// remember drops the oldest entry of a full list.
func remember[T any](list []*T, one *T) []*T {
	if len(list) == mostAlike {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, one)
}
