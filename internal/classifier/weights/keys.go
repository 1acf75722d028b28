package weights

import (
	"math/bits"
)

// hash is FNV-1a. Keys are stored in models, so neither it nor join may change.
func hash(word []byte) uint64 {
	h := uint64(14695981039346656037)
	for _, c := range word {
		h = (h ^ uint64(c)) * 1099511628211
	}
	return h
}

// join mixes two keys, in order. It never gives 0, which marks an empty slot.
func join(a, b uint64) uint64 {
	h := ((a+1)*0x9e3779b97f4a7c15 ^ b) * 0xbf58476d1ce4e5b9
	return (h ^ h>>29) | 1<<63
}

// slotsFor is a power of two that n keys fill by half at most.
func slotsFor(n int) int { return 2 << bits.Len(uint(n)) }

// keySet is the terms seen in one text. Unlike a map, it is cheap to empty
// for a short text after a long one.
type keySet struct {
	slots []uint64
	size  int
}

func (s *keySet) reset(textBytes int) {
	n := slotsFor(2 * min(textBytes+8, 4*MaxWords))
	if cap(s.slots) < n {
		s.slots = make([]uint64, n)
	}
	s.slots, s.size = s.slots[:n], 0
	clear(s.slots)
}

// add reports whether key is new.
func (s *keySet) add(key uint64) bool {
	mask := uint64(len(s.slots) - 1)
	for i := key & mask; s.slots[i] != key; i = (i + 1) & mask {
		if s.slots[i] == 0 {
			s.slots[i] = key
			if s.size++; 2*s.size > len(s.slots) {
				s.grow()
			}
			return true
		}
	}
	return false
}

func (s *keySet) grow() {
	old := s.slots
	s.slots, s.size = make([]uint64, 2*len(old)), 0
	for _, key := range old {
		if key != 0 {
			s.add(key)
		}
	}
}

// table maps keys to values. It fills and answers faster than a map.
type table []struct{ key, value uint64 }

func newTable(n int) table { return make(table, slotsFor(n)) }

func (t table) place(key uint64) uint64 {
	mask := uint64(len(t) - 1)
	i := key & mask
	for t[i].key != key && t[i].key != 0 {
		i = (i + 1) & mask
	}
	return i
}

func (t table) put(key, value uint64) {
	i := t.place(key)
	t[i].key, t[i].value = key, value
}

// get returns 0 for a key that is absent.
func (t table) get(key uint64) uint64 { return t[t.place(key)].value }
