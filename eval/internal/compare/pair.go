package compare

import (
	"hash/maphash"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

// none marks a task without a partner.
const none = -1

// pairing joins each task of head to the same task of the baseline.
type pairing struct {
	base, head *sample.Tasks
	partner    []int32 // by head's task
	taken      []bool  // by the baseline's task
	left       int     // head's tasks without a partner
}

// key is what a round of pairing knows a task by. The zero value pairs with nothing.
type key struct{ id, text, hash string }

// rounds pair what earlier ones left, each in the order of the files.
var rounds = []func(*sample.Sample) key{
	func(s *sample.Sample) key {
		if s.ID != "" {
			return key{id: s.ID}
		}
		return key{text: s.Text, hash: s.Hash}
	},
}

func pair(base, head *sample.Store) *pairing {
	p := &pairing{base: base.Tasks(), head: head.Tasks()}
	p.partner, p.taken, p.left = slices.Repeat([]int32{none}, p.head.Len()), make([]bool, p.base.Len()), p.head.Len()
	// Most cases have not moved, and need no look-up.
	for i := range min(p.base.Len(), p.head.Len()) {
		if was, now := p.base.At(i)[0], p.head.At(i)[0]; now.ID != "" && rounds[0](was) == rounds[0](now) {
			p.join(i, i)
		}
	}
	for _, keyOf := range rounds {
		p.match(keyOf)
	}
	return p
}

func (p *pairing) join(head, base int) {
	p.partner[head], p.taken[base], p.left = int32(base), true, p.left-1
}

// match goes by 64-bit hashes, since a million keys would take more memory than the samples.
func (p *pairing) match(keyOf func(*sample.Sample) key) {
	if p.left == 0 {
		return
	}
	seed, first, next := maphash.MakeSeed(), map[uint64]int32{}, make([]int32, p.base.Len())
	for j := p.base.Len() - 1; j >= 0; j-- {
		if k := keyOf(p.base.At(j)[0]); !p.taken[j] && k != (key{}) {
			hash := maphash.Comparable(seed, k)
			next[j], first[hash] = first[hash], int32(j+1)
		}
	}
	for i, trials := range p.head.All {
		if p.partner[i] != none {
			continue
		}
		hash := maphash.Comparable(seed, keyOf(trials[0]))
		if j := first[hash] - 1; j >= 0 {
			p.join(i, int(j))
			first[hash] = next[j]
		}
	}
}
