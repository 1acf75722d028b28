package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/text"
)

// report is the agent's own account of a step, from a call of report_step_result.
type report struct {
	call      int
	step      int
	status    string
	message   string
	claims    []claim
	variables map[string]any
}

type claim struct {
	wording string
	passed  bool
}

func (p report) passed() bool {
	return slices.Contains([]string{"passed", "pass", "success"}, p.status)
}

// readReport reads a report, unless the server refused it or would have.
func (r *recording) readReport(call int) (report, bool) {
	args, _ := r.arguments(call).(map[string]any)
	step, err := strconv.Atoi(expression.Text(args["step_number"]))
	status, _ := args["status"].(string)
	p := report{call: call, step: step, status: text.Fold(status)}
	// A format without an error flag still shows a refusal in the server's reply.
	reply, _ := decode(r.Calls[call].Result).(map[string]any)
	if r.Calls[call].Error || err != nil || status == "" || p.passed() && reply["success"] == false {
		return report{}, false
	}
	p.message, _ = args["error_message"].(string)
	p.variables, _ = unquoted(args["output_variables"]).(map[string]any)
	results, _ := unquoted(args["assertion_results"]).([]any)
	for _, item := range results {
		result, _ := item.(map[string]any)
		assertion, _ := result["assertion"].(string)
		p.claims = append(p.claims, claim{wording(assertion), strings.EqualFold(expression.Text(result["passed"]), "true")})
	}
	return p, true
}

// unquoted parses a list or object that a model sent as a string.
func unquoted(v any) any {
	if s, ok := v.(string); ok {
		return decode([]byte(s))
	}
	return v
}

// claimsOn says what the agent claimed of each assertion; nil where it said nothing.
// A claim is found by its wording, or by its position if the agent reworded it.
func (p report) claimsOn(assertions []assertion) []*claim {
	byWording, known := map[string]*claim{}, map[string]bool{}
	for i, c := range p.claims {
		byWording[c.wording] = &p.claims[i]
	}
	claims := make([]*claim, len(assertions))
	for i, a := range assertions {
		key := wording(a.check.Text)
		claims[i], known[key] = byWording[key], true
	}
	for i, c := range p.claims {
		if len(p.claims) == len(assertions) && claims[i] == nil && !known[c.wording] {
			claims[i] = &p.claims[i]
		}
	}
	return claims
}
