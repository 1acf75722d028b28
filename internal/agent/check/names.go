package check

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// aliases lists the names by which an author may know a call's tool, the
// recorded one first. Hosts put the MCP server's name before the tool's.
func aliases(call transcript.Call) []string {
	names := []string{call.Name}
	for name, found := call.Name, true; found && len(names) < 8; {
		if name, found = cutServer(name, call.Server); found {
			names = append(names, name)
		}
	}
	if call.Server != "" && len(names) == 1 {
		names = append(names, call.Server+"."+call.Name, "mcp__"+call.Server+"__"+call.Name)
	}
	return names
}

// cutServer drops one prefix. In mcp_a_b_c the server is taken to be a alone,
// unless it is known: else mcp_github_delete_issue would pass for a tool named issue.
func cutServer(name, server string) (tool string, found bool) {
	switch {
	case strings.HasPrefix(name, "mcp__"):
		_, tool, _ = strings.Cut(name[len("mcp__"):], "__")
	case server != "" && strings.HasPrefix(name, "mcp_"+server+"_"):
		tool = name[len("mcp_"+server+"_"):]
	case strings.ContainsAny(name, "./:"):
		tool = name[strings.IndexAny(name, "./:")+1:]
	case strings.HasPrefix(name, "mcp_"):
		_, tool, _ = strings.Cut(name[len("mcp_"):], "_")
	default:
		_, tool, _ = strings.Cut(name, "__")
	}
	return tool, tool != ""
}

// The workflow server's tools that the checker reads.
const (
	loadTool   = "load_workflow"
	resetTool  = "reset_workflow"
	reportTool = "report_step_result"
)

// ownTool returns which of the workflow server's tools a name stands for, or "".
func ownTool(name string) string {
	for _, tool := range [...]string{loadTool, resetTool, reportTool, "execute_workflow_step", "get_workflow_state", "get_workflow_template"} {
		if prefix, ok := strings.CutSuffix(name, tool); ok {
			// These names are distinctive, so here a server's name may hold underscores.
			if prefix == "" || strings.HasPrefix(prefix, "mcp_") && strings.HasSuffix(prefix, "_") || slices.Contains(aliases(transcript.Call{Name: name}), tool) {
				return tool
			}
		}
	}
	for _, tool := range [...]string{"__start_workflow", "__complete_step", "__generate_diagram", "__rewind", "__list_runs", "__resume_workflow"} {
		// mcp__ci__list_runs is some other server's tool: it names no workflow.
		if prefix, ok := strings.CutSuffix(name, tool); ok && prefix != "" && (!strings.HasPrefix(prefix, "mcp__") || strings.Count(prefix, "__") > 1) {
			return tool
		}
	}
	return ""
}

// IsOwnTool reports whether a name, prefixed or not, is one of the workflow server's tools.
func IsOwnTool(name string) bool { return ownTool(name) != "" }
