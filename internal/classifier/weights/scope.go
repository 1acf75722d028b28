package weights

// Role is what a family does in a text. Models store these numbers.
type Role uint16

// An Alarm names trouble, such as "down". The other roles are cues, which
// say whether the trouble is real and present.
const (
	Alarm     Role = 1 << iota
	Negation       // "not down": covers the next few words of its clause
	Tense          // "was down": likewise
	Condition      // "if it is down", "will be down": covers the rest of its sentence
	Setting        // "last month", "a drill": covers its sentence, or from the title the whole text
	Ending         // "resolved": a Setting that also covers the sentences before it
	Ongoing        // "still down": overrules every cue of its sentence but a Negation
	Boundary       // "but": ends what a Negation, Tense or Condition covers
	Idiom          // "come down": the words in it are no Alarm; "get it fixed": nor an Ending
	System         // "server": something whose trouble is a ticket
	Everyday       // "lunch": something whose trouble is not
	Pitch          // "book a demo": the whole text is an advert
	Premise        // "why is it down?": a question with it takes the trouble as real
	Stake          // "500 seats", "subpoena": the text would be costly to lose
)

// Cues that are not families, which are numbered below these.
const (
	asked = 256 + iota // "is your site down?"
	everyday
	advert
)

// cueReach is the number of words that a Negation or Tense covers.
const cueReach = 4

// sentence gathers the alarms and cues of the sentence being read. Cues are families, and 0 is none.
type sentence struct {
	first              int // the index of its first word
	alarms             []alarm
	near, nearAt       int // the last Negation or Tense, and the index of its last word
	negates, ongoing   bool
	alarmUntil         int // the index after the last alarm, or 0 once a Boundary has followed it
	looseUntil         int // the index after a loose Ongoing, or 0
	condition, setting int
	settingAt          int  // the index of its first word
	ends               bool // the setting is an Ending
	roles              Role // all that it has
}

type alarm struct {
	family, cue int
	negated     bool
	firm        bool // the cue leaves little doubt, as "resolved" does and "was" does not
	first, last int
}

// note records a family that has a role, and that spans the words from first to last.
func (s *sentence) note(role Role, family, first, last int) {
	s.roles |= role
	covered := s.near != 0 && first > s.nearAt && first <= s.nearAt+cueReach && role&Boundary == 0
	if role&Alarm != 0 {
		a := alarm{family: family, cue: s.condition, firm: s.condition != 0, first: first, last: last}
		if covered {
			a.cue, a.negated, a.firm = s.near, s.negates, a.firm || s.negates
			if n := len(s.alarms) - 1; n >= 0 && s.alarms[n].family == s.near { // "nothing" is no alarm in "nothing leaked"
				s.alarms[n].cue, s.alarms[n].negated = s.near, true
			}
		}
		s.alarms, s.alarmUntil, s.looseUntil = append(s.alarms, a), last+1, 0
	}
	isSetting := role&(Setting|Ending) != 0
	switch {
	case role&Idiom != 0:
		for i := len(s.alarms) - 1; i >= 0 && s.alarms[i].first >= first; i-- {
			s.alarms[i].cue, s.alarms[i].negated = family, true
			s.alarms[i].firm = true
		}
		if s.settingAt >= first {
			s.setting, s.ends = 0, false
		}
		s.ongoing = s.ongoing && s.looseUntil <= first // "still monitoring"
	case role&Negation != 0, role&Tense != 0 && (!covered || !s.negates):
		s.near, s.nearAt, s.negates = family, last, role&Negation != 0
	case role&Condition != 0:
		s.condition = family
	case role&Ongoing != 0:
		s.noteOngoing(first, last)
	case isSetting && covered && s.negates: // "not resolved"
		s.ongoing, s.looseUntil = true, 0
	case isSetting:
		if role&Ending != 0 && s.looseUntil != 0 && first < s.looseUntil+cueReach { // "has since recovered"
			s.ongoing = false
		}
		if s.setting == 0 {
			s.setting, s.settingAt, s.ends = family, first, role&Ending != 0 && s.condition == 0
		}
	case role&Boundary != 0:
		s.near = 0
		if role&Alarm == 0 {
			s.condition, s.alarmUntil = 0, 0
		}
	}
}

// noteOngoing leaves the cue loose unless it speaks of an alarm, as in "down since". An Ending or Idiom can undo a loose one.
func (s *sentence) noteOngoing(first, last int) {
	switch tied := s.alarmUntil >= max(first, 1); {
	case tied && s.alarms[len(s.alarms)-1].negated: // "no errors since"
	case tied || s.ongoing:
		s.ongoing, s.looseUntil = true, 0
	default:
		s.ongoing, s.looseUntil = true, last+1
	}
}

// trouble sums up the alarms of the sender's own sentences.
type trouble struct {
	real, discounted alarm // the first that no cue covers, and one that a cue does
	titleSetting     int
	roles            Role
}

// Span is the part text[Start:End] of a text.
type Span struct{ Start, End int }

// endSentence adds a term for each alarm with the cue that covers it, and starts a new sentence.
func (f *Features) endSentence(question bool) {
	s, t, own, present := &f.sentence, &f.trouble, f.part.own(), false
	switch {
	case !own:
	case s.ongoing:
		t.titleSetting = 0
	case f.part == title && s.setting != 0:
		t.titleSetting = s.setting
	case s.ends && t.real.family != 0:
		t.discounted, t.real, f.LateAlarms = t.real, alarm{}, f.LateAlarms[:0]
		t.discounted.cue, t.discounted.firm = s.setting, true
	}
	for _, a := range s.alarms {
		switch {
		case a.negated:
		case s.ongoing:
			a.cue, a.firm = 0, false
		case s.setting != 0:
			a.cue, a.firm = s.setting, true
		case t.titleSetting != 0:
			a.cue, a.firm = t.titleSetting, true
		case question && s.roles&Premise == 0:
			a.cue, a.firm = asked, true
		}
		switch present = present || a.cue == 0; {
		case a.cue != 0 && (own && a.firm || t.discounted.family == 0):
			t.discounted = a
		case a.cue == 0 && own && t.real.family == 0:
			t.real = a
		}
		f.add(Scope, uint64(a.cue), a.first, a.last)
		f.add(Scope, uint64(a.family<<16|a.cue), a.first, a.last)
	}
	if own && s.first < len(f.Words) {
		t.roles |= s.roles
		span := Span{f.Words[s.first].Start, f.Words[len(f.Words)-1].End}
		if f.Sentences = append(f.Sentences, span); present && s.first >= opening {
			f.LateAlarms = append(f.LateAlarms, span)
		}
	}
	*s = sentence{first: len(f.Words), alarms: s.alarms[:0]}
}

// addGist adds what the alarms amount to. A sum of word weights cannot tell that
// one "resolved" undoes five words for trouble, so this is one term for the whole text.
func (f *Features) addGist() {
	t := &f.trouble
	f.strength, f.AtStake = FullStrength, t.roles&Stake != 0
	a := t.real
	if a.family == 0 {
		a = t.discounted
	}
	if f.Discounted = a.firm; a.cue != 0 {
		f.add(Gist, uint64(a.cue), a.first, a.last)
	}
	switch {
	case a.family == 0:
	case t.roles&Pitch != 0:
		f.Discounted = true
		f.add(Gist, advert, a.first, a.last)
	case t.roles&(System|Everyday) == Everyday:
		f.Discounted = true
		f.add(Gist, everyday, a.first, a.last)
	}
}
