package transcript

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

const formatInspect = "inspect"

// inspectReader reads the logs of Inspect AI. Each epoch of a sample is a run, whose task is the sample's id.
type inspectReader struct{ base }

func (inspectReader) record(f *finder, n *node) (convs []*conversation, ok bool) {
	if f.isInspectSample(n) {
		return f.identified(inspectSample(n, f.inspectStatus), n), true
	}
	samples := n.Get("samples")
	if !samples.IsList() || !f.isInspectSample(samples.First()) {
		return nil, false
	}
	for sample := range samples.All {
		convs = append(convs, f.identified(inspectSample(sample, n.Get("status").Str()), sample)...)
	}
	return convs, true
}

func (f *finder) isInspectSample(n *node) bool {
	return n.Get("messages").IsList() && (f.Format == formatInspect && n.Get("id") != nil ||
		n.Get("epoch") != nil && n.Get("id") != nil && n.Get("output", "target", "events", "scores") != nil)
}

// inspectSample reads a sample of a log with the given status.
func inspectSample(n *node, status string) *conversation {
	conv := &conversation{format: formatInspect, line: n.Line}
	conv.task, conv.latency = n.Get("id").Text(), duration(n.Get("total_time"), time.Second)
	conv.input(n.Get("messages"))
	log := inspectEvents{attachments: n.Get("attachments"), scorers: map[string]bool{}, scorerUsage: map[string][]Usage{}}
	log.read(cmp.Or(n.Get("events"), n.Get("transcript").Get("events")))
	conv.takeCalls(&log.conversation)
	if conv.mergeDetails(&log.conversation); len(log.usages) > 0 {
		conv.markCounted(0)
	}
	for usage := range n.Get("model_usage").All {
		for _, total := range conv.usage(usage, usage.Key) {
			conv.totals = append(conv.totals, asTotals(total.beyond(sum(log.scorerUsage[usage.Key])))...)
		}
	}
	for score := range n.Get("scores").All {
		conv.inspectScore(score.Key, score.Get("value"))
	}
	if failure := n.Get("error"); failure.IsSet() {
		conv.cannotRead(failure, "this sample ended in an error: %s", excerpt(cmp.Or(failure.Get("message"), failure).Text()))
	} else if status != "" && status != "success" {
		conv.cannotRead(n, "the log has the status %q, so samples may be missing; finish it with `inspect eval-retry`", excerpt(status))
	}
	conv.accountForResponse(n, "messages", "events", "transcript", "output", "scores", "model_usage", "role_usage", "attachments",
		"input", "metadata", "store", "error_retries", "events_data", "timelines", "limit", "choices")
	return conv
}

// takeCalls uses the events in place of the messages if they show further calls, as of subagents or before a compaction.
func (conv *conversation) takeCalls(log *conversation) {
	ids := map[string]bool{}
	for _, e := range conv.events {
		ids[e.id] = true
	}
	if !slices.ContainsFunc(log.events, func(e event) bool { return e.kind == toolCall && !ids[e.id] }) {
		return
	}
	var events []event
	if i := slices.IndexFunc(conv.events, func(e event) bool { return e.kind == userText }); i >= 0 {
		events = append(events, conv.events[i])
	}
	events, ids = append(events, log.events...), map[string]bool{}
	for _, e := range log.events {
		ids[e.id] = true
	}
	last := lastOutput(conv.events)
	for i, e := range conv.events {
		if e.kind == toolCall && !ids[e.id] || e.kind == toolResult || e.kind == modelText && i == last {
			events = append(events, e)
		}
	}
	conv.events = events
}

// inspectScore converts a value as Inspect's own metrics do.
func (conv *conversation) inspectScore(name string, value *node) {
	if v, ok := map[string]float64{"c": 1, "p": 0.5, "i": 0, "n": 0, "yes": 1, "no": 0, "true": 1, "false": 0}[strings.ToLower(value.Str())]; ok {
		conv.scores = put(conv.scores, name, v)
	} else if !value.IsObject() {
		conv.addScores(name, value)
	} else {
		for member := range value.All {
			conv.inspectScore(name+"."+member.Key, member)
		}
	}
}

// inspectEvents collects the calls and the usage in a sample's events, apart from those of its scorers.
type inspectEvents struct {
	conversation
	attachments *node
	scorers     map[string]bool // the ids of spans
	scoring     bool            // older logs have steps in place of spans
	scorerUsage map[string][]Usage
	called      map[string]bool
}

func (log *inspectEvents) read(events *node) {
	for n := range events.All {
		isScorer := log.scoring || log.scorers[n.Get("span_id").Str()] || n.Get("origin").Str() == "scorer" || n.Get("role").Str() == "grader"
		switch kind, id := n.Get("event").Str(), n.Get("id").Text(); {
		case kind == "span_begin":
			log.scorers[id] = strings.HasPrefix(n.Get("type").Str(), "scorer") || log.scorers[n.Get("parent_id").Str()]
		case kind == "step" && n.Get("type").Str() == "scorer":
			log.scoring = n.Get("action").Str() == "begin"
		case kind == "model" && isScorer:
			model := n.Get("model").Str()
			log.scorerUsage[model] = append(log.scorerUsage[model], log.usage(n.Get("output").Get("usage"), model)...)
		case isScorer:
		case kind == "model":
			log.modelEvent(n)
		case kind == "tool":
			if !log.called[id] {
				log.addCall(log.resolved(n))
			}
			log.read(n.Get("events"))
			log.events = append(log.events, event{kind: toolResult, id: id, value: log.resolved(n.Get("result")), failed: n.Get("error").IsSet()})
		case kind == "subtask":
			log.read(n.Get("events"))
		}
	}
}

func (log *inspectEvents) modelEvent(n *node) {
	from, output := len(log.events), n.Get("output")
	if message := log.resolved(output.Get("choices").First().Get("message")); message != nil {
		log.assistant(message, message.Get("content"))
	}
	for _, e := range log.events[from:] {
		log.called = put(log.called, e.id, true)
	}
	log.tools = append(log.tools, n.Get("tools"))
	if !n.Get("error").IsSet() || output.Get("usage") != nil {
		usage := output.Get("usage")
		log.usages = append(log.usages, usageRecord{usage: log.usage(usage, n.Get("model").Str()), cost: dollars(usage.Get("total_cost"))})
	}
}

var attachment = regexp.MustCompile(`"attachment://\w+"`)

// resolved puts back the long texts that events keep in the sample's attachments.
func (log *inspectEvents) resolved(n *node) *node {
	if n == nil || !strings.Contains(n.Raw, `"attachment://`) {
		return n
	}
	whole, err := jsontree.Parse(attachment.ReplaceAllStringFunc(n.Raw, func(link string) string {
		return cmp.Or(log.attachments.Get(link[len(`"attachment://`):len(link)-1]), &node{Raw: link}).Raw
	}), n.Line)
	if err != nil {
		return n
	}
	return whole
}
