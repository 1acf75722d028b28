// Package replay sends a run's recorded calls to an MCP server as it is now,
// so that the checks see fresh results without a model.
package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/envvar"
	"github.com/evalgate/evalgate/internal/process"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	defaultTimeout  = time.Minute
	timeoutVariable = "EVALGATE_REPLAY_TIMEOUT"
)

// Run starts command in dir, sends it the run's calls that were meant for it,
// in order, and returns a copy of the run with their fresh results. A tool's
// failure is a result; it is an error if the server fails or no call is its.
func Run(ctx context.Context, command []string, dir string, run *transcript.Run) (*transcript.Run, error) {
	limit, err := timeout()
	if err != nil {
		return nil, err
	}
	// If the server is evalgate's own, a stray variable must not make the gate call a provider or page someone.
	server, err := process.Start(ctx, command, dir, append(envvar.Override("EVALGATE_PROVIDER", "builtin"), envvar.Override("EVALGATE_LIVE", "0")...)...)
	if err != nil {
		return nil, err
	}
	c := connect(server, limit)
	defer c.close()
	offered, err := c.initialize(ctx, slices.ContainsFunc(run.Calls, func(call transcript.Call) bool { return call.Inputs != nil }))
	if err != nil {
		return nil, err
	}
	chosen, err := offered.choose(run.Calls)
	if err != nil {
		return nil, err
	}

	fresh := *run
	fresh.Calls, fresh.Schemas = slices.Clone(run.Calls), map[string]json.RawMessage{}
	maps.Copy(fresh.Schemas, run.Schemas)
	for _, i := range chosen {
		call := &fresh.Calls[i]
		tool, ok := offered.tool(*call)
		if !ok {
			// Its recorded result must not stand in for a tool that was removed.
			call.Result, call.Error = transcript.TextPayload("the replayed server has no tool "+call.Name), true
			continue
		}
		if err := c.call(ctx, tool, call); err != nil {
			return nil, err
		}
		fresh.Schemas[call.Name] = offered.tools[tool]
	}
	return &fresh, nil
}

func (c *client) call(ctx context.Context, tool string, call *transcript.Call) error {
	params := map[string]any{"name": tool, "arguments": struct{}{}}
	if len(call.Args) > 0 && string(call.Args) != "null" {
		params["arguments"] = call.Args
	}
	start := time.Now()
	reply, err := c.callWithInputs(ctx, "the call of "+text.Excerpt(tool, 80), params, call.Inputs)
	if err != nil {
		return err
	}
	call.Duration = new(time.Since(start))
	switch result := reply.Get("result"); {
	case result.Get("resultType").Str == "input_required":
		call.Result, call.Error = transcript.TextPayload("the tool asked for input that the recording does not hold"), true
	case result.IsObject():
		call.Result, call.Error = transcript.Unwrap(json.RawMessage(result.Raw))
	default:
		call.Result, call.Error = transcript.TextPayload(reply.Get("error.message").Str), true
	}
	return nil
}

// callWithInputs calls a tool, and retries with the next recorded answers each time that it requires input.
func (c *client) callWithInputs(ctx context.Context, what string, params map[string]any, inputs []json.RawMessage) (gjson.Result, error) {
	if len(inputs) > 0 && c.meta != nil { // a server asks only for what the client says that it can give
		const key = "io.modelcontextprotocol/clientCapabilities"
		meta := maps.Clone(c.meta)
		meta[key], params["_meta"] = json.RawMessage(`{"elicitation":{},"roots":{},"sampling":{}}`), meta
	}
	for round := 0; ; round++ {
		reply, err := c.ask(ctx, what, "tools/call", params)
		result := reply.Get("result")
		if err != nil || result.Get("resultType").Str != "input_required" || round == len(inputs) {
			return reply, err
		}
		params = maps.Clone(params)
		delete(params, "inputResponses")
		delete(params, "requestState")
		if string(inputs[round]) != "null" {
			params["inputResponses"] = inputs[round]
		}
		if state := result.Get("requestState"); state.Exists() { // the recorded one belongs to another process
			params["requestState"] = json.RawMessage(state.Raw)
		}
	}
}

func timeout() (time.Duration, error) {
	setting := strings.TrimSpace(os.Getenv(timeoutVariable))
	if setting == "" {
		return defaultTimeout, nil
	}
	limit, err := time.ParseDuration(setting)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s is %q; write a duration, such as 90s or 5m", timeoutVariable, setting)
	}
	return limit, nil
}
