package setup

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// recording is a file of transcripts, or several like it, with what holds of every run.
type recording struct {
	files      []string
	first      *transcript.Run
	mostCalls  int
	tools      []string         // that every run calls
	anyTools   []string         // that some run calls
	tasks      []transcript.Run // only Task and Prompt, to match scenarios
	expects    bool             // every run brings its expected calls
	answers    bool             // every run ends in an answer
	faultless  bool             // every call has a result, and none is an error
	anyContent bool
}

func recordingOf(run *transcript.Run) *recording {
	r := &recording{mostCalls: len(run.Calls), expects: run.Expected != nil, answers: strings.TrimSpace(run.Answer) != "", faultless: true}
	r.anyContent = r.answers || r.mostCalls > 0
	for _, call := range run.Calls {
		r.faultless = r.faultless && call.Result != nil && !call.Error
		if !slices.Contains(r.tools, call.Name) && !check.IsOwnTool(call.Name) {
			r.tools = append(r.tools, call.Name)
		}
	}
	r.anyTools, r.tasks = slices.Clone(r.tools), []transcript.Run{{Task: strings.Clone(run.Task), Prompt: strings.Clone(text.Excerpt(run.Prompt, 4000))}}
	return r
}

func (r *recording) add(other *recording) {
	r.files, r.mostCalls = append(r.files, other.files...), max(r.mostCalls, other.mostCalls)
	r.tools = slices.DeleteFunc(r.tools, func(tool string) bool { return !slices.Contains(other.tools, tool) })
	r.expects, r.answers, r.faultless = r.expects && other.expects, r.answers && other.answers, r.faultless && other.faultless
	r.anyContent, r.tasks = r.anyContent || other.anyContent, append(r.tasks, other.tasks...)
	const mostTools = 200
	for _, tool := range other.anyTools {
		if len(r.anyTools) < mostTools && !slices.Contains(r.anyTools, tool) {
			r.anyTools = append(r.anyTools, tool)
		}
	}
}

// readRecording reports whether the file holds transcripts.
func (s *survey) readRecording(ctx context.Context, file string) bool {
	var r *recording
	for run, err := range transcript.Read(file, transcript.Options{}) {
		switch {
		case ctx.Err() != nil, r == nil && (err != nil || run.Expectation):
			return false
		case err != nil:
			s.leftOut.addf("%v", diag.Split(err)[0])
			return true
		case len(run.Unread) > 0:
			s.leftOut.addf("%s: a transcript that was read only in part: %s", run.Place, run.Unread[0])
			return true
		case r == nil:
			r = recordingOf(run)
			r.files, r.first = []string{file}, run
		default:
			r.add(recordingOf(run))
		}
	}
	if r == nil || !r.anyContent {
		return false
	}
	s.recordings = append(s.recordings, r)
	return true
}

// workflowOf finds the workflow of which the run took most steps, and at least half.
func (s *survey) workflowOf(run *transcript.Run) (best *workflowFile) {
	most := 0
	for _, w := range s.workflows {
		verdict, _ := w.checker.Check(run)
		taken := len(slices.DeleteFunc(verdict.Steps, func(step check.Step) bool { return len(step.Calls) == 0 }))
		if taken > most && 2*taken >= w.steps {
			best, most = w, taken
		}
	}
	return best
}

// proposeRecordings makes a suite of each folder's transcripts that can be checked in the same way.
func (p *plan) proposeRecordings(ctx context.Context) {
	type kind struct {
		folder   string
		workflow *workflowFile
		expects  bool
	}
	var kinds []kind
	groups := map[kind]*recording{}
	for _, r := range p.recordings {
		if ctx.Err() != nil {
			p.leftOut.addf("the transcripts: %v", context.Cause(ctx))
			return
		}
		if k := (kind{path.Dir(r.files[0]), p.workflowOf(r.first), r.expects}); groups[k] == nil {
			groups[k], kinds = r, append(kinds, k)
		} else {
			groups[k].add(r)
		}
	}
	for _, k := range kinds {
		var u *suite
		r := groups[k]
		switch set := p.scenariosOf(r); {
		case k.workflow != nil:
			k.workflow.used = true
			u = newSuite("transcripts", r.files, "", "checked against "+k.workflow.path)
			u.addf("workflow: %s", scalar(k.workflow.path))
		case set != nil:
			u, p.matched = newSuite("transcripts", r.files, "", "checked against "+describe(set.files)), append(p.matched, set)
			u.addFiles("scenarios", set.files)
			set.requireAnswers(u)
		case k.expects:
			u = newSuite("transcripts", r.files, "", "checked against their own expected calls")
			u.addf("expect: {match: any_order} # each run brings its expected calls")
		default:
			u = r.asToday()
		}
		p.proposeWithInputs(ctx, u, p.inputsOf(r))
	}
	for _, w := range p.workflows {
		if !w.used {
			p.leftOut.addf("%s: a workflow that no transcript here follows; see `evalgate record --help`", w.path)
		}
	}
}

func (p *plan) proposeWithInputs(ctx context.Context, u *suite, inputs []string) {
	u.addf("# The agent's prompts and code. A pull request that changes them but no transcript fails as stale.")
	if inputs == nil {
		u.addf("# inputs: [prompt.txt, agent/]")
	} else {
		u.addList("inputs", inputs)
	}
	if p.propose(ctx, u); !slices.Contains(p.suites, u) {
		return
	}
	if inputs == nil {
		p.next.once("List your agent's prompts and code under `inputs`, or a change to them will pass on the old transcripts.")
	} else {
		p.next.once("Check that `inputs` lists all your agent's prompts and code: a change to any other file passes on the old transcripts.")
	}
}

// asToday requires what every run does now, where nothing says what it should do.
func (r *recording) asToday() *suite {
	const mostTools = 8
	u := newSuite("transcripts", r.files, "", "checked for what every run does today")
	u.addf("# What every run does today. Replace it with what a good run must do: `expect`, `assert` or `workflow`.")
	if len(r.tools) > 0 {
		u.addf("expect: {match: any_order, calls: %s}", flowList(r.tools[:min(len(r.tools), mostTools)]))
	}
	if len(r.tools) == 0 && !r.answers { // or an agent that does nothing would pass
		u.addf(`assert: 'len(calls) > 0 or answer is not empty'`)
	}
	demands := []string{fmt.Sprintf("max_calls: %d", r.mostCalls+(r.mostCalls+1)/2)}
	if r.faultless && r.mostCalls > 0 {
		demands = append(demands, "no_tool_errors: true")
	}
	if r.answers {
		demands = append(demands, `answer_matches: '\S'`)
	}
	u.addf("require: {%s}", strings.Join(demands, ", "))
	return u
}
