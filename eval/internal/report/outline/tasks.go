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

// Record says how many of a task's trials passed, after the base's count if that is another, and then
// how many were rewarded if the two disagree. It is empty for one trial that has a single outcome.
func Record(t *result.Task) string {
	moved := func(before, after int, what string) string {
		was, now := Passes(before, t.BaseTrials), Passes(after, t.Trials)
		return when(t.BaseTrials > 0 && was != now, was+" → ") + now + " " + what
	}
	disagree := t.Successes != t.Passes || t.BaseSuccesses != t.BasePasses
	if !disagree && t.Trials <= 1 && t.BaseTrials <= 1 {
		return ""
	}
	return join(", ", moved(t.BasePasses, t.Passes, "passed"), when(disagree, moved(t.BaseSuccesses, t.Successes, "rewarded")))
}

// changes lists the first tasks that changed in one way, each with what the agent did before and now.
func changes(topic Topic, title string, s *result.Suite, change result.Change, total, most int) Section {
	listed := where(s.Tasks, func(t *result.Task) bool { return t.Change == change })
	total = max(total, len(listed))
	section := Section{Topic: topic, Title: counted(title, total)}
	l := listOf(listed, most, func(t result.Task) Entry {
		passes := when(change != result.Changed, Record(&t))
		return Entry{Lead: Name(Called(s, t.Name)), Link: LinkTo(s, "case", t.Name), Place: Place(t.Place), Facts: difference(&t),
			Text: Sentence(join(": ", passes, when(change == result.Broke, briefly(s, t.Why))))}
	})
	l.More, l.Link = total-len(l.Entries), LinkTo(s, "show", filterOf(topic))
	section.list(l)
	return section
}

func brokenTasks(s *result.Suite) Section {
	return changes(Broke, "Tasks that broke", s, result.Broke, Changes(s).Broke, mostRows)
}

func fixedTasks(s *result.Suite) Section {
	return changes(Fixed, "Tasks that were fixed", s, result.Fixed, Changes(s).Fixed, fewRows)
}

func changedTasks(s *result.Suite) Section {
	if s.Comparison == nil {
		return Section{}
	}
	return changes(ChangedCalls, "Tasks that still pass, with other calls", s, result.Changed, s.Comparison.CallsChanged, fewRows)
}

// rewarded reports whether a recorded reward and the checks disagree, so that a count must say which it goes by.
func rewarded(s *result.Suite) bool {
	return slices.ContainsFunc(s.Tasks, func(t result.Task) bool { return t.Successes != t.Passes })
}

func failingTasks(s *result.Suite) Section {
	title, most := "Tasks that fail", mostRows
	if Changes(s).Broke > 0 {
		title, most = "Other tasks that fail", fewRows
	}
	listed := where(s.Tasks, func(t *result.Task) bool { return t.Change != result.Broke && (t.Passes < t.Trials || t.Why != "") })
	slices.SortStableFunc(listed, func(a, b result.Task) int { return cmp.Compare(a.Passes*b.Trials, b.Passes*a.Trials) })
	total := max(s.Totals.Failing-Changes(s).Broke, len(listed))
	section := Section{Topic: Tasks, Title: counted(title, total)}
	t := newTable(prose("Task"), number("Base passed"), number("Passed"), number("Rewarded"), why("First failure"), code("Run"))
	for _, task := range first(listed, most) {
		t.add(Name(task.Name)+when(task.Change == result.Added, " (new)"), when(task.BaseTrials > 0, Passes(task.BasePasses, task.BaseTrials)),
			Passes(task.Passes, task.Trials), when(rewarded(s), Passes(task.Successes, task.Trials)), briefly(s, task.Why), Place(task.Place))
	}
	section.table(t, total)
	return section
}

// flaky names the first flaky tasks, if there are any.
func (s *Section) flaky(suite *result.Suite) {
	listed := where(suite.Tasks, func(t *result.Task) bool { return t.Flaky })
	t := newTable(prose("Flaky task"), number("Passed"), number("Rewarded"))
	t.Link = LinkTo(suite, "show", "flaky")
	for _, task := range first(listed, fewRows) {
		t.add(Name(Called(suite, task.Name)), Passes(task.Passes, task.Trials), when(rewarded(suite), Passes(task.Successes, task.Trials))).Link = LinkTo(suite, "case", task.Name)
	}
	s.table(t, max(int(suite.Metrics[metric.FlakyTasks]), len(listed)))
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
		section.flaky(s)
		return section
	}
	cell := func(name string) string {
		r, known := rows[name]
		if moved(&r) {
			before, after := metric.Share.FormatPair(*r.Before, *r.After)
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
	if rewarded(s) {
		section.say("These figures and flakiness go by the recorded reward (Rewarded). The pass rate goes by the checks (Passed).")
	}
	section.flaky(s)
	return section
}
