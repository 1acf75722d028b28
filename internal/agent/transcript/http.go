package transcript

import (
	"cmp"
	"slices"
	"strings"
)

// Recorded HTTP traffic, as in VCR cassettes, HAR files and proxies' logs.

func isHTTPRequest(n *node) bool {
	return n.Get("method").IsString() && n.Get("url", "uri", "path") != nil
}

// otherEndpoint takes an exchange in which no model answers, though its request may hold messages.
func (f *finder) otherEndpoint(n *node) ([]*conversation, bool) {
	request, response := n.Get("request"), n.Get("response")
	if request == nil || response == nil {
		return nil, false
	}
	body := cmp.Or(response.Get("parsed_body", "body", "content"), response)
	if body = cmp.Or(body.Get("string", "text"), body); len(body.Raw) < 1024 {
		if counted := body.Inner(); counted.Get("input_tokens", "totalTokens") != nil && counted.Get("output_tokens", "outputTokens") == nil && len(counted.Kids) <= 3 {
			return nil, true
		}
	}
	path, _, _ := strings.Cut(cmp.Or(request.Get("url", "uri", "path"), n.Get("url", "path")).Str(), "?")
	switch path[strings.LastIndexAny(path, "/:")+1:] {
	case "count_tokens", "countTokens", "count-tokens", "input_tokens", "moderations", "conversations", "items", "input_items", "cachedContents":
		return nil, true
	case "embeddings":
		conv := &conversation{shape: exchange, line: n.Line, overHTTP: true, usageOnly: true}
		conv.readUsageOf(body.Inner(), 0)
		return []*conversation{conv}, true
	}
	return nil, false
}

// unanswered marks a recorded HTTP request whose response was not understood, or was an error.
func (conv *conversation) unanswered(n *node) {
	response := n.Get("response")
	if conv.shape != history || !conv.overHTTP || response == nil {
		return
	}
	conv.answer(&conversation{})
	status := response.Get("status_code", "status")
	if max(status.Int(), status.Get("code").Int()) < 400 {
		conv.cannotRead(response, "the response to this request was not understood; if it is compressed, record it decoded")
	}
}

// unknownExchange returns what may be calls or usage in an exchange that no reader knows, for the rest of its cassette to answer for.
func unknownExchange(n *node) *conversation {
	if !isHTTPRequest(n.Get("request")) {
		return nil
	}
	conv := &conversation{shape: exchange, line: n.Line, cassette: true, usageOnly: true}
	conv.search(n.Get("response"), "response", 0)
	conv.suspects = slices.DeleteFunc(conv.suspects, func(s suspect) bool { return s.input == 0 && s.id == "" })
	if len(conv.suspects) == 0 {
		return nil
	}
	return conv
}
