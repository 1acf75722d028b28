package transcript

import (
	"cmp"
	"strings"
)

const formatTau = "tau-bench"

// tauReader reads tau-bench and its successor, whose files hold chat messages with the calls that each task expects.
type tauReader struct{ base }

func (tauReader) record(f *finder, n *node) ([]*conversation, bool) {
	if !n.Get("info").Get("task").Get("actions").IsList() && !n.Get("simulations").IsList() {
		return nil, false
	}
	// tau2-bench lists the tasks and the agent's model apart from the simulations.
	actions := map[string]*node{}
	for task := range n.Get("tasks").All {
		actions[task.Get("id").Text()] = task.Get("evaluation_criteria").Get("actions")
	}
	convs := f.envelope(n)
	for _, conv := range convs {
		conv.expect(n, actions[conv.task])
	}
	return convs, true
}

func (conv *conversation) expect(n, actions *node) {
	conv.expected = cmp.Or(n.Get("info").Get("task").Get("actions"), conv.expected, actions)
	conv.model = cmp.Or(conv.model, n.Path("info.agent_info.llm").Str())
	conv.setFormat(formatTau)
}

func expectedCalls(actions *node) *[]Call {
	calls := []Call{}
	for action := range actions.All {
		if action.Get("requestor").Str() != "user" {
			calls = append(calls, Call{Name: strings.Clone(action.Get("name").Str()), Args: arguments(cmp.Or(action.Get("kwargs", "arguments"), &node{Raw: "{}"}))})
		}
	}
	return &calls
}
