package issuelabel

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

const marker = "<!-- evalgate triage 1 -->\n"

// explain is the evidence as Markdown. It is the same in a re-run, since it does not say what this run added.
func explain(p plan, duplicates []int) string {
	var b strings.Builder
	predicted := code(cmp.Or(strings.Join(p.predicted.Labels, ", "), p.predicted.Category))
	if p.predicted.Confidence > 0 {
		predicted += fmt.Sprintf(" (%.0f%% confident)", min(99, 100*p.predicted.Confidence))
	}
	switch {
	case p.category != p.predicted.Category:
		fmt.Fprintf(&b, "**Category:** %s, by the issue's label. The classifier said %s", code(p.category), predicted)
	case p.unsure:
		fmt.Fprintf(&b, "**Category:** unsure. The best guess is %s", predicted)
	default:
		fmt.Fprintf(&b, "**Category:** %s", predicted)
	}
	var evidence []string
	for _, e := range p.predicted.Evidence {
		evidence = append(evidence, code(e.Term))
	}
	if p.predicted.Reason != "" {
		evidence = append(evidence, code(p.predicted.Reason))
	}
	if evidence != nil {
		b.WriteString(", because of " + strings.Join(evidence, ", "))
	}
	var nearest []string
	for _, n := range p.predicted.Nearest {
		nearest = append(nearest, code(n.String()))
	}
	if nearest != nil {
		b.WriteString("\n\n**Nearest training cases:** " + strings.Join(nearest, ", "))
	}
	if !p.unsure {
		fmt.Fprintf(&b, "\n\n**Priority:** P%d, with %s\n", p.routed.Priority, text.Count(p.routed.Score, "point"))
		for _, hit := range p.routed.Hits {
			fmt.Fprintf(&b, "\n- %+d %s", hit.Points, code(hit.Why))
		}
	}
	if p.humanWhy != "" {
		b.WriteString("\n\n**Needs a human:** " + code(p.humanWhy))
	}
	if len(duplicates) > 0 {
		b.WriteString("\n\n**Likely duplicates:**\n")
	}
	for _, number := range duplicates {
		fmt.Fprintf(&b, "\n- #%d", number) // in a list, GitHub shows the title and state
	}
	return b.String() + "\n\n<sub>Triaged by evalgate. If a label is wrong, change it: evalgate will not change it back.</sub>\n"
}

// code sets text from an issue, a model or the rules as inline code, in which nothing mentions, links or loads.
func code(s string) string {
	return "`" + strings.ReplaceAll(console.Safe(text.Excerpt(mask.Text(s), 300)), "`", "'") + "`"
}

// putComment keeps one comment on the issue, and returns its address.
func putComment(ctx context.Context, api githubapi.Client, number int, explanation string) (string, error) {
	marked := func(body string) bool { return strings.HasPrefix(body, strings.TrimSpace(marker)) }
	own, err := api.OwnComments(ctx, number, marked)
	if err != nil {
		return "", err
	}
	if len(own) == 1 && strings.TrimSpace(own[0].Body) == strings.TrimSpace(marker+explanation) {
		return own[0].URL, nil
	}
	return api.PutComment(ctx, number, marked, own, marker+explanation)
}
