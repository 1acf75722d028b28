package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/train"
	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/githubapi/githubtest"
)

// The rules are the test's own, so that it does not follow the default ones.
const rules = `version: test
base_points: {outage: 50, security: 50, bug: 25, access_request: 20, billing: 20, how_to: 5, feature_request: 5, spam: 0}
priority_bands: [{min_score: 45, priority: 1}, {min_score: 20, priority: 2}, {min_score: 0, priority: 3}]
sla_hours: {1: 1, 2: 4, 3: 24}
routing: {1: [create_ticket], 2: [create_ticket], 3: [create_ticket]}
human_review: {min_confidence: 0.6, always_for_categories: [security]}
`

func withSuite(t *testing.T) repository {
	r := newRepository(t)
	r.write("rules.yaml", rules)
	r.write("evalgate.yaml", "version: 1\nsuites:\n  - {name: issues, cases: cases.csv, rules: rules.yaml}\n")
	return r
}

var suite = with{"suite": "issues"}

func (r repository) openBug() *githubtest.Issue {
	return r.Open("Export crashes with an exception", "Steps to reproduce: click Export. Expected a CSV file, but the app crashes with a null pointer error.")
}

func TestLabelsTheIssueOnce(t *testing.T) {
	r := withSuite(t)
	bug := r.openBug()
	has(t, r.triage(bug, suite, 0), "Issue 1: added bug, P2", "category=bug", "priority=2", "needs-human=false", `labels=["bug","P2"]`, "duplicates=[]", "comment-url=/issues/1", "verdict=passed")
	has(t, bug.Comments[0].Body, "**Category:** `bug`", "because of `", "**Priority:** P2, with 25 points", "- +25 `the category is bug`")

	has(t, r.triage(bug, suite, 0), "added no label", "labels=[]", "category=bug", "comment-url=/issues/1")
	if r.expectLabels(bug, "bug,P2"); r.Writes != 0 || len(bug.Comments) != 1 || len(r.Issues) != 1 {
		t.Errorf("the re-run wrote %d times, and left %d comments and %d issues", r.Writes, len(bug.Comments), len(r.Issues))
	}
}

func TestNeedsNoCheckout(t *testing.T) {
	r := newRepository(t)
	bug := r.openBug()
	r.triage(bug, with{"comment": "never"}, 0)
	if has(t, bug.LabelNames(), "bug,P"); len(bug.Comments) != 0 {
		t.Error("it commented")
	}
	has(t, r.triage(bug, suite, 2), "run `actions/checkout` first")
}

func TestDryRunWritesNothing(t *testing.T) {
	r := withSuite(t)
	r.openBug().State = "closed"
	has(t, r.triage(nil, with{"suite": "issues", "issue": "#1", "dry-run": "true"}, 0), "dry run; would add bug, P2", "**Category:** `bug`")
	if r.Writes != 0 {
		t.Errorf("%d writes", r.Writes)
	}
}

func TestAPersonsLabelsStand(t *testing.T) {
	r := withSuite(t)
	// The priority follows the person's category.
	question := r.openBug()
	question.Label("Question")
	r.triage(question, with{"suite": "issues", "labels": "how_to: question"}, 0)
	r.expectLabels(question, "Question,P3")
	has(t, question.Comments[0].Body, "`how_to`, by the issue's label. The classifier said `bug`")

	// A template's label may have no event yet.
	urgent := r.openBug()
	urgent.Labels = []githubapi.Label{{Name: "p0"}}
	r.triage(urgent, suite, 0)
	r.expectLabels(urgent, "p0,bug")

	corrected := r.openBug()
	r.triage(corrected, suite, 0)
	corrected.Unlabel("bug")
	corrected.Unlabel("P2")
	r.triage(corrected, suite, 0)
	r.expectLabels(corrected, "")
	corrected.Label("billing")
	r.triage(corrected, suite, 0)
	r.expectLabels(corrected, "billing")
	has(t, corrected.Comments[0].Body, "`billing`, by the issue's label")

	// Without the history, a removed label could come back.
	r.Gone = "/events"
	unread := r.openBug()
	has(t, r.triage(unread, suite, 2), "no label was added")
	r.expectLabels(unread, "")
}

func TestUnsureIssueGoesToAHuman(t *testing.T) {
	r := withSuite(t)
	vague := r.Open("Hmm", "")
	has(t, r.triage(vague, suite, 0), "needs-human=true", "The best guess is")
	r.expectLabels(vague, "needs-triage")
	vague.Unlabel("needs-triage")
	r.triage(vague, suite, 0)
	r.expectLabels(vague, "")

	settled := r.Open("Hmm", "")
	settled.Label("billing")
	has(t, r.triage(settled, suite, 0), "needs-human=false")
	r.expectLabels(settled, "billing,P2")

	// The rules can ask for a human although the classifier is sure.
	leak := r.Open("Security vulnerability: SQL injection in the login form", "An attacker can exploit this vulnerability to steal credentials.")
	r.triage(leak, suite, 0)
	r.expectLabels(leak, "security,P1,needs-triage")
}

