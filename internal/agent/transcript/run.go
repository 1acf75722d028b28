// Package transcript reads recorded agent runs, in any known format, into one Run.
package transcript

import (
	"encoding/json"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
)

// Run is one recorded attempt of an agent at one task. A nil pointer means "not recorded".
type Run struct {
	Place  diag.Place // where the run starts
	Format string     // such as "openai-chat"
	Task   string     // the value under Options.TaskKey, else the format's own task id, else ""
	Prompt string     // the first user message
	Answer string     // the last assistant text
	Calls  []Call

	Messages []Message          // in order, without those of subagents; see Turns
	Scores   map[string]float64 // given by the tool that made the run, such as Inspect or promptfoo

	// Unconfirmed is the calls that a traced model asked for, to tools that have no span. They may not have run.
	Unconfirmed []Call
	// Expectation is set if the file holds what an agent should do, rather than what one did.
	Expectation bool

	Schemas  map[string]json.RawMessage // each tool's recorded argument schema
	Expected *[]Call                    // the calls that the file itself expects; only Name and Args are set
	Reward   *float64

	Usage   []Usage  // one for each model request, or each model where only totals were recorded
	CostUSD *float64 // as recorded
	Latency *time.Duration

	// Unread says what in the run was not understood. A run that was read only
	// in part cannot be judged, so the gate counts it as errored.
	Unread []string
	Notes  []string // what a reader should know, though the run can be judged
}

// NoReply is the entry of Run.Unread for a run in which the model said nothing.
const NoReply = "the assistant neither answered nor called a tool"

// Call is one call of a tool.
type Call struct {
	ID       string // as the model or the client gave it; agents reuse ids, and some formats have none
	Name     string
	Args     json.RawMessage // valid JSON; arguments that were not become a JSON string
	Result   json.RawMessage // valid JSON: the tool's text parsed if it is JSON, else as a JSON string; nil if no result was recorded
	Error    bool            // only an explicit flag, never the result's wording
	Server   string          // the MCP server, where known
	Start    time.Time       // zero if not recorded
	Duration *time.Duration

	ArgsUnknown bool // the arguments were not recorded, and Args is null
	Batch       int  // equal for calls that the model asked for in one message, so in parallel; 0 if not recorded
	// Inputs has, for each time that an MCP server answered input_required, the inputResponses of the retry.
	Inputs []json.RawMessage
}

// Usage counts tokens. Input includes the cached ones, and Output the reasoning ones.
type Usage struct {
	Model        string
	Input        int64
	Output       int64
	CacheRead    int64
	CacheWrite   int64
	CacheWrite1h int64 // the part of CacheWrite kept for an hour

	Total   bool // the counts cover several requests, so they say nothing of one context's size
	Missing bool // stands for requests that recorded no usage, in a run where others did
}

// Tokens sums the run's usage. Where complete is false, some or all of the
// requests recorded none, and the sum is only a lower bound.
func (r *Run) Tokens() (total Usage, complete bool) {
	total = sum(r.Usage)
	total.Total = true
	return total, len(r.Usage) > 0 && !total.Missing
}

// Options says how to read a file.
type Options struct {
	TaskKey string // the key, or dotted path, in a run's envelope that names its task
	Format  string // one of Formats; a run in another format is marked as not read. Empty for any
	// Expectations allows files that hold expectations. Otherwise their runs are marked as not read.
	Expectations bool
	// Stop ends the reading when it is closed. A file of spans may be read for long before it yields a run.
	Stop <-chan struct{}
}
