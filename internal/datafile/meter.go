package datafile

import (
	"bufio"
	"bytes"
	"io"
)

// meter sits under a parser that reads ahead. It turns offsets into lines,
// and stops a record that passes MaxRecord before it fills the memory.
type meter struct {
	io.Reader
	offset      int64
	sinceRecord int     // bytes read since the caller last set it to 0
	lineEnds    []int64 // offsets not yet passed by lineAt
	passed      int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.sinceRecord > MaxRecord {
		return 0, bufio.ErrTooLong
	}
	n, err := m.Reader.Read(p)
	for i := 0; ; i++ {
		next := bytes.IndexByte(p[i:n], '\n')
		if next < 0 {
			break
		}
		i += next
		m.lineEnds = append(m.lineEnds, m.offset+int64(i))
	}
	m.offset += int64(n)
	m.sinceRecord += n
	return n, err
}

// lineAt returns the line of an offset. Offsets must not go back.
func (m *meter) lineAt(offset int64) int {
	for len(m.lineEnds) > 0 && m.lineEnds[0] < offset {
		m.lineEnds, m.passed = m.lineEnds[1:], m.passed+1
	}
	return m.passed + 1
}