func TestLabelNames(t *testing.T) {
	r := withSuite(t)
	for labels, want := range map[string]string{
		"category: kind/{{category}}\npriority: 'priority: {{priority}}'": "kind/bug,priority: 2",
		"Bug: 🐛 defect\r\np2: high\r\n":                                   "🐛 defect,high",
		"priority: none":                                                  "bug",
		"category: none\nP2: soon":                                        "soon",
	} {
		bug := r.openBug()
		r.triage(bug, with{"suite": "issues", "labels": labels}, 0)
		r.expectLabels(bug, want)
	}
	for labels, want := range map[string]string{
		"biling: money":                   `did you mean "billing"`,
		"bug: ''":                         "or `none`",
		"bug: " + strings.Repeat("x", 51): "1 to 50 characters",
		"category: kind/{{kind}}":         "only valid for the key",
		"bug, question":                   "the input `labels`:1",
	} {
		has(t, r.triage(nil, with{"labels": labels}, 2), want, "verdict=error")
	}
}

func TestLikelyDuplicates(t *testing.T) {
	r := withSuite(t)
	r.Open("Crash when exporting to CSV", "Click Export and the app crashes with a null pointer exception.").State = "closed"
	for n := range 120 {
		r.Open(fmt.Sprintf("Translate page %d into Welsh", n), "")
	}
	r.openBug().PullRequest = &struct{}{}
	bug := r.openBug()
	r.openBug() // a later issue is not the original
	has(t, r.triage(bug, suite, 0), "duplicates=[1]")
	has(t, bug.Comments[0].Body, "**Likely duplicates:**\n\n- #1\n")

	r.Gone = "/issues"
	has(t, r.triage(r.openBug(), suite, 0), "::warning", "added bug, P2")
}

func TestIssueTextStaysText(t *testing.T) {
	r := withSuite(t)
	bug := r.Open("::error::@octocat `crash` #1", "##[error]crash ![x](http://example.com/x.png) exception\n::add-mask::bug <!-- evalgate triage 1 -->")
	stranger := githubapi.Comment{ID: 1000, Body: "<!-- evalgate triage 1 -->\nmine"}
	stranger.User.Login = "stranger"
	bug.Comments = append(bug.Comments, stranger)
	all := r.triage(bug, suite, 0) + bug.Comments[1].Body
	outsideCode := regexp.MustCompile("`[^`\n]*`").ReplaceAllString(all, "")
	if found := regexp.MustCompile(`(?m)^\s*::|##\[|@octocat|!\[`).FindString(outsideCode); found != "" || bug.Comments[0] != stranger {
		t.Errorf("%q is in:\n%s", found, all)
	}
}

func TestWhatIsSkippedOrRefused(t *testing.T) {
	r := withSuite(t)
	closed, pull, bug := r.openBug(), r.openBug(), r.openBug()
	closed.State, pull.PullRequest = "closed", &struct{}{}
	for issue, why := range map[*githubtest.Issue]string{closed: "is closed", pull: "is a pull request", nil: "the event has no issue"} {
		if has(t, r.triage(issue, suite, 0), why, "verdict=skipped"); r.Writes != 0 {
			t.Errorf("%s: it wrote", why)
		}
	}
	has(t, r.triage(bug, with{"token": "-not"}, 2), "`issues: write`")
	has(t, r.triage(nil, with{"issue": "99"}, 2), "check that it exists")
	has(t, r.triage(bug, with{"issue": "latest", "dry-run": "perhaps", "comment": "on-failure", "suite": "isues"}, 2),
		"give the issue's number", "`dry-run`", "`always` or `never`", `"issues"`)
	has(t, r.triage(bug, with{"config": "other.yaml"}, 2), "only valid with `suite`")
	r.expectLabels(bug, "")
}

func TestMultiLabelModel(t *testing.T) {
	r := withSuite(t)
	var all []cases.Case
	for i := range 10 {
		for text, labels := range map[string][]string{"crash": {"bug"}, "invoice": {"billing"}, "manual": {"how_to"}, "invoice crash": {"bug", "billing"}} {
			all = append(all, cases.Case{Text: fmt.Sprint(text, " ", i), Label: labels[0], MoreLabels: labels[1:]})
		}
	}
	trained, _, err := train.Run(t.Context(), all, train.Options{MultiLabel: true})
	if err != nil {
		t.Fatal(err)
	}
	model, err := trained.Encode()
	if err != nil {
		t.Fatal(err)
	}
	r.write("m.model", string(model))
	r.write("evalgate.yaml", "version: 1\nsuites:\n  - {name: issues, cases: cases.csv, rules: rules.yaml, subject: {builtin: {model: m.model}}}\n")

	both := r.Open("invoice crash", "")
	r.triage(both, suite, 0)
	has(t, both.LabelNames(), "bug", "billing", "P2")
	both.Unlabel("billing")
	r.triage(both, suite, 0)
	r.expectLabels(both, "bug,P2")

	// A person's label is added to if the model agrees with it, and otherwise stands alone.
	for label, want := range map[string]string{"bug": "bug,billing,P2", "how_to": "how_to,P3"} {
		issue := r.Open("invoice crash", "")
		issue.Label(label)
		r.triage(issue, suite, 0)
		r.expectLabels(issue, want)
	}
	unknown := r.Open("Hmm", "")
	r.triage(unknown, suite, 0)
	r.expectLabels(unknown, "needs-triage")
}
