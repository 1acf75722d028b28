package github

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/githubrunner"
)

// acceptance is what the label covers on the pull requests behind an event.
type acceptance struct {
	labelled bool
	covered  []string
}

// findAcceptance accepts nothing for a pull request that it cannot read, and warns.
func findAcceptance(ctx context.Context, r *githubrunner.Runner, a githubapi.Client, e event, c Commenting) acceptance {
	var all acceptance
	if c.Label == none {
		return all
	}
	numbers, err := pullRequests(ctx, a, e)
	if err != nil {
		r.Warnf("cannot find the pull requests of this commit: %v; give the job the permission `pull-requests: read`", err)
	}
	for _, number := range numbers {
		found, err := thread{a, c, number}.acceptance(ctx)
		if err != nil {
			r.Warnf("cannot read what the label `%s` covers on pull request %d, so it accepts nothing: %v", c.Label, number, err)
			continue
		}
		all = acceptance{all.labelled || found.labelled, append(all.covered, found.covered...)}
	}
	return all
}

// queuedPushBase is the base of a push in which the merge queue lands several pull requests: the
// latest one before the last that had changes accepted, or "". Each was gated in the queue. Compared
// as a whole, their accepted drops would add up to a new finding that no label covers.
func (s step) queuedPushBase(ctx context.Context) string {
	if s.event.Name != "push" || os.Getenv("GITHUB_ACTOR") != "github-merge-queue[bot]" || len(s.event.Commits) < 2 {
		return ""
	}
	// On an error, the whole push is compared.
	pulls, _ := pushed(ctx, s.api, s.event)
	for _, pr := range pulls {
		if pr.MergedAt == "" || pr.MergeCommit == s.event.After || !slices.ContainsFunc(pr.Labels, s.isLabel) {
			continue
		}
		if found, _ := (thread{s.api, s.Commenting, pr.Number}).acceptance(ctx); len(found.covered) > 0 {
			return pr.MergeCommit
		}
	}
	return ""
}

func (t thread) acceptance(ctx context.Context) (acceptance, error) {
	now, err := t.current(ctx)
	if err != nil || now.labelEvent == 0 {
		return acceptance{}, err
	}
	if t.Mode != never {
		own, last, err := t.comments(ctx)
		if err != nil {
			return acceptance{}, err
		}
		if len(own) > 0 {
			return acceptance{true, last.covers(now.labelEvent)}, nil
		}
	}
	covered, err := t.listedInNotice(ctx, now)
	if githubapi.Refused(err) {
		err = fmt.Errorf("%w; accepting without a comment needs the permission `checks: read`", err)
	}
	return acceptance{true, covered}, err
}

// findingsNotice lists the findings where there is no comment to hold them: even a read-only token can leave a notice.
func (c Commenting) findingsNotice(res *result.Result) githubrunner.Annotation {
	return githubrunner.Annotation{Level: githubrunner.Notice, Title: c.noticeTitle(), Message: strings.Join(acceptable(res), " ")}
}

func (c Commenting) noticeTitle() string {
	return githubrunner.Title(strings.TrimSpace("evalgate: changes that a label can accept " + c.Key))
}

// listedInNotice returns the findings of the last run on the head commit that ended before the label was added.
func (t thread) listedInNotice(ctx context.Context, now pullState) ([]string, error) {
	type checkRun struct {
		ID     int64     `json:"id"`
		Ended  time.Time `json:"completed_at"`
		Output struct {
			Annotations int `json:"annotations_count"`
		} `json:"output"`
		App struct {
			Slug string `json:"slug"`
		} `json:"app"`
	}
	runs, err := githubapi.List[checkRun](ctx, t.api, "/commits/"+now.head+"/check-runs?filter=all&status=completed", "check_runs")
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(runs, func(a, b checkRun) int { return b.Ended.Compare(a.Ended) })
	for _, run := range runs {
		if run.App.Slug != "github-actions" || run.Output.Annotations == 0 || run.Ended.After(now.addedAt) {
			continue
		}
		notes, err := githubapi.List[struct {
			Level   string `json:"annotation_level"`
			Title   string `json:"title"`
			Message string `json:"message"`
		}](ctx, t.api, fmt.Sprintf("/check-runs/%d/annotations", run.ID), "")
		if err != nil {
			return nil, err
		}
		for _, note := range notes {
			if note.Level == githubrunner.Notice && note.Title == t.noticeTitle() {
				return strings.Fields(note.Message), nil
			}
		}
	}
	return nil, nil
}
