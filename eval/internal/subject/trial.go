package subject

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/process"
)

// trial is one run of a scenario.
type trial struct {
	*sample.Attempt
	number int // from 1

	replies     []turnReply
	traffic     *modelcalls.Traffic // nil without model_calls
	providerErr error               // the provider failed a request, whatever the agent made of that
}

// turnRequest is a line of the program's input. It holds nothing of what is expected.
type turnRequest struct {
	ID      string           `json:"id"`
	Trial   int              `json:"trial"`
	Turn    int              `json:"turn"`
	Text    string           `json:"text"`
	History []historyMessage `json:"history"`
	Input   json.RawMessage  `json:"input"`
}

type historyMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// converse sends the turns until the last, or until the program reports an error.
// It returns a *process.Fault if the process had to be stopped.
func (t *trial) converse(ctx context.Context, running *process.Program, session *modelcalls.Session) error {
	history := []historyMessage{}
	for i, message := range t.Scenario.Messages {
		session.Turn(i + 1)
		running.Send(turnRequest{t.Scenario.ID, t.number, i + 1, message, history, t.Scenario.Input})
		var reply turnReply
		if err := running.Receive(ctx, func(line string) error { return reply.read(line, t.Scenario.ID) }); err != nil {
			return err
		}
		if t.replies = append(t.replies, reply); reply.err != "" {
			break
		}
		history = append(history, historyMessage{transcript.User, message}, historyMessage{transcript.Assistant, reply.answer})
	}
	return nil
}

// failure is the error that the program reported, or nil.
func (t *trial) failure() error {
	if n := len(t.replies); n > 0 && t.replies[n-1].err != "" {
		return errors.New("the agent reported an error: " + t.replies[n-1].err)
	}
	return nil
}

// complete makes the transcript from the replies and the traffic. fault is why the process was stopped, or nil.
func (t *trial) complete(fault error, prices *price.Table) {
	run, traffic, replies := t.Transcript, cmp.Or(t.traffic, &modelcalls.Traffic{}), t.replies
	if fault != nil && t.traffic != nil {
		replies = append(replies, turnReply{}) // the calls of the unanswered turn show what went wrong
	}
	cost, priced := 0.0, true
	for i, reply := range replies {
		calls := reply.calls
		if calls == nil {
			calls, run.Unread = traffic.Calls[i+1], append(run.Unread, traffic.Unread[i+1]...)
		}
		run.Messages = append(run.Messages, transcript.Message{Role: transcript.User, Text: t.Scenario.Messages[i], CallsBefore: len(run.Calls)})
		run.Calls, run.Answer = append(run.Calls, calls...), reply.answer
		run.Messages = append(run.Messages, transcript.Message{Role: transcript.Assistant, Text: reply.answer, CallsBefore: len(run.Calls)})
		if reply.scores != nil {
			if run.Scores == nil {
				run.Scores = map[string]float64{}
			}
			maps.Copy(run.Scores, reply.scores)
		}
		cost, priced = cost+*cmp.Or(reply.cost, new(0.0)), priced && reply.cost != nil
	}
	run.Schemas, run.Usage, run.CostUSD, run.Unread = traffic.Schemas, traffic.Usage, traffic.CostUSD, slices.Compact(run.Unread)
	if priced && fault == nil {
		run.CostUSD = &cost
	}
	err := cmp.Or(t.providerErr, fault, t.failure())
	if t.traffic != nil && err == nil {
		if run.Latency = &traffic.Latency; run.Usage == nil { // the agent answered without its model
			run.Usage, run.CostUSD = []transcript.Usage{{}}, cmp.Or(run.CostUSD, new(0.0))
		}
	}
	if account(t.Attempt, prices); err != nil {
		t.Error = sample.Shown(err.Error(), 1000)
	}
	t.replies, t.traffic = nil, nil
}
