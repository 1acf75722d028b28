package github_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// accepted opens a pull request that fails, and adds the label.
func (w *world) accepted(change files) *pull {
	w.t.Helper()
	p := w.open(change)
	w.run(w.pullRequest(p), nil).exits(1)
	w.label(p, acceptLabel)
	return p
}

func TestLabelCoversWhatWasListed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(tickets(1))
	opened := w.pullRequest(p)
	w.run(opened, nil).exits(1)
	has(t, w.commentsOn(p, 1).body, "Add the label <code>evalgate:accept</code>")

	w.label(p, "urgent")
	w.run(w.pullRequest(p), nil).exits(1)
	w.label(p, "Evalgate:Accept")
	labelled := w.pullRequest(p)
	w.run(labelled, nil).exits(0)
	has(t, w.commentsOn(p, 1).body, "Accepted by the label")
	w.run(opened, nil).exits(0) // a re-run, whose event has no label

	w.push(p, files{"README": "harmless"})
	w.run(w.pullRequest(p), nil).exits(0)

	w.push(p, tickets(1, 3))
	later := w.pullRequest(p)
	has(t, w.run(later, nil).exits(1).summary, "is stale")
	has(t, w.commentsOn(p, 1).body, "is stale", "remove it and add it again")
	w.run(later, nil).exits(1) // being listed now is not enough
	w.label(p, "another")
	w.run(labelled, nil).exits(0)
	w.run(w.pullRequest(p), nil).exits(1)

	// No run need see the removal, nor the adding.
	w.unlabel(p, "Evalgate:Accept")
	w.label(p, acceptLabel)
	w.push(p, nil)
	last := w.pullRequest(p)
	w.run(last, nil).exits(0)

	w.unlabel(p, acceptLabel)
	w.run(last, nil).exits(1) // a re-run, whose event has the label
}

func TestLabelAddedBeforeAnythingWasListed(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"always", "never"} {
		w := newWorld(t)
		p := w.open(tickets(1))
		w.label(p, acceptLabel)
		e := w.pullRequest(p)
		for range 2 {
			has(t, w.run(e, with{"comment": mode}).exits(1).summary, "is stale")
		}
	}
}

func TestPushBeforeTheLabelsRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.accepted(tickets(1))
	w.push(p, tickets(1, 3))
	e := w.pullRequest(p)
	w.run(e, nil).exits(1)
	w.run(e, nil).exits(1)
}

func TestRunThatMissedTheLabelKeepsQuiet(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.accepted(tickets(1))
	slow, quick := w.pullRequest(p), w.pullRequest(p)
	w.run(quick, nil).exits(0)
	// The slow run first read the pull request when it had no label.
	var read atomic.Bool
	w.change(func() {
		w.intercept = func(out http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			first := strings.HasSuffix(r.URL.Path, "/pulls/1") && !read.Swap(true)
			if first {
				fmt.Fprint(out, `{"labels":[]}`)
			}
			return first
		}
	})
	w.run(slow, nil).exits(1, "a later run has already")
	has(t, w.commentsOn(p, 1).body, "✅")
}

func TestLabelLiftsNoFloor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.accepted(tickets(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))
	w.run(w.pullRequest(p), nil).exits(1)
	has(t, w.commentsOn(p, 1).body, "cannot accept an error, or a missed `min`")
}

func TestOtherLabelOrNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.accepted(tickets(1))
	e := w.pullRequest(p)
	lacks(t, w.run(e, with{"accept-label": "none"}).exits(1).summary, "the label")
	w.run(e, with{"accept-label": "ship it"}).exits(1)
	w.label(p, "ship it")
	w.run(e, with{"accept-label": "ship it"}).exits(0)
}

func TestAcceptingWithoutAComment(t *testing.T) {
	t.Parallel()
	for name, inputs := range map[string]with{"comments off": {"comment": "never"}, "fork": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			open := w.open
			if name == "fork" {
				open = w.openFromFork
			}
			p := open(tickets(1))
			e := w.pullRequest(p)
			w.run(e, inputs).exits(1)
			w.label(p, acceptLabel)
			w.run(e, inputs).exits(0)
			w.run(e, with{"comment": "never", "comment-key": "another job"}).exits(1)

			w.push(p, tickets(1, 3))
			e = w.pullRequest(p)
			w.run(e, inputs).exits(1)
			w.run(e, inputs).exits(1)
			w.unlabel(p, acceptLabel)
			w.label(p, acceptLabel)
			w.run(w.enqueue(p, w.first), inputs).exits(0)
			w.run(w.land(p), inputs).exits(0)
			w.commentsOn(p, 0)

			w.outage("/check-runs", http.StatusForbidden)
			w.run(e, inputs).exits(1, "checks: read")
		})
	}
}

func TestSomeoneElsesCommentAcceptsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.accepted(tickets(1))
	genuine := w.commentsOn(p, 1).body

	// The same change elsewhere has the same findings, which that comment lists.
	q := w.open(tickets(1))
	w.change(func() {
		w.comments = append(w.comments, &fakeComment{w.tick(), q.number, "stranger", genuine}, &fakeComment{w.tick(), q.number, bot, "Another tool quotes:\n" + genuine})
	})
	w.label(q, acceptLabel)
	w.run(w.pullRequest(q), nil).exits(1)
	w.commentsOn(q, 3)
}

func TestUnreadableLabelAcceptsNothingNowOrLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.accepted(tickets(1))
	w.push(p, tickets(1, 3))
	e := w.pullRequest(p)
	w.outage("/events", http.StatusGone)
	w.run(e, nil).exits(1, "accepts nothing")
	w.outage("", 0)
	w.run(e, nil).exits(1)
}

func TestAcceptanceCarriesOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	regression := w.accepted(tickets(1))
	loosening := w.accepted(files{"evalgate.yaml": strings.Replace(config, "0.5", "0.4", 1)})
	unaccepted := w.open(tickets(20))
	w.run(w.pushed(regression.branch, zeros, regression.head), nil).exits(0)

	first := w.enqueue(regression, w.first)
	w.run(first, nil).exits(0)
	second := w.enqueue(loosening, first.sha)
	w.run(second, nil).exits(0)
	second.payload["merge_group"].(object)["base_sha"] = w.first // one group of both
	w.run(second, nil).exits(0)
	w.run(w.enqueue(unaccepted, second.sha), nil).exits(1)

	w.run(w.land(regression, loosening), nil).exits(0)
	w.run(w.land(unaccepted), nil).exits(1)
	w.commentsOn(unaccepted, 0)
}

func TestQueuePushesSeveralAcceptedRegressions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	queue := with{"GITHUB_ACTOR": "github-merge-queue[bot]"}
	e := w.land(w.accepted(tickets(1)), w.accepted(tickets(10)))
	w.run(e, queue).exits(0).outputting("broke", "1")
	// Pushed by hand, nothing has gated the first on top of main.
	w.run(e, nil).exits(1).outputting("broke", "2")
	w.run(w.land(w.accepted(tickets(1, 10, 20)), w.open(tickets(1, 10, 30))), queue).exits(1)
}
