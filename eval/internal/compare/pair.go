package compare

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// none marks a task without a partner.
const none = -1

// pairing joins each task of head to the same task of the baseline.
type pairing struct {
	base, head *sample.Tasks
	partner    []int32 // by head's task
	taken      []bool  // by the baseline's task
	left       int     // head's tasks without a partner

	joined map[int]sample.Trials // head's tasks that the baseline had as one, under the first
	folded map[int]bool          // the others of them
}

// by is the set of things that a round of pairing wants equal.
type by int

const (
	byID by = 1 << iota
	byText
	byLabel
	byAll // the rest of the case, and its answer
)

type key struct {
	id, text, hash, label, requester, got string
	expected                              sample.Expected
	maxPriority                           uint8
	critical                              bool
}

// key is false for a sample that lacks what the round goes by.
func (b by) key(s *sample.Sample) (k key, has bool) {
	if b&byID != 0 {
		k.id = s.ID
	}
	if b&byText != 0 {
		k.text, k.hash = s.Text, s.Hash
		if s.Run != nil { // a released baseline has a run's prompt only as its id
			k.text = cmp.Or(s.Text, s.ID)
		}
	}
	if b&(byLabel|byAll) != 0 {
		k.label, k.expected = text.Fold(s.Label), s.Expected
	}
	if b&byAll != 0 {
		k.requester, k.got, k.maxPriority, k.critical = s.Requester, s.Got, s.MaxPriority, s.Critical
	}
	if b&byID != 0 {
		return k, k.id != ""
	}
	return k, k.text != ""
}

// rounds pair what earlier ones left, each in the order of the files. Content
// counts for more than the id, so that new ids neither fail nor hide a drop.
var rounds = []by{byID | byText | byAll, byText | byAll, byID | byText | byLabel, byText | byLabel, byID | byText, byText, byID}

func pair(base, head *sample.Store) *pairing {
	p := &pairing{base: base.Tasks(), head: head.Tasks()}
	p.reset()
	// Most cases have not moved, and need no look-up.
	for i := range min(p.base.Len(), p.head.Len()) {
		was, now := p.base.At(i)[0], p.head.At(i)[0]
		if was.ID == now.ID && was.Text == now.Text && was.Hash == now.Hash && was.Label == now.Label && was.Expected == now.Expected && (now.ID != "" || was.Got == now.Got && was.Critical == now.Critical) {
			p.join(i, i)
		}
	}
	if p.match(byID | byText | byLabel); p.renumbered() {
		p.reset()
	}
	for _, round := range rounds {
		p.match(round)
	}
	p.rejoin()
	return p
}

func (p *pairing) reset() {
	p.partner, p.taken, p.left = slices.Repeat([]int32{none}, p.head.Len()), make([]bool, p.base.Len()), p.head.Len()
}

// renumbered reports whether an id now stands for another case. Ids then cannot tell two cases with one text apart.
func (p *pairing) renumbered() bool {
	for i := 0; p.left > 0 && i < len(p.partner); i++ {
		if id := p.head.At(i)[0].ID; p.partner[i] == none && id != "" && p.base.Find(id) >= 0 {
			return true
		}
	}
	return false
}

func (p *pairing) join(head, base int) {
	p.partner[head], p.taken[base], p.left = int32(base), true, p.left-1
}

// match goes by 64-bit hashes, since a million keys would take more memory than the samples.
func (p *pairing) match(round by) {
	if p.left == 0 || p.head.Len()-p.left == p.base.Len() {
		return
	}
	seed, first, next := maphash.MakeSeed(), map[uint64]int32{}, make([]int32, p.base.Len())
	for j := p.base.Len() - 1; j >= 0; j-- {
		if p.taken[j] {
			continue
		}
		if k, has := round.key(p.base.At(j)[0]); has {
			hash := maphash.Comparable(seed, k)
			next[j], first[hash] = first[hash], int32(j+1)
		}
	}
	for i, trials := range p.head.All {
		if p.partner[i] != none {
			continue
		}
		k, has := round.key(trials[0])
		hash := maphash.Comparable(seed, k)
		if j := first[hash] - 1; has && j >= 0 {
			p.join(i, int(j))
			first[hash] = next[j]
		}
	}
}

// rejoin finds the runs that were trials of one prompt, and have since been given a task id each.
func (p *pairing) rejoin() {
	short := map[[2]string]int{}
	for i, j := range p.partner {
		if j != none && p.left > 0 && len(p.head.At(i)) < len(p.base.At(int(j))) && p.head.At(i)[0].ID != p.base.At(int(j))[0].ID {
			short[[2]string{p.head.At(i)[0].Text, p.head.At(i)[0].Hash}] = i
		}
	}
	if len(short) == 0 {
		return
	}
	p.joined, p.folded = map[int]sample.Trials{}, map[int]bool{}
	for i, trials := range p.head.All {
		if first, found := short[[2]string{trials[0].Text, trials[0].Hash}]; found && p.partner[i] == none {
			p.joined[first], p.folded[i] = slices.Concat(p.headTrials(first), trials), true
		}
	}
}

func (p *pairing) headTrials(task int) sample.Trials {
	if trials := p.joined[task]; trials != nil {
		return trials
	}
	return p.head.At(task)
}

// Overlap is the share of the baseline's tasks that head has too, by their text where they have one.
func Overlap(base, head *sample.Store) float64 {
	p, shared := pair(base, head), 0
	for i, j := range p.partner {
		if j != none && (p.base.At(int(j))[0].Text == "" || p.base.At(int(j))[0].Text == p.head.At(i)[0].Text) {
			shared++
		}
	}
	return float64(shared) / float64(max(1, p.base.Len()))
}
