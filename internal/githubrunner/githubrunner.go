// Package githubrunner is a step's side of the GitHub Actions runner: inputs, outputs,
// annotations and the job summary. Users' text in them cannot become a workflow command.
package githubrunner

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// The levels of an annotation.
const (
	Error   = "error"
	Warning = "warning"
	Notice  = "notice"
)

// perLevel is how many annotations of a level a step shows.
const perLevel = 10

// Runner is the runner, as one step sees it.
type Runner struct {
	*console.Console
	action *githubactions.Action
	shown  map[string]int // annotations, by level
}

// New returns a runner that reads workflow commands from c.Out.
func New(c *console.Console) *Runner {
	return &Runner{c, githubactions.New(githubactions.WithWriter(c.Out)), map[string]int{}}
}

// Input returns an input of action.yml, by its name there.
func (r *Runner) Input(name string) string {
	return r.action.GetInput(strings.ReplaceAll(name, "-", "_"))
}

// Token reads the input token, which action/run.sh sends on standard input.
func (r *Runner) Token() (string, error) {
	token, err := text.ReadAll("the token", r.In, 64<<10)
	return strings.TrimSpace(string(token)), err
}

// Output keeps a value to one line that is not the library's fixed delimiter, so it cannot set another output.
func (r *Runner) Output(name, value string) {
	value = strings.ReplaceAll(console.Safe(value), "_GitHubActionsFileCommand", " GitHubActionsFileCommand")
	r.toFile("GITHUB_OUTPUT", func() { r.action.SetOutput(name, value) })
}

// Summary adds Markdown to the job summary.
func (r *Runner) Summary(markdown string) {
	r.toFile("GITHUB_STEP_SUMMARY", func() { r.action.AddStepSummary(markdown) })
}

// toFile calls write if the runner has named that file. The library panics when it cannot write.
func (r *Runner) toFile(variable string, write func()) {
	defer func() {
		if fault := recover(); fault != nil {
			r.Warnf("%s: %v", variable, fault)
		}
	}()
	if os.Getenv(variable) != "" {
		write()
	}
}

// Annotation is a message on the run's page, and on a line of the diff if it has a place.
type Annotation struct {
	Level, Title, Message string
	Place                 diag.Place // from the repository's root
}

// Annotate writes a plain line of the log once the level is full.
func (r *Runner) Annotate(a Annotation) {
	message := console.Safe(text.Excerpt(a.Message, 4000))
	if r.Full(a.Level) {
		r.Notef("%s: %s", a.Title, message)
		return
	}
	r.shown[a.Level]++
	fields := githubactions.CommandProperties{"title": Title(a.Title)}
	if a.Place.File != "" {
		fields["file"], fields["line"] = console.Safe(a.Place.File), strconv.Itoa(max(1, a.Place.Line))
	}
	r.action.IssueCommand(&githubactions.Command{Name: a.Level, Message: message, Properties: fields})
}

// Full reports whether the step has as many annotations of a level as GitHub shows.
func (r *Runner) Full(level string) bool { return r.shown[level] >= perLevel }

// Warnf adds a warning.
func (r *Runner) Warnf(format string, args ...any) {
	r.Annotate(Annotation{Level: Warning, Title: "evalgate", Message: fmt.Sprintf(format, args...)})
}

// Title is a title as Annotate writes it.
func Title(title string) string { return console.Safe(text.Excerpt(title, 250)) }
