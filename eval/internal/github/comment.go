package github

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/report"
	"github.com/evalgate/evalgate/eval/internal/result"
)

// commentLimit is in characters, so counting bytes is on the safe side.
const commentLimit = 65536

var errSuperseded = errors.New("a later run has already written it")

// draft is what one run has to post.
type draft struct {
	result *result.Result
	head   string // the commit that was judged
	run    int64
	trend  string // Markdown
	remark string // Markdown for the last line
}

// post creates or edits the comment, and returns its address; "" if the mode asks for none.
func (t thread) post(ctx context.Context, p draft) (string, error) {
	own, last, err := t.comments(ctx)
	if err != nil {
		return "", err
	}
	if len(own) == 0 && t.Mode == onFailure && p.result.Passed {
		return "", nil
	}
	now, labelErr := t.current(ctx)
	if len(own) > 0 && p.olderThan(last, now.head) {
		return "", errSuperseded
	}
	if len(own) == 0 && now.labelEvent != 0 {
		// Before the first comment, the label can only cover what a notice listed.
		last.Listed, _ = t.listedInNotice(ctx, now)
	}
	// If the label cannot be read, list nothing new: a label that is already on would seem to cover it.
	next := last
	if labelErr == nil {
		next = commentState{Listed: acceptable(p.result), Label: now.labelEvent, Covered: last.covers(now.labelEvent)}
	}
	next.Version, next.Key, next.Head, next.Run = stateVersion, t.Key, p.head, p.run
	if last.Head == p.head && last.Run > p.run && acceptedMeanwhile(p.result, next.covers(now.labelEvent)) {
		return "", errSuperseded
	}
	marker := next.marker()
	footer := p.trend + t.advice(p.result, now.labelEvent != 0, next.covers(now.labelEvent)) + t.signature(p)
	return t.api.PutComment(ctx, t.number, t.marked, own, marker+report.Folded(p.result, commentLimit-len(marker)-len(footer))+footer)
}

// olderThan reports whether the comment is about a later commit. Runs are numbered as they start, and a re-run keeps its number.
func (p draft) olderThan(shown commentState, head string) bool {
	return p.head != head && shown.Head != p.head && (shown.Head == head || shown.Run > p.run)
}

// acceptedMeanwhile reports whether the label has come to cover a finding since the run read it.
func acceptedMeanwhile(res *result.Result, covered []string) bool {
	return slices.ContainsFunc(res.Findings, func(f result.Finding) bool { return !f.Accepted && slices.Contains(covered, f.ID) })
}

// advice says how to accept what is open, given whether the label is on and what it covers.
func (c Commenting) advice(res *result.Result, labelled bool, covered []string) string {
	var accepted, open, uncovered, unacceptable bool
	for _, f := range res.Findings {
		switch {
		case f.Accepted:
			accepted = true
		case f.Kind.Acceptable():
			open, uncovered = true, uncovered || !slices.Contains(covered, f.ID)
		default:
			unacceptable = true
		}
	}
	var advice string
	switch name := "<code>" + report.Escape(c.Label) + "</code>"; {
	case c.Label == none, !open && !accepted:
		return ""
	case !open:
		advice = "Accepted by the label " + name + ". It does not cover later changes."
	case !labelled:
		advice = "**Intended?** Add the label " + name + " to the pull request. It accepts the changes listed here, and no later ones."
	case uncovered:
		advice = "**The label " + name + " is stale:** it was added before these changes were listed. To accept them too, remove it and add it again."
	default:
		advice = "The label " + name + " was added during this run. The next run accepts these changes."
	}
	if unacceptable {
		advice += " The label cannot accept an error, or a missed `min` or `max`."
	}
	return "\n\n" + advice + "\n"
}

// signature says which commit and run the comment is about.
func (t thread) signature(p draft) string {
	parts := []string{"evalgate"}
	if t.Key != "" {
		parts = append(parts, report.Escape(t.Key))
	}
	parts = append(parts, "commit "+short(p.head))
	if server := os.Getenv("GITHUB_SERVER_URL"); server != "" && p.run != 0 {
		parts = append(parts, fmt.Sprintf("[run](%s/%s/actions/runs/%d)", server, t.api.Repository, p.run))
	}
	if p.remark != "" {
		parts = append(parts, p.remark)
	}
	return "\n<sub>" + strings.Join(parts, " · ") + "</sub>\n"
}
