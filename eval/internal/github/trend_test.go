package github_test

import (
	"strings"
	"testing"
)

func TestTrendInTheComment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"evalgate.yaml": strings.Replace(config, "triage", `"@team"`, 1) + "      max_drop: {accuracy: 0.04}\n"})
	patient := with{"trend-timeout": "5m"}
	deep := func(p *pull) trigger {
		e := w.pullRequest(p)
		e.depth = 21
		return e
	}
	w.commit("main", nil)
	p := w.open(nil)
	w.run(deep(p), patient).exits(0)
	lacks(t, w.commentsOn(p, 1).body, "Trend") // nothing has moved

	w.commit("main", tickets(1))
	accepted := w.commit("main", tickets(1, 2, 3))
	w.commit("main", tickets(1, 2, 3, 4))
	p = w.open(tickets(1, 2, 3, 4, 5))
	o := w.run(deep(p), patient).exits(0)
	line := "`██▆▃▁` @\u200bteam: accuracy fell 13.3 points over 5 commits (100.0% → 86.7%); 1 accepted drop (latest: " + accepted[:7] + "). With this change: 83.3%"
	has(t, w.commentsOn(p, 1).body, "**Trend on main**", line)
	has(t, o.summary, line)

	// Without the history, or the time to read it, the gate is as it was.
	lacks(t, w.run(w.pullRequest(p), patient).exits(0).summary, "Trend")
	lacks(t, w.run(deep(p), with{"trend-timeout": "0"}).exits(0).summary, "Trend")
	w.run(deep(p), with{"trend-timeout": "1us"}).exits(0, "no trend")
	lacks(t, w.commentsOn(p, 1).body, "Trend")
	w.run(deep(p), with{"trend-timeout": "soon"}).exits(2, "`trend-timeout` is \"soon\"")
}
