package transcript

import (
	"cmp"
	"strings"
)

// tau-bench and its successor, whose files hold chat messages with the calls that each task expects.

func (t *talk) tauBench(n *node) {
	if actions := n.Get("info").Get("task").Get("actions"); actions.IsList() {
		t.expected = actions
		t.recognise(formatTau)
	}
}

// tau2Bench gives each simulation its task's calls and the agent's model, which the file lists apart.
func tau2Bench(talks []*talk, n *node) {
	if !n.Get("simulations").IsList() {
		return
	}
	actions := map[string]*node{}
	for task := range n.Get("tasks").All {
		actions[task.Get("id").Text()] = task.Get("evaluation_criteria").Get("actions")
	}
	for _, t := range talks {
		t.expected = cmp.Or(t.expected, actions[t.task])
		t.model = cmp.Or(t.model, n.Path("info.agent_info.llm").Str())
		t.recognise(formatTau)
	}
}

func expectedCalls(actions *node) *[]Call {
	calls := []Call{}
	for action := range actions.All {
		if action.Get("requestor").Str() != "user" {
			calls = append(calls, Call{Name: strings.Clone(action.Get("name").Str()), Args: arguments(action.Get("kwargs", "arguments"))})
		}
	}
	return &calls
}
