package modelcalls

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// Exchange is a request of the agent's with the response that it got.
type Exchange struct {
	Turn    int
	request []byte // as it was sent now, so that tool results are today's
	call    *call
}

// Traffic is what a trial's model calls show of it.
type Traffic struct {
	Calls   map[int][]transcript.Call // by turn
	Schemas map[string]json.RawMessage
	Usage   []transcript.Usage
	CostUSD *float64         // if the provider stated it for every request
	Latency time.Duration    // the recorded latencies, added up
	Unread  map[int][]string // by turn, what was not understood, so that Calls may lack some
}

// Read takes the calls and usage from each response, and the calls' results from later requests. A request
// alone adds no call: it may repeat earlier turns, or hold examples that the model never made.
func Read(exchanges []Exchange) Traffic {
	t := Traffic{Calls: map[int][]transcript.Call{}, Schemas: map[string]json.RawMessage{}, Unread: map[int][]string{}}
	var conversation []byte
	cost, priced, seen := 0.0, len(exchanges) > 0, map[string]bool{}
	for i, e := range exchanges {
		t.Latency += time.Duration(e.call.LatencyMS) * time.Millisecond
		if e.call.Status != 0 {
			continue
		}
		if !e.generates() {
			if strings.HasSuffix(e.call.Endpoint, "/embeddings") {
				t.Usage, priced = append(t.Usage, orMissing(transcript.ResponseUsage(e.call.Response))...), false
			}
			continue
		}
		id := gjson.GetBytes(e.call.Response, "id").Str
		if seen[id] && strings.HasPrefix(e.call.Endpoint, "GET ") { // a stored response that was fetched again
			continue
		}
		seen[id] = id != ""
		run := e.read()
		for _, c := range run.Calls {
			c.Batch = i + 1
			t.Calls[e.Turn] = append(t.Calls[e.Turn], c)
		}
		t.Usage, t.Unread[e.Turn] = append(t.Usage, orMissing(run.Usage)...), append(t.Unread[e.Turn], run.Unread...)
		cost, priced = cost+*cmp.Or(run.CostUSD, new(0.0)), priced && run.CostUSD != nil
		conversation = append(conversation, e.record(e.request)...)
	}
	if priced && cost > 0 {
		t.CostUSD = &cost
	}
	if len(t.Calls) > 0 {
		t.addResults(conversation)
	}
	return t
}

func orMissing(usage []transcript.Usage) []transcript.Usage {
	if len(usage) == 0 {
		return []transcript.Usage{{Missing: true}}
	}
	return usage
}

// generates reports whether the response is a model's reply. A background response counts once, when it is done.
func (e Exchange) generates() bool {
	endpoint := e.call.Endpoint
	if strings.Contains(endpoint, "/responses") && e.call.Events == nil {
		var response struct{ Object, Status string }
		_ = json.Unmarshal(e.call.Response, &response) // another shape is no reply
		return response.Object != "list" && !strings.HasSuffix(endpoint, "/input_tokens") && response.Status != "queued" && response.Status != "in_progress"
	}
	return strings.HasSuffix(endpoint, "completions") || strings.HasSuffix(endpoint, "/messages") || strings.Contains(endpoint, "/responses")
}

// record is the exchange as a line of a request log.
func (e Exchange) record(request []byte) []byte {
	response := e.call.body()
	if e.call.Events != nil {
		response = encode(string(response))
	}
	if len(request) == 0 {
		return slices.Concat([]byte(`{"response":`), response, []byte("}\n"))
	}
	return slices.Concat([]byte(`{"request":`), compact(request), []byte(`,"response":`), response, []byte("}\n"))
}

// read reads the response alone.
func (e Exchange) read() (all transcript.Run) {
	if v := gjson.GetManyBytes(e.call.Response, "object", "output.0"); v[0].Str == "response" && !v[1].Exists() { // the readers know a Responses reply by its items
		return transcript.Run{Usage: transcript.ResponseUsage(e.call.Response)}
	}
	notRead := func(cause string) {
		all.Unread = append(all.Unread, "in the response to "+e.call.Endpoint+", "+cause+"; have the program report its `calls`")
	}
	for run, err := range transcript.ReadBytes(e.call.Endpoint, e.record(nil), transcript.Options{}) {
		if err != nil {
			notRead("the format is unknown")
			continue
		}
		all.Calls, all.Usage, all.CostUSD = append(all.Calls, run.Calls...), append(all.Usage, run.Usage...), run.CostUSD
		for _, note := range run.Unread {
			// An empty reply is no transcript, but it is an ordinary step of an agent.
			if cause, _, _ := strings.Cut(strings.TrimPrefix(note, "line 1: "), "; "); note != transcript.NoReply {
				notRead(cause)
			}
		}
	}
	model, _ := e.call.Request["model"].(string)
	for i := range all.Usage {
		all.Usage[i].Model = cmp.Or(all.Usage[i].Model, model)
	}
	return all
}

// addResults pairs each call with the same call in the whole conversation, where the readers have found its result.
func (t *Traffic) addResults(conversation []byte) {
	signature := func(c transcript.Call) string {
		var args any
		_ = decode(c.Args, &args) // the readers give valid JSON
		return c.Name + string(encode(args))
	}
	answered := map[string][]transcript.Call{}
	for run, err := range transcript.ReadBytes("model calls", conversation, transcript.Options{}) {
		if err != nil {
			continue // the results stay unknown, and a check of one fails
		}
		maps.Copy(t.Schemas, run.Schemas)
		for _, c := range run.Calls {
			if c.Result != nil {
				answered[signature(c)] = append(answered[signature(c)], c)
			}
		}
	}
	for _, turn := range slices.Sorted(maps.Keys(t.Calls)) {
		for i := range t.Calls[turn] {
			c := &t.Calls[turn][i]
			if found := answered[signature(*c)]; len(found) > 0 {
				c.Result, c.Error, answered[signature(*c)] = found[0].Result, found[0].Error, found[1:]
			}
		}
	}
}
