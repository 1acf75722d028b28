package transcript

import (
	"slices"
	"strings"
)

// tokenCounts holds the numbers of one usage record, by what they mean. Providers name them
// differently, and disagree on whether cached and reasoning tokens are part of the input and output.
type tokenCounts struct {
	input, output, total    int64
	read, write, write1h    int64
	reasoning               int64
	largestPart             int64 // of the details whose meaning is not known
	moreInput, moreOutput   int64 // counted apart by every provider that uses their names
	hasInput, hasOutput     bool
	cacheApart, cacheInside bool // what the names suggest
	unknown                 []*node
}

// plainName drops the letter case and the separators of a key.
func plainName(key string) string {
	name := make([]byte, 0, 48)
	for i := range len(key) {
		if c := key[i]; c != '_' && c != '.' && c != '-' {
			name = append(name, c|0x20)
		}
	}
	return string(name)
}

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

func count(n *node) int64 { return min(max(n.Int(), 0), 1<<50) }

func countTokens(n *node) (c tokenCounts) {
	for member := range n.All {
		c.add(plainName(member.Key), member)
	}
	return c
}

// add takes a member of a usage record, under the plain name of its whole path.
func (c *tokenCounts) add(name string, n *node) {
	if n.IsObject() || n.IsList() {
		c.cacheInside = c.cacheInside || name == "prompttokensdetails" || name == "inputtokensdetails"
		// Iterations are read apart. The others repeat the counts, or count something else.
		if !slices.Contains([]string{"iterations", "raw", "billedunits", "servertooluse", "servertoolusage"}, name) && (n.IsObject() || !strings.Contains(name, "details")) {
			for member := range n.All {
				c.add(name+plainName(member.Key), member)
			}
		}
		return
	}
	if v, isNumber := n.Float(); !isNumber || v < 0 {
		return
	}
	v := count(n)
	switch name {
	case "prompttokens", "tokenssent", "totalprompttokens", "prompttokencount", "prompt", "promptevalcount":
		c.input, c.hasInput, c.cacheInside = max(c.input, v), true, true
	case "inputtokens", "input", "requesttokens", "totalinputtokens", "inputtokencount", "inputtokenstotal", "tokensinputtokens":
		c.input, c.hasInput = max(c.input, v), true
	case "outputtokens", "completiontokens", "tokensreceived", "totalcompletiontokens", "candidatestokencount", "responsetokens", "responsetokencount",
		"completion", "output", "evalcount", "totaloutputtokens", "outputtokencount", "outputtokenstotal", "tokensoutputtokens":
		c.output, c.hasOutput = max(c.output, v), true
	case "totaltokens", "totaltokencount", "total", "tokens":
		c.total = max(c.total, v)
	case "tooluseprompttokencount", "totaltoolusetokens", "tool", "citationtokens":
		c.moreInput += v
	case "thoughtstokencount", "totalthoughttokens", "thoughts", "experimentalreasoningtokens":
		c.moreOutput += v
	default:
		if v > 0 && !c.addPart(name, v) {
			c.unknown = append(c.unknown, n)
		}
	}
}

// addPart takes a number that is a part of the input or the output, or no count of tokens, and reports whether it is.
func (c *tokenCounts) addPart(name string, v int64) bool {
	switch {
	case countsNoTokens(name) || containsAny(name, "audio", "image", "video", "text", "prediction", "miss", "nocache", "noncached", "uncached", "5m"):
	case strings.Contains(name, "1h"):
		c.write1h = max(c.write1h, v)
	case strings.Contains(name, "cach"):
		c.cacheApart = c.cacheApart || containsAny(name, "cachereadinput", "cachecreationinput", "cachewriteinput") && !strings.Contains(name, "details")
		switch {
		case containsAny(name, "creation", "write"):
			c.write = max(c.write, v)
		case containsAny(name, "read", "hit", "cached"):
			c.read = max(c.read, v)
		default:
			return false
		}
	case containsAny(name, "reasoning", "thinking", "thought"):
		c.reasoning = max(c.reasoning, v)
	default:
		c.largestPart = max(c.largestPart, v)
		return containsAny(name, "details", "systeminstruction")
	}
	return true
}

// countsNoTokens knows the times, prices, limits and other counts that stand among the tokens.
func countsNoTokens(name string) bool {
	return strings.HasSuffix(name, "ms") || strings.HasSuffix(name, "id") || strings.HasSuffix(name, "ratio") || containsAny(name, "time", "second", "persec", "duration", "latency", "ttft", "cost", "price", "usd", "credit",
		"max", "limit", "budget", "window", "remaining", "percent", "requests", "calls", "queries", "sources", "searches", "tools", "tooluses", "turn", "steps", "characters", "bytes", "version", "index")
}

// reconcile makes the counts add up. It returns the first unknown count that cannot be a part of the known ones.
func (c tokenCounts) reconcile() (u Usage, complete bool, unknown *node) {
	u = Usage{Input: c.input + c.moreInput, Output: c.output + c.moreOutput, CacheRead: c.read, CacheWrite: max(c.write, c.write1h), CacheWrite1h: c.write1h}
	if c.total > 0 && c.total == c.input+c.output { // this writer has added the thoughts already
		u.Output = c.output
	}
	if cached := u.CacheRead + u.CacheWrite; c.hasInput && (c.cacheApart && !c.cacheInside || cached > u.Input || c.total == u.Input+u.Output+cached) {
		u.Input += cached
	}
	if c.reasoning > u.Output {
		u.Output += c.reasoning
	}
	addsUp := c.total > 0 && c.total <= u.Input+u.Output
	for _, n := range c.unknown {
		if unknown == nil && (!addsUp || count(n) > c.total || strings.Contains(plainName(n.Key), "cach")) {
			unknown = n
		}
	}
	// What only the total shows is thinking, unless the input is what was left out.
	switch rest := max(c.total-u.Input-u.Output, 0); {
	case c.hasInput:
		u.Output += rest
	case c.hasOutput:
		u.Input += rest
	}
	complete = c.hasInput && c.hasOutput || c.total > 0 && (c.hasInput || c.hasOutput) || c.total+u.Input+u.Output == 0
	return u, complete && c.largestPart <= max(u.Input, u.Output, c.total), unknown
}
