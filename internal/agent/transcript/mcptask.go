package transcript

import "cmp"

// A server may answer a call with a task, and give the outcome later: in reply to
// tasks/result, or in the task's state, which is polled or sent as a notification.

// startTask reports whether a call's result is only the handle of a task.
func (s *session) startTask(server string, result *node, call int) bool {
	id := cmp.Or(result.Get("task"), result).Get("taskId").Str()
	if id == "" || result.Get("content", "structuredContent") != nil {
		return false
	}
	s.tasks[rpcID{server, id}.clone()] = call
	return true
}

// taskState ends the call behind a task, if this state holds its outcome.
func (s *session) taskState(state *node, p route) {
	call, known := s.tasks[rpcID{p.server, state.Get("taskId").Str()}]
	switch status := state.Get("status").Str(); {
	case !known:
	case state.Get("result") != nil:
		s.answer(call, state.Get("result"), nil, p)
	case (status == "failed" || status == "cancelled") && s.Calls[call].Result == nil:
		s.answer(call, nil, cmp.Or(state.Get("error"), state), p)
	}
}
