package modelcalls

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// object is the agent's JSON.
type object = map[string]any

// call is one request with its response.
type call struct {
	Turn     int    `json:"turn,omitempty"`
	Endpoint string `json:"endpoint"`

	// In a file, a request leaves out what it repeats from the one before it.
	Same      []string       `json:"same,omitempty"`       // whole fields
	SameFirst map[string]int `json:"same_first,omitempty"` // the first items of a list
	Request   object         `json:"request,omitempty"`

	Answers   string          `json:"request_hash,omitempty"` // of the request that the model was given
	LatencyMS int64           `json:"latency_ms"`
	Status    int             `json:"status,omitempty"` // if not 200
	Response  json.RawMessage `json:"response,omitempty"`
	Events    []event         `json:"events,omitempty"` // in place of Response, if it was streamed

	key      key
	position int    // in its trial's file, from 1; 0 if it is new or shared
	path     string // of a shared call
}

// event is one server-sent event.
type event struct {
	Name string          `json:"event,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
	Text string          `json:"text,omitempty"` // data that is not JSON, such as [DONE]
}

func parseEvents(stream []byte) (events []event) {
	for block := range strings.SplitSeq(strings.ReplaceAll(string(stream), "\r\n", "\n"), "\n\n") {
		var e event
		var data []string
		for line := range strings.SplitSeq(block, "\n") {
			switch field, value, _ := strings.Cut(line, ":"); field {
			case "event":
				e.Name = strings.TrimSpace(value)
			case "data":
				data = append(data, strings.TrimSpace(value))
			}
		}
		if e.Text = strings.Join(data, " "); json.Valid([]byte(e.Text)) {
			e.Data, e.Text = compact([]byte(e.Text)), ""
		}
		if data != nil && e.Name != "ping" {
			events = append(events, e)
		}
	}
	return events
}

// isComplete rejects an error that came with status 200, and a stream that stopped early.
func (c *call) isComplete() bool {
	failed := func(data []byte) bool {
		v := gjson.GetManyBytes(data, "error", "type", "choices.0.finish_reason")
		return v[0].Type != gjson.Null || v[1].Str == "error" || v[1].Str == "response.failed" || v[2].Str == "error"
	}
	if c.Events == nil {
		return c.Response != nil && (c.Status != 0 || !failed(c.Response))
	}
	ends := func(e event) bool {
		v := gjson.GetManyBytes(e.Data, "type", "choices.0.finish_reason")
		return e.Text == "[DONE]" || v[1].Str != "" || slices.Contains([]string{"message_stop", "response.completed", "response.incomplete"}, v[0].Str)
	}
	return slices.ContainsFunc(c.Events, ends) && !slices.ContainsFunc(c.Events, func(e event) bool { return failed(e.Data) })
}

// body is the same when recording and replaying, so that the agent cannot tell them apart.
func (c *call) body() []byte {
	if c.Events == nil {
		return c.Response
	}
	var out []byte
	for _, e := range c.Events {
		if e.Name != "" {
			out = append(out, "event: "+e.Name+"\n"...)
		}
		out = append(out, "data: "+string(e.Data)+e.Text+"\n\n"...)
	}
	return out
}

func (c *call) write(w http.ResponseWriter) {
	if w.Header().Set("Content-Type", "application/json"); c.Events != nil {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	w.WriteHeader(cmp.Or(c.Status, http.StatusOK))
	_, _ = w.Write(c.body()) // the agent may have gone
}

// decode keeps numbers as they were written.
func decode(data []byte, into any) error {
	if !json.Valid(data) {
		return json.Unmarshal(data, into) // for its error
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// encode sorts keys. Its values all came from JSON, so it cannot fail.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

func compact(valid []byte) json.RawMessage {
	if valid == nil {
		return nil
	}
	var out bytes.Buffer
	_ = json.Compact(&out, valid)
	return bytes.ToValidUTF8(out.Bytes(), []byte("\uFFFD"))
}
