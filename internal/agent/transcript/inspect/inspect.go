// Package inspect shows what was read from transcripts, with secrets masked.
package inspect

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/mask"
)

// View says how to show runs.
type View struct {
	Prices *price.Table
	JSON   bool
	Full   bool // every call, and no text cut short
}

// summary is a run as shown. In JSON, null is "unknown".
type summary struct {
	File          string             `json:"file"`
	Line          int                `json:"line"`
	Format        string             `json:"format"`
	Task          *string            `json:"task"`
	Prompt        *string            `json:"prompt"`
	Answer        *string            `json:"answer"`
	ToolCalls     int                `json:"tool_calls"`
	ToolNames     []string           `json:"tool_names"`
	InputRetries  int                `json:"input_retries,omitempty"` // the part of ToolCalls that only brought input to an earlier call
	Turns         int                `json:"turns"`
	Expectation   bool               `json:"expectation,omitempty"`
	Scores        map[string]float64 `json:"scores,omitempty"`
	ToolErrors    int                `json:"tool_errors"`
	Calls         []call             `json:"calls,omitempty"`
	Schemas       []string           `json:"tools_with_schema"`
	ExpectedCalls *int               `json:"expected_calls"`
	Reward        *float64           `json:"reward"`
	Models        []string           `json:"models"`
	Tokens        *tokens            `json:"tokens"`
	CostUSD       *float64           `json:"cost_usd"`
	CostSource    *string            `json:"cost_source"`
	Unpriced      []string           `json:"unpriced,omitempty"`
	LatencyMS     *float64           `json:"latency_ms"`
	Unread        []string           `json:"unread"`
	Notes         []string           `json:"notes,omitempty"`
}

type tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
	Partial    bool  `json:"partial,omitempty"`
}

type call struct {
	Name        string          `json:"name"`
	Server      string          `json:"server,omitempty"`
	Args        json.RawMessage `json:"args"`
	ArgsUnknown bool            `json:"args_unknown,omitempty"`
	Batch       int             `json:"batch,omitempty"`
	Result      json.RawMessage `json:"result,omitempty"`
	Error       bool            `json:"error"`
	LatencyMS   *float64        `json:"latency_ms"`
}

// Write shows each run as it is read, and then returns all the errors.
func (v View) Write(ctx context.Context, w io.Writer, runs iter.Seq2[*transcript.Run, error]) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var errs diag.List
	shown, unread, separator := 0, 0, "{\"runs\":[\n"
	for run, err := range runs {
		if errs.Add(err); ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			continue
		}
		s := v.summarise(run)
		if v.JSON {
			fmt.Fprint(out, separator)
			separator = ","
			errs.Add(encoder.Encode(s))
		} else {
			v.print(out, s)
		}
		shown, unread = shown+1, unread+min(len(run.Unread), 1)
	}
	if shown > 0 && v.JSON {
		fmt.Fprintln(out, "]}")
	} else if shown > 0 {
		printTotal(out, shown, unread)
	}
	return errors.Join(errs.Err(), out.Flush())
}

func (v View) summarise(r *transcript.Run) summary {
	s := summary{
		File: r.Place.File, Line: r.Place.Line, Format: r.Format, Task: known(r.Task), Prompt: known(r.Prompt), Answer: known(r.Answer),
		Scores: r.Scores, Turns: len(r.Turns()), Expectation: r.Expectation, ToolNames: []string{}, Schemas: masked(slices.Sorted(maps.Keys(r.Schemas))),
		Reward: r.Reward, CostUSD: r.CostUSD, LatencyMS: milliseconds(r.Latency), Unread: masked(r.Unread), Notes: masked(r.Notes),
	}
	for i, c := range r.Calls {
		// These two fields count requests, as they always have.
		for range 1 + len(c.Inputs) {
			s.ToolNames = append(s.ToolNames, mask.Text(c.Name))
		}
		s.ToolCalls, s.InputRetries = len(s.ToolNames), s.InputRetries+len(c.Inputs)
		if c.Error {
			s.ToolErrors++
		}
		if v.Full || !v.JSON && i < shownCalls {
			s.Calls = append(s.Calls, call{mask.Text(c.Name), mask.Text(c.Server), mask.JSON(c.Args), c.ArgsUnknown, c.Batch, mask.JSON(c.Result), c.Error, milliseconds(c.Duration)})
		}
	}
	if r.Expected != nil {
		s.ExpectedCalls = new(len(*r.Expected))
	}
	v.account(&s, r)
	return s
}

func (v View) account(s *summary, r *transcript.Run) {
	var models []string
	for _, u := range r.Usage {
		if u.Model != "" {
			models = append(models, u.Model)
		}
	}
	slices.Sort(models)
	s.Models = masked(slices.Compact(models))
	if sum, complete := r.Tokens(); len(r.Usage) > 0 {
		s.Tokens = &tokens{sum.Input, sum.Output, sum.CacheRead, sum.CacheWrite, !complete}
	}
	if r.CostUSD != nil {
		s.CostSource = new("recorded")
	} else if usd, unknown := v.Prices.Cost(r.Usage); unknown != nil {
		s.Unpriced = masked(unknown)
	} else if s.Tokens != nil {
		s.CostUSD, s.CostSource = &usd, new("priced")
	}
}

func known(s string) *string {
	if s == "" {
		return nil
	}
	return new(mask.Text(s))
}

func masked(texts []string) []string {
	out := make([]string, len(texts))
	for i, s := range texts {
		out[i] = mask.Text(s)
	}
	return out
}

func milliseconds(d *time.Duration) *float64 {
	if d == nil {
		return nil
	}
	return new(float64(*d) / float64(time.Millisecond))
}
