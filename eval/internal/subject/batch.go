package subject

import (
	"iter"
	"slices"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

// Batches yields attempts in the order of their positions.
type Batches = iter.Seq[*Batch]

// Batch is some attempts, and the faults in the input that were found with them.
type Batch struct {
	Attempts []sample.Attempt
	Errs     []error
	size     int
}

var spare = sync.Pool{New: func() any { return &Batch{} }}

// Fail adds an error, unless it is nil.
func (b *Batch) Fail(err error) {
	if err != nil {
		b.Errs = append(b.Errs, err)
	}
}

// Release lets a batch be used again.
func (b *Batch) Release() {
	*b = Batch{Attempts: b.Attempts[:0]}
	spare.Put(b)
}

// batcher cuts a stream of attempts and errors into batches.
type batcher struct {
	yield    func(*Batch) bool
	most     int // attempts in a batch
	batch    *Batch
	position int
}

func newBatcher(most int, yield func(*Batch) bool) *batcher {
	return &batcher{yield: yield, most: most, batch: spare.Get().(*Batch)}
}

// next adds an empty attempt whose input takes about size bytes.
func (b *batcher) next(size int) *sample.Attempt {
	n := len(b.batch.Attempts)
	b.batch.Attempts, b.batch.size = slices.Grow(b.batch.Attempts, max(1, b.most-n))[:n+1], b.batch.size+size
	a := &b.batch.Attempts[n]
	*a = sample.Attempt{Position: b.position, Output: sample.Output{Scores: a.Scores[:0]}}
	b.position++
	return a
}

func (b *batcher) fail(err error) { b.batch.Fail(err) }

// more yields the batch if it is full, and reports whether to go on.
func (b *batcher) more() bool {
	const mostBytes = 256 << 10
	return len(b.batch.Attempts)+len(b.batch.Errs) < b.most && b.batch.size < mostBytes || b.flush()
}

func (b *batcher) flush() bool {
	full := b.batch
	b.batch = spare.Get().(*Batch)
	return b.yield(full)
}
