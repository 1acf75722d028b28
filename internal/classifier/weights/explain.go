package weights

// Credit calls add with each word and phrase of the scored text and a part of
// what it gave to a column, where 1 is a score of One. Two words that count
// together but stand apart get half each; punctuation and layout get none.
func (w *Weights) Credit(text string, ws *Workspace, column int, add func(term string, weight float64)) {
	tokens := ws.features.Words
	span := func(first, last uint16) string {
		return text[tokens[first].Start:tokens[last].End]
	}
	for _, f := range ws.found {
		t := ws.features.Terms[f.term]
		learnt := w.Rows.weight(f.row, column)
		if learnt == 0 || t.Kind == Mark || t.Kind == Layout {
			continue
		}
		weight := float64(int64(t.Strength)*learnt*rootMassOne) / float64(ws.length*One)
		weight = float64(weight * (1 - ws.vectorShare))
		if t.Kind == Near || t.Kind == FamilyPair {
			half := float64(weight / 2)
			add(span(t.First, t.First), half)
			add(span(t.Last, t.Last), half)
		} else {
			add(span(t.First, t.Last), weight)
		}
	}
}
