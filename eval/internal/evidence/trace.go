package evidence

import (
	"time"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/mask"
)

// How much of one run is kept.
const (
	mostEvents  = 300 // calls, messages and checks, each
	longestText = 10_000
	traceBytes  = 200_000 // past this, texts are cut to a line
)

func trace(a *sample.Attempt) result.Trace {
	run, budget := a.Transcript, traceBytes
	shown := func(s string) string {
		s = sample.Shown(s, min(longestText, max(200, budget)))
		budget -= len(s)
		return s
	}
	t := result.Trace{Index: a.Position, Passed: a.Passed(), MoreCalls: max(0, len(run.Calls)-mostEvents),
		Steps: a.Verdict.Steps, Checks: a.Verdict.Checks[:min(len(a.Verdict.Checks), mostEvents)]}
	// Arguments come first: they are what checks fail on.
	calls := run.Calls[:len(run.Calls)-t.MoreCalls]
	for _, call := range calls {
		t.Calls = append(t.Calls, result.TraceCall{Call: sample.CallOf(call, longestText, &budget), Error: call.Error, LatencyMS: milliseconds(call)})
	}
	messages := run.Messages
	if len(messages) == 0 {
		messages = []transcript.Message{{Role: transcript.User, Text: run.Prompt}, {Role: transcript.Assistant, Text: run.Answer, CallsBefore: len(run.Calls)}}
	}
	for i, m := range messages {
		if m.Text != "" && (i < mostEvents || i == len(messages)-1) {
			t.Messages = append(t.Messages, result.TraceMessage{User: m.Role == transcript.User, Text: shown(m.Text), CallsBefore: m.CallsBefore})
		}
	}
	for i, call := range calls {
		t.Calls[i].Result = shown(string(mask.JSON(call.Result)))
	}
	t.Size = traceBytes - budget + 100*(1+len(t.Calls)+len(t.Messages)+len(t.Checks))
	return t
}

func milliseconds(call transcript.Call) *float64 {
	if call.Duration == nil {
		return nil
	}
	return new(float64(*call.Duration) / float64(time.Millisecond))
}
