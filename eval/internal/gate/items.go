package gate

import (
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// listed is how many cases a crossed limit names.
const listed = 10

func addItem(f *result.Finding, item result.Item) {
	if len(f.Items) < listed {
		f.Items = append(f.Items, item)
	} else {
		f.More++
	}
}

// listFailing names the tasks that pull a score's metrics under a floor, once.
func (j *judge) listFailing(f *result.Finding, score string) {
	if _, done := j.floorListings[score]; done {
		return
	}
	j.floorListings[score] = len(j.findings)
	for _, critical := range []bool{true, false} {
		for _, trials := range j.Suite.Samples.Tasks().All {
			sum, scored := trials.Sum(score)
			if !scored || sum >= float64(len(trials)) || trials[0].Critical != critical {
				continue
			}
			worst, detail := trials.Worst(score)
			if mean, _ := trials.Mean(score); sample.IsGraders(score) {
				if detail == "" || worst.Error != "" && len(trials) == 1 {
					continue
				}
				detail = fmt.Sprintf("%s %.2g: %s", score, mean, detail)
			} else if len(trials) > 1 {
				detail = fmt.Sprintf("%.3g of %s passed: %s", sum, text.Count(len(trials), "trial"), detail)
			} else if worst.Error != "" {
				continue // it is listed as an error
			}
			addItem(f, result.Item{ID: worst.Name(), Detail: detail, Place: worst.Place()})
		}
	}
}

// concerned says which cases a metric of one label or slice is about. It is nil for any other metric.
func (j *judge) concerned(m metric.Metric) func(*sample.Sample) bool {
	if m.Name == metric.WorstSlice {
		return j.Suite.Slices[0].Holds
	}
	return m.Concerns
}

func (j *judge) listConcerned(f *result.Finding, m metric.Metric) {
	if strings.HasPrefix(m.Name, metric.Kappa) {
		j.listSamples(f, func(s *sample.Sample) string { return s.Disagrees(m.Score) })
	}
	concerns := j.concerned(m)
	for s := range j.Suite.Samples.All {
		if score, _ := s.Score(m.Score); concerns != nil && score.Why != "" && concerns(s) {
			addItem(f, result.Item{ID: s.Name(), Detail: score.Why, Place: s.Place()})
		}
	}
}

// preferBroken drops a floor's list where the cases that broke are named: those are the ones to look at.
func (j *judge) preferBroken() {
	for score, i := range j.floorListings {
		if j.Diff != nil && j.listed[j.Diff.Fell(score)] && j.Diff.Fell(score).Count > 0 {
			j.findings[i].Items, j.findings[i].More = nil, 0
		}
	}
}

func (j *judge) listRerouted(f *result.Finding) {
	impact := j.Suite.Impact
	for _, t := range impact.Tickets[:min(len(impact.Tickets), listed)] {
		f.Items = append(f.Items, result.Item{ID: sample.Name(t.ID, t.Text), Detail: t.String(), Place: t.Place})
	}
	f.More = impact.Changed - len(f.Items)
}
