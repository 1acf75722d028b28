package weights

// Role is what a family does in a sentence. Models store these numbers.
type Role uint8

// An Alarm names trouble, such as "down". The other roles are cues, which
// say whether the trouble is real and present.
const (
	Alarm     Role = 1 << iota
	Negation       // "not down": covers the next few words of its clause
	Tense          // "was down", "will be down": likewise
	Condition      // "if the site is down": covers the rest of its sentence
	Setting        // "resolved", "last month", "a drill": covers its whole sentence
	Ongoing        // "still down": overrules every cue of its sentence but a Negation
	Boundary       // "but": ends what a Negation, Tense or Condition covers
)

// cueReach is the number of words that a Negation or Tense covers.
const cueReach = 4

// sentence gathers the alarms and cues of the sentence being read. Cues are families, and 0 is none.
type sentence struct {
	first              int // the index of its first word
	alarms             []alarm
	near, nearAt       int // the last Negation or Tense, and the index of its last word
	negates, ongoing   bool
	condition, setting int
}

type alarm struct {
	family, cue int
	negated     bool
	first, last int
}

// note records a family that has a role, and that spans the words from first to last.
func (s *sentence) note(role Role, family, first, last int) {
	covered := s.near != 0 && first > s.nearAt && first <= s.nearAt+cueReach
	if role&Alarm != 0 {
		a := alarm{family: family, cue: s.condition, first: first, last: last}
		if covered {
			a.cue, a.negated = s.near, s.negates
		}
		s.alarms = append(s.alarms, a)
	}
	switch {
	case role&Negation != 0, role&Tense != 0 && (!covered || !s.negates):
		s.near, s.nearAt, s.negates = family, last, role&Negation != 0
	case role&Condition != 0:
		s.condition = family
	case role&Ongoing != 0, role&Setting != 0 && covered && s.negates: // "not resolved"
		s.ongoing = true
	case role&Setting != 0 && s.setting == 0:
		s.setting = family
	case role&Boundary != 0:
		s.near = 0
		if role&Alarm == 0 {
			s.condition = 0
		}
	}
}

// Span is the part text[Start:End] of a text.
type Span struct{ Start, End int }

// endSentence adds a term for each alarm with the cue that covers it, and starts a new sentence.
func (f *Features) endSentence() {
	s, present := &f.sentence, false
	for _, a := range s.alarms {
		switch {
		case a.negated:
		case s.ongoing:
			a.cue = 0
		case s.setting != 0:
			a.cue = s.setting
		}
		present = present || a.cue == 0
		f.add(Scope, uint64(a.cue), a.first, a.last)
		f.add(Scope, uint64(a.family<<8|a.cue), a.first, a.last)
	}
	if present && f.part.own() && s.first >= opening {
		f.LateAlarms = append(f.LateAlarms, Span{f.Words[s.first].Start, f.Words[len(f.Words)-1].End})
	}
	*s = sentence{first: len(f.Words), alarms: s.alarms[:0]}
}
