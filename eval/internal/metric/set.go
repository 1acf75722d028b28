package metric

import "github.com/evalgate/evalgate/eval/internal/sample"

// Set is the tasks that a metric is computed over. The zero value is empty.
type Set struct {
	tasks     []task
	alike     map[alike]int
	confusion *Matrix
	sorted    []float64
	redrawn   [len(averages)][]float64
}

// task stands for `copies` identical tasks, each weighted as if it had `counted` trials.
type task struct {
	trials          sample.Trials
	copies, counted int32
}

// alike finds samples that share their case and output. A million of them then cost each metric a few thousand steps.
type alike struct {
	*sample.Case
	*sample.Output
}

// Of is the set of all of a store's tasks.
func Of(samples *sample.Store) *Set {
	set := &Set{}
	for _, trials := range samples.Tasks().All {
		set.Add(trials, len(trials))
	}
	return set
}

// Add takes one task's trials, and weighs them as if there were counted of them.
// A comparison counts both sides alike, so that an extra trial moves no total.
func (s *Set) Add(trials sample.Trials, counted int) {
	const mostAlike = 1 << 16
	if one := trials[0]; len(trials) == 1 && one.LatencyMS == nil {
		key := alike{one.Case, one.Output}
		if i, known := s.alike[key]; known {
			s.tasks[i].copies++
			return
		}
		if s.alike == nil {
			s.alike = map[alike]int{}
		}
		if len(s.alike) < mostAlike {
			s.alike[key] = len(s.tasks)
		}
	}
	s.tasks = append(s.tasks, task{trials, 1, int32(counted)})
}

// Count says how many samples something holds for.
func (s *Set) Count(holds func(*sample.Sample) bool) int {
	n := 0
	for _, t := range s.tasks {
		for _, one := range t.trials {
			if holds(one) {
				n += int(t.copies)
			}
		}
	}
	return n
}
