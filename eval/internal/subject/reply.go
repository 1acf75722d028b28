package subject

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/process"
)

// turnReply is an agent's answer to one turn.
type turnReply struct {
	answer, err string
	calls       []transcript.Call // nil if it reported none, and empty if it reported that there were none
	scores      map[string]float64
	cost        *float64
}

// read takes a line of the program's output, which must answer the scenario with that id.
func (r *turnReply) read(line, id string) error {
	if line = strings.ToValidUTF8(line, "\uFFFD"); !json.Valid([]byte(line)) {
		return fmt.Errorf("the command wrote %s, which is not valid JSON; print the answer as one line of JSON, and logs to stderr", process.Quote(line))
	}
	fields := gjson.Parse(line).Map()
	answer, failure := fields["answer"], fields["error"]
	switch got := fields["id"].String(); {
	case got != id && !answer.Exists():
		return process.ErrNotAnswer
	case got != id:
		return wrongID(got, line)
	}
	if isSet(failure) {
		r.err = failure.String()
	} else if !answer.Exists() {
		return fmt.Errorf("the command wrote %s, which has no `answer`; add one, or an `error`", process.Quote(line))
	}
	if r.answer = answer.Str; answer.Type != gjson.String && answer.Type != gjson.Null {
		r.answer = answer.Get("@ugly").Raw
	}
	if err := cmp.Or(r.readCalls(fields["calls"]), r.readScores(fields["scores"]), r.readCost(fields["cost_usd"])); err != nil {
		return fmt.Errorf("in the command's answer, %w", err)
	}
	return nil
}

// isSet reports whether an `error` is one. Programs write null, false or "" for none.
func isSet(v gjson.Result) bool { return v.Type != gjson.False && v.String() != "" }

func (r *turnReply) readCalls(calls gjson.Result) error {
	if calls.Type == gjson.Null {
		return nil
	}
	if r.calls = []transcript.Call{}; !calls.IsArray() {
		return errors.New("`calls` is not a list; write [{name, args, result, error}]")
	}
	for i, c := range calls.Array() {
		call := transcript.Call{Name: c.Get("name").Str, Args: jsonIn(c.Get("args")), Result: jsonIn(c.Get("result")), Error: isSet(c.Get("error"))}
		if call.Name == "" {
			return fmt.Errorf("call %d has no `name`; write each call as {name, args, result, error}", i+1)
		}
		if call.Args == nil {
			call.Args = jsonIn(c.Get("arguments")) // as OpenAI spells it
		}
		if call.Args == nil {
			call.Args, call.ArgsUnknown = json.RawMessage("null"), true
		}
		r.calls = append(r.calls, call)
	}
	return nil
}

// jsonIn gives a value, or the JSON that a text holds, as the transcript readers do. It is nil if there is no value.
func jsonIn(v gjson.Result) json.RawMessage {
	switch {
	case !v.Exists():
		return nil
	case v.Type == gjson.String && json.Valid([]byte(v.Str)):
		return json.RawMessage(strings.TrimSpace(v.Str))
	}
	return json.RawMessage(v.Raw)
}

func (r *turnReply) readScores(scores gjson.Result) error {
	if scores.Type == gjson.Null {
		return nil
	}
	if r.scores = map[string]float64{}; !scores.IsObject() {
		return errors.New("`scores` is not an object; write {NAME: NUMBER}")
	}
	for name, score := range scores.Map() {
		if !score.IsBool() && (score.Type != gjson.Number || score.Num < -maxAmount || score.Num > maxAmount) {
			return fmt.Errorf("the score %s is %s; write a number", process.Quote(name), process.Quote(score.Raw))
		}
		r.scores[name] = score.Float()
	}
	return nil
}

func (r *turnReply) readCost(cost gjson.Result) error {
	if cost.Type == gjson.Null {
		return nil
	}
	if r.cost = &cost.Num; cost.Type != gjson.Number || cost.Num < 0 || cost.Num > maxAmount {
		return fmt.Errorf("`cost_usd` is %s; write a number from 0 to 1e12", process.Quote(cost.Raw))
	}
	return nil
}
