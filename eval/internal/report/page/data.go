package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/flowchart"
	"github.com/evalgate/evalgate/internal/diag"
)

// data is what the script is given. Its texts are masked, and its figures already written out.
type data struct {
	Texts        []string `json:"texts"`
	Suites       []*suite `json:"suites"`
	refs, labels map[string]ref
}

// ref is a position in data.Texts, since labels, messages and results repeat. main.js lists the keys that hold one.
type ref int

func (d *data) text(s string) ref {
	r, known := d.refs[s]
	if !known {
		r = ref(len(d.Texts))
		d.refs[s], d.Texts = r, append(d.Texts, outline.Masked(s, 10_100))
	}
	return r
}

// label is text for what an address may hold, which must be spelt as there.
func (d *data) label(s string) ref {
	if _, known := d.labels[s]; !known {
		d.labels[s] = d.text(outline.Sentence(s))
	}
	return d.labels[s]
}

// place is outline.Place, but masks the name of a file only once.
func (d *data) place(p diag.Place) string {
	if p.Col = 0; p.File == "" {
		return ""
	}
	p.File = d.Texts[d.label(p.File)]
	return p.String()
}

type suite struct {
	Name     string `json:"name"`
	Icon     string `json:"icon"`
	Headline string `json:"headline"`
	Noun     string `json:"noun"`
	// Totals count, by filter, the whole suite, of which Items may be a part.
	Totals  map[string]int   `json:"totals"`
	Items   []item           `json:"items"`
	Matrix  *matrix          `json:"matrix,omitempty"`
	Latency []bar            `json:"latency,omitempty"`
	Chart   *flowchart.Chart `json:"chart,omitempty"`
}

// item is a case or a task.
type item struct {
	Key      string        `json:"key"`
	Title    string        `json:"title,omitempty"` // if it is not the key
	Text     ref           `json:"text,omitempty"`
	Place    string        `json:"place,omitempty"`
	Change   result.Change `json:"change,omitempty"`
	Failing  bool          `json:"failing,omitempty"`
	Critical bool          `json:"critical,omitempty"`
	Why      ref           `json:"why,omitempty"`
	Head     []run         `json:"head,omitempty"`
	Base     []run         `json:"base,omitempty"`

	// Of a case.
	Expected    ref      `json:"expected,omitempty"`
	MaxPriority int      `json:"maxPriority,omitempty"`
	Late        bool     `json:"late,omitempty"`    // it misses that
	Demands     string   `json:"demands,omitempty"` // of its routing
	Slices      []string `json:"slices,omitempty"`
	Paging      string   `json:"paging,omitempty"`
	Cause       string   `json:"cause,omitempty"`
	Rule        string   `json:"rule,omitempty"`

	// Of a task.
	Task     bool   `json:"task,omitempty"`
	Flaky    bool   `json:"flaky,omitempty"`
	ByReward bool   `json:"byReward,omitempty"` // the reward and the checks disagree
	Record   string `json:"record,omitempty"`
}

type matrix struct {
	Labels []string `json:"labels"` // the rows and the columns
	Of     int      `json:"of"`     // how many labels there are
	Cells  [][3]int `json:"cells"`  // row, column and count, where that is not 0
}

type bar struct {
	UpTo  string `json:"upTo"`
	Count int    `json:"count"`
}

func (d *data) add(s *result.Suite) {
	x := &suite{Name: outline.Name(s.Name), Icon: outline.Icon(outline.SuiteVerdict(s)), Headline: outline.Sentence(s.Headline), Noun: s.Terms().Task,
		Totals: map[string]int{"all": cmp.Or(s.TaskCount, s.Cases), "failing": s.Totals.Failing, "flaky": int(s.Metrics[metric.FlakyTasks])}, Items: d.cases(s)}
	if flips := outline.Changes(s); s.Comparison != nil {
		x.Totals["broke"], x.Totals["fixed"], x.Totals["changed"] = flips.Broke, flips.Fixed, s.Comparison.CallsChanged
	}
	if s.Impact != nil {
		x.Totals["changed"] = s.Impact.Changed
	}
	for i := range s.Tasks {
		x.Items = append(x.Items, d.task(s, &s.Tasks[i]))
	}
	if outline.Square(s) {
		x.Matrix = matrixOf(s)
	}
	for _, bucket := range s.Latency {
		x.Latency = append(x.Latency, bar{metric.Milliseconds.Format(bucket.UpToMS), bucket.Count})
	}
	d.Suites = append(d.Suites, x)
}

