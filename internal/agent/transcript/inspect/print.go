package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/text"
)

const shownCalls = 25

func (v View) print(w io.Writer, s summary) {
	row := func(label, value string) { fmt.Fprintf(w, "  %-9s %s\n", label, console.Safe(value)) }
	textRow := func(label string, value *string) {
		if value != nil {
			row(label, v.cut(text.OneLine(*value), 100))
		}
	}
	fmt.Fprintln(w, console.Safe(fmt.Sprintf("%s:%d  %s", s.File, s.Line, s.Format)))
	textRow("task", s.Task)
	textRow("prompt", s.Prompt)
	row("calls", s.callCounts())
	for i, c := range s.Calls {
		fmt.Fprintf(w, "  %8d. %s\n", i+1, console.Safe(v.callText(c)))
	}
	if more := s.ToolCalls - s.InputRetries - len(s.Calls); more > 0 {
		row("", fmt.Sprintf("and %s more; --full shows them", text.Grouped(more)))
	}
	textRow("answer", s.Answer)
	if s.Reward != nil {
		row("reward", strconv.FormatFloat(*s.Reward, 'g', -1, 64))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Scores)) {
		row("score", name+" "+strconv.FormatFloat(s.Scores[name], 'g', 4, 64))
	}
	if s.Expectation {
		row("note", "these are expectations, not a recording; list the file under `scenarios`")
	}
	row("tokens", s.tokenText())
	row("cost", v.costText(s))
	if s.LatencyMS != nil {
		row("latency", elapsed(*s.LatencyMS))
	}
	for _, note := range s.Notes {
		row("note", note)
	}
	for _, note := range s.Unread {
		row("NOT READ", note)
	}
	fmt.Fprintln(w)
}

func printTotal(w io.Writer, runs, unread int) {
	if unread == 0 {
		fmt.Fprintf(w, "%s, read in full.\n", text.Count(runs, "run"))
		return
	}
	fmt.Fprintf(w, "%s; %s read only in part, which the gate counts as an error.\n", text.Count(runs, "run"), text.Grouped(unread))
}

func (v View) cut(s string, n int) string {
	if v.Full {
		return s
	}
	return text.Excerpt(s, n)
}

func (s summary) callCounts() string {
	counts := text.Grouped(s.ToolCalls - s.InputRetries)
	if s.InputRetries > 0 {
		counts += " in " + text.Count(s.ToolCalls, "request")
	}
	if s.ToolErrors > 0 {
		counts += ", " + text.Grouped(s.ToolErrors) + " failed"
	}
	if s.ExpectedCalls != nil {
		counts += "; the file expects " + text.Grouped(*s.ExpectedCalls)
	}
	return counts
}

func (v View) callText(c call) string {
	args := v.cut(compact(c.Args), 60)
	if c.ArgsUnknown {
		args = "(arguments not recorded)"
	}
	line := c.Name + " " + args + " → "
	if c.Server != "" {
		line = c.Server + ": " + line
	}
	if c.Error {
		line += "ERROR "
	}
	if len(c.Result) == 0 {
		return line + "(no result recorded)"
	}
	line += v.cut(compact(c.Result), 50)
	if c.LatencyMS != nil {
		line += " (" + elapsed(*c.LatencyMS) + ")"
	}
	return line
}

func compact(raw json.RawMessage) string {
	var b bytes.Buffer
	if json.Compact(&b, raw) != nil {
		return string(raw)
	}
	return b.String()
}

func (s summary) tokenText() string {
	t := s.Tokens
	if t == nil {
		return "not recorded"
	}
	line := text.Grouped(int(t.Input)) + " in"
	if t.CacheRead+t.CacheWrite > 0 {
		line += fmt.Sprintf(" (%s read from the cache, %s written to it)", text.Grouped(int(t.CacheRead)), text.Grouped(int(t.CacheWrite)))
	}
	line += ", " + text.Grouped(int(t.Output)) + " out"
	if len(s.Models) > 0 {
		line += "; " + strings.Join(s.Models, ", ")
	}
	if t.Partial {
		line = "at least " + line
	}
	return line
}

func (v View) costText(s summary) string {
	if s.CostUSD != nil {
		amount := fmt.Sprintf("$%.4f", *s.CostUSD)
		if *s.CostUSD < 0.01 {
			amount = fmt.Sprintf("$%.6f", *s.CostUSD)
		}
		switch {
		case *s.CostSource == "recorded":
			return amount + ", as recorded"
		case v.Prices.Fingerprint() != "":
			return amount + ", at your prices and those of " + v.Prices.Dated()
		}
		return amount + ", at the prices of " + v.Prices.Dated()
	}
	line := "unknown"
	for _, name := range s.Unpriced {
		switch name {
		case price.NoUsage:
			line += "; some requests recorded no usage"
		case price.NoModel:
			line += "; the model was not recorded"
		default:
			line += "; no price for " + name + " (give one with --prices)"
		}
	}
	return line
}

// elapsed writes a time to about three digits.
func elapsed(ms float64) string {
	d := time.Duration(ms * float64(time.Millisecond))
	return d.Round(min(time.Duration(math.Pow10(int(math.Log10(max(float64(d), 100)))-2)), time.Second)).String()
}
