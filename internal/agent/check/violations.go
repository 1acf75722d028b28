package check

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/text"
)

func (b before) violation(r *recording) string {
	then := r.byName[b.Then]
	if b.Optional {
		then = r.possibleCalls(b.Then)
	}
	switch {
	case len(then) == 0 && b.Optional:
		return ""
	case len(then) == 0:
		return fmt.Sprintf("%s was never called; the run called %s", b.Then, r.called(0, len(r.Calls)))
	case slices.ContainsFunc(r.between(b.First, 0, then[0]), func(call int) bool { return !r.Calls[call].Error }):
		return ""
	}
	return fmt.Sprintf("no call of %s succeeded before %s", b.First, r.show(then[0]))
}

// first returns the first finding about a call, and how many more there are.
func (r *recording) first(finding func(call int) string) string {
	first, more := "", -1
	for _, call := range r.work {
		if found := finding(call); found != "" {
			if more++; more == 0 {
				first = found
			}
		}
	}
	if more > 0 {
		return fmt.Sprintf("%s; the first: %s", text.Count(more+1, "call"), first)
	}
	return first
}

func (r *recording) resultMatching(re *regexp.Regexp) string {
	return r.first(func(call int) string {
		if r.Calls[call].Result == nil {
			return r.callProblem(call)
		}
		if result := decode(r.Calls[call].Result); re.MatchString(expression.Text(result)) {
			return fmt.Sprintf("calls[%d] %s gave %s", call, shortName(r.Calls[call].Name), expression.Show(result))
		}
		return ""
	})
}

// repeatedOver counts over the whole run, so that a loop of several calls is seen too.
func (r *recording) repeatedOver(limit int) string {
	counts := map[string]int{}
	worst, most := 0, 0
	for _, call := range r.work {
		key := expression.Key([]any{r.Calls[call].Server, r.Calls[call].Name, r.arguments(call)})
		if counts[key]++; counts[key] > most {
			worst, most = call, counts[key]
		}
	}
	if most <= limit {
		return ""
	}
	r.needArguments(worst)
	return fmt.Sprintf("%d times, the last being %s", most, r.show(worst))
}
