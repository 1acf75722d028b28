package weights

import "encoding/binary"

// Cell is a row's weight for one column.
type Cell uint32

// NewCell packs a column and its weight.
func NewCell(column int, weight int16) Cell { return Cell(column)<<16 | Cell(uint16(weight)) }

func (c Cell) column() int   { return int(c >> 16) }
func (c Cell) weight() int64 { return int64(int16(c)) }

// Rows is a hash table with a row for each known term, stem and piece. It is
// used in place in the model file, so that loading has nothing to build.
type Rows struct {
	slots []byte // at most half of them are taken
	data  []byte // each row's mass and size, 16 bits each, then its body
}

// slot holds the high half of a key, which is never 0, and where its row starts
// in the data. The low half of the key chooses the slot. An empty slot is 0.
type slot uint64

const slotSize, headSize, cellSize = 8, 4, 4

// A body is a list of cells, or, if the size has this bit, a weight for every column.
// The rest of the size is the body's length, counted in cells.
const denseBit = 1 << 15

var le = binary.LittleEndian

// NewRows takes each row's key, mass and number of cells, and all the cells in the order of the rows.
func NewRows(columns int, keys []uint64, masses, sizes []uint16, cells []Cell) Rows {
	r := Rows{
		slots: make([]byte, (2*len(keys)+1)*slotSize),
		data:  make([]byte, 0, len(keys)*headSize+len(cells)*cellSize),
	}
	for i, key := range keys {
		at := r.home(key)
		for r.slot(at) != 0 {
			at = r.after(at)
		}
		le.PutUint64(r.slots[at:], key>>32<<32|uint64(len(r.data)))
		r.data = appendBody(le.AppendUint16(r.data, masses[i]), columns, cells[:sizes[i]])
		cells = cells[sizes[i]:]
	}
	return r
}

// appendBody appends a row's size and body. A dense one adds up so much faster that it may be the larger.
func appendBody(data []byte, columns int, cells []Cell) []byte {
	if size := denseSize(columns); size <= 2*len(cells)*cellSize {
		return appendDense(le.AppendUint16(data, denseBit|uint16(size/cellSize)), columns, cells)
	}
	data = le.AppendUint16(data, uint16(len(cells)))
	for _, c := range cells {
		data = le.AppendUint32(data, uint32(c))
	}
	return data
}

func (r *Rows) home(key uint64) int {
	return int(uint64(uint32(key))*uint64(len(r.slots)/slotSize)>>32) * slotSize
}

func (r *Rows) after(at int) int {
	if at += slotSize; at < len(r.slots) {
		return at
	}
	return 0
}

func (r *Rows) slot(at int) slot { return slot(le.Uint64(r.slots[at:])) }

// get returns 0 for a key that is absent.
func (r *Rows) get(key uint64) slot { return r.finish(key, r.first(key)) }

// first and finish are get in two steps.
func (r *Rows) first(key uint64) slot { return r.slot(r.home(key)) }

func (r *Rows) finish(key uint64, s slot) slot {
	for at := r.home(key); s != 0 && uint64(s)>>32 != key>>32; s = r.slot(at) {
		at = r.after(at)
	}
	return s
}

// begin calls first for each term, and prefetches the rows. Back to back, the cache
// misses overlap. The result exists only so that the compiler keeps the reads.
func (r Rows) begin(terms []Term, into []slot) (read byte) {
	for i := range terms {
		into[i] = r.first(terms[i].Key)
	}
	for _, s := range into {
		if at := int(uint32(s)); at < len(r.data) {
			read += r.data[at] + r.data[min(at+cacheLine, len(r.data)-1)]
		}
	}
	return read
}

const cacheLine = 64

func (r *Rows) mass(s slot) int64 { return int64(le.Uint16(r.data[uint32(s):])) }

func (r *Rows) body(s slot) (body []byte, dense bool) {
	row := r.data[uint32(s):]
	size := le.Uint16(row[2:])
	return row[headSize:][:int(size&^denseBit)*cellSize], size >= denseBit
}

func (r *Rows) weight(s slot, column int) int64 {
	body, dense := r.body(s)
	if dense {
		return denseWeight(body, column)
	}
	for ; len(body) > 0; body = body[cellSize:] {
		if c := Cell(le.Uint32(body)); c.column() == column {
			return c.weight()
		}
	}
	return 0
}

// consistent reports whether every search ends, and every row lies within the data and the columns.
func (r *Rows) consistent(columns int) bool {
	if len(r.slots)%slotSize != 0 {
		return false
	}
	empty, unclaimed := false, len(r.data)
	for at := 0; at < len(r.slots); at += slotSize {
		s := r.slot(at)
		if s == 0 {
			empty = true
			continue
		}
		row := r.data[min(uint64(uint32(s)), uint64(len(r.data))):]
		if len(row) < headSize {
			return false
		}
		size := headSize + int(le.Uint16(row[2:])&^denseBit)*cellSize
		if unclaimed -= size; unclaimed < 0 || size > len(row) {
			return false
		}
		body, dense := r.body(s)
		if dense && len(body) != denseSize(columns) {
			return false
		}
		for ; !dense && len(body) > 0; body = body[cellSize:] {
			if Cell(le.Uint32(body)).column() >= columns {
				return false
			}
		}
	}
	return empty
}
