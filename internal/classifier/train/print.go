package train

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Print writes the report for a person, with at most that many suspects.
func (r *Report) Print(out io.Writer, suspects int) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "Cross-validated on %s with %s, in %d folds:\n", text.Count(r.Cases, "case"), text.Count(len(r.Labels), "label"), r.Folds)
	if r.Sets != nil {
		fmt.Fprintf(w, "  F1 of the sets\t%s\n  exact sets\t%s\n", percent(&r.Sets.F1), percent(&r.Sets.Exact))
		fmt.Fprintf(w, "  answers with no wrong label\t%s\n", percent(&r.Accuracy))
	} else {
		fmt.Fprintf(w, "  accuracy\t%s\n", percent(&r.Accuracy))
	}
	if e := r.Embeddings; e != nil {
		fmt.Fprintf(w, "  with the words alone\t%s\n  weight of the vectors\t%.0f%%\n", percent(&e.WordsAlone), 100*e.Share)
	}
	if r.OwnAccuracy != nil {
		fmt.Fprintf(w, "  on your own cases\t%s\n", percent(r.OwnAccuracy))
	}
	if r.UrgencyAccuracy != nil {
		fmt.Fprintf(w, "  urgency accuracy\t%s\n", percent(r.UrgencyAccuracy))
	}
	fmt.Fprintf(w, "  calibration error\t%s\n", percent(&r.CalibrationError))

	fmt.Fprint(w, "\n  min_confidence\tsent to a human\taccuracy of the rest\n")
	for _, t := range r.Review {
		fmt.Fprintf(w, "  %v\t%s\t%s\n", t.MinConfidence, percent(&t.ToHuman), percent(t.Accuracy))
	}
	r.printUnfamiliar(w)

	r.printLabels(w)

	if shown := r.Suspects[:max(0, min(len(r.Suspects), suspects))]; len(shown) > 0 {
		fmt.Fprintf(w, "\nMost likely mislabelled (%d of %s):\n", len(shown), text.Grouped(len(r.Suspects)))
		for _, s := range shown {
			where := fmt.Sprint(s.Place)
			if s.ID != "" { // an export is often one line
				where += " (id " + text.Excerpt(s.ID, 40) + ")"
			}
			fmt.Fprintf(w, "  %s\n", console.Safe(fmt.Sprintf("%s: labelled %s, reads as %s (%s)", where, s.Label, s.Suggested, percent(&s.Confidence))))
			fmt.Fprintf(w, "      \"%s\"\n", console.Safe(text.Excerpt(text.OneLine(mask.Text(s.Text)), 100)))
		}
	}
	return w.Flush()
}

func (r *Report) printLabels(w io.Writer) {
	fmt.Fprint(w, "\n  weakest labels\tcases\trecall")
	if r.Sets != nil {
		fmt.Fprint(w, "\tprecision\tthreshold")
	}
	for _, l := range r.Labels[:min(len(r.Labels), 5)] {
		fmt.Fprintf(w, "\n  %s\t%s\t%s", console.Safe(l.Name), text.Grouped(l.Cases), percent(&l.Recall))
		if l.Threshold != nil {
			fmt.Fprintf(w, "\t%s\t%.2f", percent(l.Precision), *l.Threshold)
		}
	}
	fmt.Fprintln(w)
}

// printUnfamiliar shows how much of the text that fits no label reaches a human, at the usual thresholds.
func (r *Report) printUnfamiliar(w io.Writer) {
	shown := slices.DeleteFunc(slices.Clone(r.Review), func(t Threshold) bool { return t.MinConfidence != 0.6 && t.MinConfidence != 0.9 })
	row := func(name string, cell func(Threshold) *float64) {
		if len(shown) == 2 && cell(shown[0]) != nil {
			fmt.Fprintf(w, "  %s\t%s\t%s\n", name, percent(cell(shown[0])), percent(cell(shown[1])))
		}
	}
	fmt.Fprint(w, "\n  unfamiliar text sent to a human\tat 0.6\tat 0.9\n")
	row("everyday topics", func(t Threshold) *float64 { return t.OtherTopics })
	row("other languages", func(t Threshold) *float64 { return t.OtherLanguages })
	row("cases labelled "+weights.None, func(t Threshold) *float64 { return t.None })
}

// SmallLabels lists the labels that have too few cases to be learnt well, or to be judged.
func (r *Report) SmallLabels() (names []string) {
	for _, l := range r.Labels {
		if l.Cases < folds {
			names = append(names, l.Name)
		}
	}
	return names
}

func percent(share *float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}
