package grade

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/process"
	"github.com/evalgate/evalgate/internal/text"
)

// program is a user's grader, in any language. Its processes live from batch to batch, since one may be slow to start.
type program struct {
	process.Command
	grader *config.Grader

	mu      sync.Mutex // one batch at a time
	idle    chan *process.Program
	scored  bool
	givenUp error // it scored none of a whole batch
}

func newProgram(g *config.Grader) scorer {
	workers := max(1, g.Workers.Value)
	return &program{grader: g, idle: make(chan *process.Program, workers), Command: process.Command{Args: g.Command, Dir: g.Dir,
		Workers: workers, Timeout: cmp.Or(g.Timeout.Value, 30*time.Second), Example: `{"id": …, "score": …}`}}
}

// terms has one for each file of the program. One that is not text, such as an interpreter, differs between machines.
func (p *program) terms() []check.Term {
	g := p.grader
	files, _ := g.Inputs.Files(g.Dir) // a file that is gone has no term, and score reports it
	for _, word := range g.Scripts() {
		files = append(files, config.Resolve(g.Dir, word))
	}
	var terms []check.Term
	for _, path := range slices.Compact(slices.Sorted(slices.Values(files))) {
		content, err := text.ReadFile(path, datafile.MaxRecord)
		if err != nil || text.IsBinary(content) {
			continue
		}
		if relative, err := filepath.Rel(g.Dir, path); err == nil && !slices.Contains(g.Command, path) {
			path = relative
		}
		terms = append(terms, term(g, "file "+filepath.ToSlash(path), "", string(content)))
	}
	return terms
}

func (p *program) score(ctx context.Context, items []*item) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.givenUp != nil {
		for _, it := range items {
			it.fail(p.givenUp)
		}
		return nil
	}
	if _, err := p.grader.Inputs.Files(p.grader.Dir); err != nil && !p.scored {
		return err
	}
	faults := make([]error, len(items))
	err := p.Run(ctx, len(items), func(_ context.Context, jobs []int) ([]int, error) { return p.serve(ctx, items, jobs) }, func(i int, err error) {
		faults[i] = err
		items[i].fail(err)
	})
	const enoughTries = 10
	if p.scored = p.scored || slices.Contains(faults, nil); !p.scored && len(items) >= enoughTries {
		p.givenUp = faults[len(faults)-1]
	}
	return err
}

func (p *program) serve(ctx context.Context, items []*item, jobs []int) (left []int, err error) {
	var running *process.Program
	select {
	case running = <-p.idle:
	default:
		if running, err = p.Start(ctx); err != nil {
			return nil, err
		}
	}
	for n, job := range jobs {
		it := items[job]
		id := cmp.Or(it.ID, strconv.Itoa(it.Position+1))
		running.Send(request(it, id))
		if err := running.Receive(ctx, func(line string) error { return takeScore(it, id, line) }); err != nil {
			return jobs[n:], err
		}
	}
	p.idle <- running
	return nil, nil
}

func request(it *item, id string) map[string]any {
	line := map[string]any{"id": id, "answer": it.answer.json()}
	switch {
	case it.grader.With != nil:
		line["case"] = chosen(it)
	case it.Record() != "":
		line["case"] = json.RawMessage(it.Record())
	default:
		line["case"] = map[string]string{"id": id, "text": it.Transcript.Prompt}
	}
	if it.Transcript != nil {
		line["calls"] = callsOf(it.Transcript)
	}
	return line
}

// call is a tool call as a grader sees it.
type call struct {
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  bool            `json:"error,omitempty"`
}

func callsOf(run *transcript.Run) []call {
	calls := make([]call, len(run.Calls))
	for i, c := range run.Calls {
		calls[i] = call{c.Name, c.Args, c.Result, c.Error}
	}
	return calls
}

func takeScore(it *item, id, line string) error {
	if !json.Valid([]byte(line)) {
		return fmt.Errorf("the command wrote %s, which is not valid JSON; print the score as one line of JSON, and logs to stderr", process.Quote(line))
	}
	reply := gjson.Parse(line).Map()
	score, err := readScore(reply["score"])
	switch failure := reply["error"]; {
	case reply["id"].String() != id && !reply["score"].Exists():
		return process.ErrNotAnswer
	case reply["id"].String() != id:
		return fmt.Errorf("the command wrote %s, which lacks the id %s that it was asked about", process.Quote(line), process.Quote(id))
	case failure.Type != gjson.False && failure.String() != "":
		it.fail(errors.New(failure.String()))
	case err != nil:
		it.fail(err)
	default:
		it.give(score, "%s", cmp.Or(reply["why"].String(), reply["reason"].String(), "the command gave no reason"))
	}
	return nil
}

// Close lets the processes exit. How they do so changes no score.
func (p *program) Close() error {
	for len(p.idle) > 0 {
		_ = (<-p.idle).Finish()
	}
	return nil
}
