package sample

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/evalgate/evalgate/internal/diag"
)

// Tasks groups a store's samples by id. Its index takes 10 bytes a task, where a map would take 70.
type Tasks struct {
	trials Trials  // task by task
	starts []int32 // of each task in trials, and then their end
	slots  []int32 // a task's number plus 1; 0 is free
	tags   []uint8 // a part of each slot's hash, which spares most looks at other tasks
	seed   maphash.Seed
}

// Tasks lists the tasks in the order of their first trials. A sample without an id is a task of its own.
func (s *Store) Tasks() *Tasks {
	if s == nil {
		s = &Store{}
	}
	if s.tasks != nil {
		return s.tasks
	}
	if s.same > 0 && s.same == s.size && s.size == s.Like.Len() && s.Like.Tasks().starts == nil {
		s.tasks = new(*s.Like.Tasks()) // the same ids have the same index
		s.tasks.trials = slices.AppendSeq(make(Trials, 0, s.size), s.All)
		return s.tasks
	}
	size := 1 << bits.Len(uint(s.size*3/2))
	t := &Tasks{make(Trials, 0, s.size), nil, make([]int32, size), make([]uint8, size), maphash.MakeSeed()}
	later := map[int32]Trials{} // the trials after a task's first
	for one := range s.All {
		if one.ID != "" {
			slot, tag := t.slot(one.ID, func(task int32) *Sample { return t.trials[task] })
			if task := t.slots[slot] - 1; task >= 0 {
				later[task] = append(later[task], one)
				continue
			}
			t.slots[slot], t.tags[slot] = int32(len(t.trials)+1), tag
		}
		t.trials = append(t.trials, one)
	}
	if len(later) > 0 {
		firsts := t.trials
		t.trials, t.starts = make(Trials, 0, s.size), make([]int32, 1, len(firsts)+1)
		for task, first := range firsts {
			t.trials = append(append(t.trials, first), later[int32(task)]...)
			t.starts = append(t.starts, int32(len(t.trials)))
		}
	}
	s.tasks = t
	return t
}

func (t *Tasks) slot(id string, first func(task int32) *Sample) (slot uint64, tag uint8) {
	hash := maphash.String(t.seed, id)
	for tag = uint8(hash >> 56); ; hash++ {
		slot = hash & uint64(len(t.slots)-1)
		if t.slots[slot] == 0 || t.tags[slot] == tag && first(t.slots[slot]-1).ID == id {
			return slot, tag
		}
	}
}

// Find returns the number of the task with an id, or -1.
func (t *Tasks) Find(id string) int {
	slot, _ := t.slot(id, func(task int32) *Sample { return t.At(int(task))[0] })
	return int(t.slots[slot]) - 1
}

// Len counts the tasks.
func (t *Tasks) Len() int {
	if t.starts == nil { // every task has one trial
		return len(t.trials)
	}
	return len(t.starts) - 1
}

// At returns the trials of a task, by its number from 0.
func (t *Tasks) At(i int) Trials {
	if t.starts == nil {
		return t.trials[i : i+1 : i+1]
	}
	return t.trials[t.starts[i]:t.starts[i+1]:t.starts[i+1]]
}

// All yields each task with its number.
func (t *Tasks) All(yield func(int, Trials) bool) {
	for i := range t.Len() {
		if !yield(i, t.At(i)) {
			return
		}
	}
}

// UniqueIDs returns an error for each case whose id an earlier one has.
func (s *Store) UniqueIDs() error {
	var errs diag.List
	for _, trials := range s.Tasks().All {
		for _, twin := range trials[1:] {
			errs.Add(twin.Place().Errorf("the id %q is already used by the case at %s; give each case its own id", twin.ID, trials[0].Place()))
		}
	}
	return errs.Err()
}
