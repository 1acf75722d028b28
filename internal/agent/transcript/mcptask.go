package transcript

import "cmp"

// call adds the call that a request makes, and returns its index. A request that
// brings the input that the server required is a retry, and continues its call.
func (s *session) call(request, params *node, p route) int {
	var conv conversation
	c := newCall(&event{name: params.Get("name").Str(), value: conv.argumentsIn(params, true, "arguments"), server: p.server, at: p.at})
	if c.Name == "" {
		conv.cannotRead(request, "a tools/call request names no tool")
	}
	for _, note := range conv.unread {
		s.cannotRead(note)
	}
	if params.Get("inputResponses", "requestState") != nil {
		key := c.Server + callKey(c.Name, c.Args)
		if waiting := s.needInput[key]; len(waiting) > 0 {
			first, input := &s.Calls[waiting[0]], payload(params.Get("inputResponses"))
			first.Inputs, first.Result, s.needInput[key] = append(first.Inputs, input), nil, waiting[1:]
			s.bytes += len(input)
			return waiting[0]
		}
	}
	s.Calls, s.bytes = append(s.Calls, c), s.bytes+recordBytes+len(c.Args)
	return len(s.Calls) - 1
}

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
