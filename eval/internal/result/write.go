package result

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/parallel"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// Write writes results.json: a key, or an element of a list, a line.
// w must keep its first error, as a bufio.Writer does.
func (r *Result) Write(w io.Writer) error { return r.write(w, false) }

// WriteBaseline writes only what a comparison needs, and nothing that changes
// from run to run or when a case moves, so that its diff can be reviewed.
func (r *Result) WriteBaseline(w io.Writer) error {
	lean := Result{Format: r.Format, Passed: r.Passed}
	for _, s := range r.Suites {
		metrics := maps.Clone(s.Metrics)
		maps.DeleteFunc(metrics, func(name string, _ float64) bool {
			return name == metric.DecisionsChanged || s.OwnTimings && metric.Named(name).Unit == metric.Milliseconds
		})
		lean.Suites = append(lean.Suites, &Suite{
			Name: s.Name, Kind: s.Kind, Subject: s.Subject, SubjectDigest: s.SubjectDigest, AnswerFields: s.AnswerFields,
			Graders: s.Graders, MainMetric: s.MainMetric, Varies: s.Varies, NotEvaluated: s.NotEvaluated, OwnTimings: s.OwnTimings,
			Cases: s.Cases, Errors: s.Errors, Metrics: metrics, Samples: s.Samples, Coverage: s.Coverage,
		})
	}
	return lean.write(w, true)
}

func (r *Result) write(w io.Writer, baseline bool) error {
	out := &writer{Writer: w}
	top := *r
	top.Suites = nil
	out.put("{")
	out.members(&top, "\n ")
	out.put(",\n \"suites\": [")
	for i, s := range r.Suites {
		out.comma(i)
		out.put("\n  {")
		out.members(s, "\n   ")
		graded := s.Graders != nil || s.Kind == OfTranscripts
		out.list(s.Terms().list, s.Samples.Len(), func() encodeAt {
			e := encoder{timings: !baseline || !s.OwnTimings, baseline: baseline, shard: r.Shard != nil, graded: graded, decisions: map[*sample.Decision][]byte{}}
			return func(i int) []byte { return e.encode(s.Samples.At(i)) }
		})
		out.put("\n  }")
	}
	out.put("\n ]\n}\n")
	return out.err
}

type writer struct {
	io.Writer
	err error
}

func (w *writer) put(s string) {
	if _, err := io.WriteString(w.Writer, s); err != nil {
		w.err = err
	}
}

func (w *writer) comma(i int) {
	if i > 0 {
		w.put(",")
	}
}

// members writes an object's keys, but for those that are null.
func (w *writer) members(object any, indent string) {
	encoded, err := text.JSON(object)
	w.err = cmp.Or(w.err, err)
	n := 0
	for key, value := range gjson.Parse(encoded).ForEach {
		if value.Type == gjson.Null {
			continue
		}
		w.comma(n)
		n++
		w.put(indent + key.Raw + ": ")
		if !value.IsArray() || value.Get("0").Type != gjson.JSON {
			w.put(value.Raw)
			continue
		}
		w.put("[")
		for i, element := range value.Array() {
			w.comma(i)
			w.put(indent + " " + element.Raw)
		}
		w.put(indent + "]")
	}
}

// encodeAt gives an element of a list, in bytes that its next call may overwrite.
type encodeAt func(i int) []byte

// chunk is some elements of a list, encoded.
type chunk struct {
	bytes.Buffer
	encode encodeAt
}

// list encodes on all cores. Each gets an encoder of its own.
func (w *writer) list(key string, n int, newEncoder func() encodeAt) {
	const perChunk = 2048
	starts := func(yield func(int) bool) {
		for start := 0; start < n; start += perChunk {
			if !yield(start) {
				return
			}
		}
	}
	chunks := sync.Pool{New: func() any { return &chunk{encode: newEncoder()} }}
	w.put(",\n   \"" + key + "\": [")
	_ = parallel.InOrder(context.Background(), starts, func(start int) *chunk { // only its context can fail it
		c := chunks.Get().(*chunk)
		for i := start; i < min(start+perChunk, n); i++ {
			if i > 0 {
				c.WriteByte(',')
			}
			c.WriteString("\n    ")
			c.Write(c.encode(i))
		}
		return c
	}, func(c *chunk) bool {
		_, err := c.WriteTo(w.Writer)
		w.err = cmp.Or(w.err, err)
		chunks.Put(c)
		return w.err == nil
	})
	w.put("\n   ]")
}
