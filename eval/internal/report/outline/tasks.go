package outline

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/text"
)

// Passes writes "2 of 3".
func Passes(passes, trials int) string { return text.Grouped(passes) + " of " + text.Grouped(trials) }

// tasks makes a section of the first tasks that something holds for, out of total.
func tasks(topic Topic, title string, s *result.Suite, total, most int, holds func(*result.Task) bool) Section {
	listed := where(s.Tasks, holds)
	slices.SortStableFunc(listed, func(a, b result.Task) int { return cmp.Compare(a.Passes*b.Trials, b.Passes*a.Trials) })
	total = max(total, len(listed))
	section := Section{Topic: topic, Title: counted(title, total)}
	t := newTable(prose("Task"), number("Base passed"), number("Passed"), prose("First failure"), code("Run"))
	for _, task := range first(listed, most) {
		t.add(Name(task.Name)+when(task.Change == result.Added, " (new)"), when(task.BaseTrials > 0, Passes(task.BasePasses, task.BaseTrials)),
			Passes(task.Passes, task.Trials), briefly(s, task.Why), Place(task.Place))
	}
	section.table(t, total)
	return section
}

func brokenTasks(s *result.Suite) Section {
	return tasks(Broke, "Tasks that broke", s, Changes(s).Broke, mostRows, func(t *result.Task) bool { return t.Change == result.Broke })
}

func failingTasks(s *result.Suite) Section {
	title, most := "Tasks that fail", mostRows
	if Changes(s).Broke > 0 {
		title, most = "Other tasks that fail", fewRows
	}
	return tasks(Tasks, title, s, s.Totals.Failing-Changes(s).Broke, most, func(t *result.Task) bool {
		return t.Change != result.Broke && t.Passes < t.Trials
	})
}

func fixedTasks(s *result.Suite) Section {
	return tasks(Fixed, "Tasks that were fixed", s, Changes(s).Fixed, fewRows, func(t *result.Task) bool { return t.Change == result.Fixed })
}

// flaky names the first flaky tasks, if there are any.
func flaky(s *result.Suite) string {
	listed := where(s.Tasks, func(t *result.Task) bool { return t.Flaky })
	var names []string
	for _, t := range first(listed, fewRows) {
		names = append(names, Line(Called(s, t.Name), 60)+" ("+Passes(t.Successes, t.Trials)+")")
	}
	more := max(int(s.Metrics[metric.FlakyTasks]), len(listed)) - len(names)
	return when(len(names) > 0, "Flaky, with the trials that succeed: "+join(", ", names...)+when(more > 0, " "+LeftOut(more))+".")
}

// trials sets pass^k and pass@k side by side.
func trials(s *result.Suite) Section {
	section := Section{Topic: Trials, Title: "Reliability over repeated trials"}
	rows := map[string]result.Row{}
	for _, r := range rowsOf(s) {
		rows[r.Metric] = r
	}
	var ks []string
	for k := 1; k <= metric.MaxK; k++ {
		if _, known := rows[metric.PassHat+strconv.Itoa(k)]; known {
			ks = append(ks, strconv.Itoa(k))
		}
	}
	if len(ks) < 2 {
		section.say(flaky(s))
		return section
	}
	cell := func(name string) string {
		r, known := rows[name]
		if moved(&r) {
			before, after := metric.Share.Apart(*r.Before, *r.After)
			return when(r.Noise, "~ ") + before + " → " + after
		}
		return when(known, metric.Share.Format(r.Value))
	}
	t := newTable(number("k"), number("pass^k (all k trials succeed)"), number("pass@k (at least one does)"))
	for i, k := range ks {
		if i < 5 || i == len(ks)-1 || slices.Contains([]string{"8", "10", "20", "50"}, k) {
			t.add(k, cell(metric.PassHat+k), cell(metric.PassAt+k))
		}
	}
	section.table(t, len(ks))
	if slices.ContainsFunc(s.Tasks, func(t result.Task) bool { return t.Successes != t.Passes }) {
		section.say("Here a trial succeeds by its recorded reward, whatever the checks found.")
	}
	section.say(flaky(s))
	return section
}
