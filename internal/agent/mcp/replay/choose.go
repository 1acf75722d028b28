package replay

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/text"
)

// choose returns the indexes of the calls that were meant for the server.
// A client may know a server by any name, so the tools decide where the name does not.
func (o catalog) choose(calls []transcript.Call) ([]int, error) {
	byServer := map[string][]int{}
	for i, call := range calls {
		if !check.IsOwnTool(call.Name) {
			byServer[server(call)] = append(byServer[server(call)], i)
		}
	}
	if len(byServer) == 0 {
		return nil, errors.New("the run has no call to replay; record a run that calls a tool, or remove `replay`")
	}
	if own := byServer[text.Fold(o.name)]; own != nil && o.name != "" {
		return own, nil
	}
	var best []string
	bestShare := 0.5
	for _, name := range slices.Sorted(maps.Keys(byServer)) {
		share := o.share(calls, byServer[name])
		switch {
		case name == "" && len(byServer) == 1 && share > 0:
			// The transcript does not tell servers apart.
			return byServer[name], nil
		case share > bestShare:
			best, bestShare = []string{name}, share
		case share == bestShare:
			best = append(best, name)
		}
	}
	switch len(best) {
	case 0:
		return nil, fmt.Errorf("nothing was replayed: no call of the run was to the server %q, whose tools are %s; check the command under `replay`",
			text.Excerpt(o.name, 80), text.Excerpt(strings.Join(slices.Sorted(maps.Keys(o.tools)), ", "), 300))
	case 1:
		return byServer[best[0]], nil
	}
	return nil, fmt.Errorf("the server %q could be any of the recorded servers %q; record it under the name that it gives itself", text.Excerpt(o.name, 80), best)
}

// share is the part of the tools called that the server has.
func (o catalog) share(calls []transcript.Call, indexes []int) float64 {
	called, offered := map[string]bool{}, map[string]bool{}
	for _, i := range indexes {
		called[calls[i].Name] = true
		if _, ok := o.tool(calls[i]); ok {
			offered[calls[i].Name] = true
		}
	}
	return float64(len(offered)) / float64(len(called))
}

// tool gives the server's name for a call's tool: hosts put the server's name before it.
func (o catalog) tool(call transcript.Call) (string, bool) {
	for _, name := range []string{call.Name, call.Name[len(prefix(call)):]} {
		if _, ok := o.tools[name]; ok {
			return name, true
		}
	}
	return "", false
}

func prefix(call transcript.Call) string {
	if rest, ok := strings.CutPrefix(call.Name, "mcp__"); ok && strings.Contains(rest, "__") {
		return call.Name[:len("mcp__")+strings.Index(rest, "__")+len("__")]
	}
	return ""
}

func server(call transcript.Call) string {
	if call.Server != "" {
		return text.Fold(call.Server)
	}
	return text.Fold(strings.TrimSuffix(strings.TrimPrefix(prefix(call), "mcp__"), "__"))
}
