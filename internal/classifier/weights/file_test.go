package weights

import (
	"crypto/sha256"
	"math"
	"testing"
)

// FuzzDecode seals each input with its checksum, to reach the checks behind that one.
func FuzzDecode(f *testing.F) {
	lexicon, err := NewLexicon([][]string{{"down", "gone dark"}, {"not"}}, Alarm, Negation)
	if err != nil {
		f.Fatal(err)
	}
	key := func(word string) uint64 { return join(uint64(Word), hash([]byte(word))) }
	seed, err := (&Weights{
		Header: Header{Labels: []string{"a", "b"}, Urgencies: []string{"u"}, Bias: []int32{0, 1, 2}, UrgencyBias: []int32{1, 2},
			Calibration: Calibration{Sharpness: 3, None: new(0), Floor: new(int64(-5)), Coverage: 0.8}},
		Rows:    NewRows(3, []uint64{key("down"), key("dark")}, []uint16{9, 4}, []uint16{1, 0}, []Cell{NewCell(1, -5)}),
		Lexicon: lexicon,
	}).Encode()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed[:len(seed)-sha256.Size], "Re: Down?\nIt’s not gone dark, 障害 $5\n```\ndown\n```\n> dark")
	f.Fuzz(func(t *testing.T, body []byte, text string) {
		sum := sha256.Sum256(body)
		w, err := Decode(append(body[:len(body):len(body)], sum[:]...))
		if err != nil {
			return
		}
		ws := new(Workspace)
		w.Score(text, ws)
		label, _ := w.Choose(ws)
		w.Credit(text, ws, label, func(string, float64) {})
		if c, _ := w.Confidence(ws.Scores[:len(w.Labels)], label, ws.Familiarity); math.IsNaN(c) || c < 0 || c > 1 {
			t.Fatalf("the confidence is %v", c)
		}
	})
}