func (d *data) cases(s *result.Suite) []item {
	type identity struct {
		id, text string
		at       diag.Place
	}
	tickets := map[identity]result.Rerouting{}
	if s.Impact != nil {
		for _, t := range s.Impact.Tickets {
			tickets[identity{t.ID, t.Text, t.Place}] = t
		}
	}
	all := outline.Cases(s)
	items, heads := make([]item, len(all)), make([]run, len(all))
	for i := range all {
		e := &all[i]
		ticket := tickets[identity{e.ID, e.Text, e.Place}]
		it := item{Key: outline.Sentence(outline.Key(e)), Text: d.text(e.Text), Place: d.place(e.Place), Change: e.Change, Failing: e.Failing,
			Critical: e.Critical, Why: d.text(cmp.Or(e.Error, e.Why)), Expected: d.label(e.Expected), Late: e.MaxPriority > 0,
			Paging: outline.Name(ticket.Paging), Cause: outline.Sentence(ticket.Cause), Rule: outline.Place(ticket.Rule), Head: heads[i : i+1]}
		if e.ID == "" {
			it.Title = it.Place
		}
		if e.Head != nil {
			it.Head[0], it.MaxPriority = d.outcome(e.Head.Output), int(e.Head.MaxPriority)
			it.Demands = demands(e.Head.Case)
			for column, value := range e.Head.Slices.All {
				it.Slices = append(it.Slices, outline.Sentence(metric.Slice{Column: column, Value: value}.Name()))
			}
		}
		it.Head[0].Got = d.label(e.Got) // spelt as in the matrix
		if e.Base != nil {
			if it.Base = []run{d.outcome(e.Base)}; e.Base.Got != "" {
				it.Base[0].Got = d.label(cmp.Or(e.Was, e.Got))
			}
		}
		items[i] = it
	}
	return items
}

func demands(c *sample.Case) string {
	var all []string
	if c.MaxPriority > 0 {
		all = append(all, fmt.Sprintf("needs P%d", c.MaxPriority))
	}
	if c.Must != "" {
		all = append(all, "must "+strings.Join(c.Must.All(), ", "))
	}
	if c.Never != "" {
		all = append(all, "never "+strings.Join(c.Never.All(), ", "))
	}
	return outline.Sentence(strings.Join(all, "; "))
}

func (d *data) task(s *result.Suite, t *result.Task) item {
	it := item{Key: outline.Sentence(t.Name), Title: outline.Sentence(outline.Called(s, t.Name)), Place: outline.Place(t.Place), Change: t.Change,
		Failing: t.Passes < t.Trials || t.Why != "", Why: d.text(t.Why), Task: true, Flaky: t.Flaky, ByReward: t.Successes != t.Passes, Record: outline.Record(t)}
	for _, trial := range t.Runs {
		it.Head, it.Critical, it.Text = append(it.Head, d.trial(trial)), trial.Critical, cmp.Or(it.Text, d.text(trial.Text))
	}
	for _, trial := range t.BaseRuns {
		r := d.trial(trial)
		r.Place = "" // in a checkout that is gone
		it.Base = append(it.Base, r)
	}
	return it
}

func matrixOf(s *result.Suite) *matrix {
	m := &matrix{Of: len(s.Labels), Cells: [][3]int{}}
	shown := mostMistaken(s.Confusion, 100)
	for row, i := range shown {
		m.Labels = append(m.Labels, outline.Sentence(s.Labels[i]))
		for column, j := range shown {
			if n := s.Confusion[i][j]; n > 0 {
				m.Cells = append(m.Cells, [3]int{row, column, n})
			}
		}
	}
	return m
}

// mostMistaken picks the n labels that take part in the most mistakes, and keeps their order.
func mostMistaken(confusion [][]int, n int) []int {
	order, mistakes := make([]int, len(confusion)), make([]int, len(confusion))
	for i, row := range confusion {
		order[i] = i
		for j, count := range row {
			if count != 0 && i != j {
				mistakes[i] += count
				mistakes[j] += count
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(mistakes[b], mistakes[a]) })
	order = order[:min(n, len(order))]
	slices.Sort(order)
	return order
}
