package check

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// expectedCall is one expected call.
type expectedCall struct {
	name  string
	args  any    // JSON, with a *boundMatcher wherever a matcher applies
	key   string // shared by the calls that ask for the same
	place diag.Place
}

type expectedList struct {
	calls []expectedCall
	place diag.Place
}

// add takes a call whose own matchers are in place, unless expect leaves its tool out.
func (l *expectedList) add(e *expectation, w expectedCall) {
	if ownTool(w.name) != "" || e.ignores(w.name) {
		return
	}
	for _, entry := range e.Matchers {
		entry.Value.apply(w.args, strings.Split(entry.Key, "."), false)
	}
	if e.args == ignore {
		w.args = map[string]any{}
	}
	w.key = expression.Key([]any{w.name, w.args})
	l.calls = append(l.calls, w)
}

func (e *expectation) ignores(name string) bool {
	return len(e.IgnoreTools) > 0 && slices.ContainsFunc(aliases(transcript.Call{Name: name}), func(alias string) bool {
		return slices.Contains(e.IgnoreTools, alias)
	})
}

// readList reads expected calls. A file by task may list ignored tools, since other suites may share it.
func (e *expectation) readList(node yamlfile.Node, inline bool) (*expectedList, error) {
	list := &expectedList{place: node.Place()}
	if node.Tag == "!!null" {
		return list, node.Place().Errorf("the calls are missing; write [] to expect none")
	}
	var items []yamlfile.Node
	var errs diag.List
	errs.Add(node.Decode(&items))
	for _, item := range items {
		w, err := e.readCall(item)
		if err == nil && inline && e.ignores(w.name) {
			err = item.Place().Errorf("%s is both expected and under `ignore_tools`; remove one", w.name)
		}
		errs.Add(err)
		list.add(e, w)
	}
	return list, errs.Err()
}

func (e *expectation) readCall(node yamlfile.Node) (expectedCall, error) {
	var written struct {
		Name     string                    `yaml:"name"`
		Args     yamlfile.Node             `yaml:"args"`
		Matchers yamlfile.Entries[matcher] `yaml:"matchers"`
	}
	var errs diag.List
	if node.Kind == yaml.ScalarNode {
		errs.Add(node.Decode(&written.Name))
	} else {
		errs.Add(node.Decode(&written))
	}
	w := expectedCall{name: strings.TrimSpace(written.Name), args: map[string]any{}, place: node.Place()}
	switch args := expression.Normalise(written.Args.JSON()).(type) {
	case map[string]any:
		w.args = args
	case nil:
	default:
		errs.Add(written.Args.Place().Errorf("`args` must be keys and values, not %s", written.Args.Describe()))
	}
	if err := errs.Err(); err != nil {
		return w, err
	}
	if w.name == "" {
		errs.Add(node.Place().Errorf("the expected call has no `name`; add one"))
	}
	errs.Add(e.refuseUnusedMatchers(written.Matchers))
	for _, entry := range namedFirst(written.Matchers) {
		if entry.Value.apply(w.args, strings.Split(entry.Key, "."), true) == 0 {
			hint := "write the argument under `args`"
			if entry.Value.tolerance != nil {
				hint = "write the expected number under `args`"
			}
			errs.Add(entry.Place.Errorf("the matcher for %q applies to nothing; %s", entry.Key, hint))
		}
	}
	return w, errs.Err()
}

func (e *expectation) refuseUnusedMatchers(matchers yamlfile.Entries[matcher]) error {
	if e.args == ignore && len(matchers) > 0 {
		return matchers[0].Place.Errorf("`matchers` have no effect with `args: ignore`; write `args: subset`")
	}
	return nil
}

// readFiles reads mappings from a task to its calls.
func (e *expectation) readFiles(dir string) (map[string]*expectedList, error) {
	byTask := map[string]*expectedList{}
	paths, err := Files(e.File, dir)
	var errs diag.List
	errs.Add(err)
	for _, path := range paths {
		var tasks yamlfile.Entries[yamlfile.Node]
		root, err := yamlfile.Read(path)
		if err == nil {
			err = root.Decode(&tasks)
		}
		errs.Add(err)
		for _, task := range tasks {
			if first := byTask[task.Key]; first != nil {
				errs.Add(task.Place.Errorf("the task %q is also at %s; keep one", text.Excerpt(task.Key, 80), first.place))
			}
			byTask[task.Key], err = e.readList(task.Value, false)
			byTask[task.Key].place = task.Place
			errs.Add(err)
		}
	}
	return byTask, errs.Err()
}
