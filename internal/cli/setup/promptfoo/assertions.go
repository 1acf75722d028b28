package promptfoo

import (
	"errors"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// assertion is one of promptfoo's.
type assertion struct {
	at              yamlfile.Node
	kind, threshold string
	value           any
	obstacle        string // why it cannot be converted, whatever its kind
}

func (c *Config) readAssertions(n yamlfile.Node, depth int) []assertion {
	var all []assertion
	for _, item := range c.load(n, "these assertions") {
		a := assertion{at: item, kind: c.text(item, "type"), threshold: c.text(item, "threshold")}
		known := true
		if value := c.get(item, "value"); value.Node != nil {
			a.value, known = c.value(value)
		}
		switch {
		case a.kind == "assert-set" && a.threshold == "" && depth == 0:
			all = append(all, c.readAssertions(c.get(item, "assert"), 1)...)
			continue
		case a.kind == "assert-set":
			a.obstacle = "only some of its assertions must hold"
		case !known:
			a.obstacle = "its value comes from code, or from a file that is missing"
		case c.get(item, "transform").Node != nil:
			a.obstacle = "it has a `transform`, which is code"
		case c.text(item, "weight") == "0":
			a.obstacle = "with weight 0 it cannot fail"
		}
		all = append(all, a)
	}
	return all
}

// convert gives the case an assertion's meaning, or says why that cannot be done.
func (k *Case) convert(a assertion, t test) error {
	value, filled := fill(a.value, t.vars)
	switch {
	case a.obstacle != "":
		return errors.New(a.obstacle)
	case t.transformed:
		return errors.New("the test has a `transform`, which is code")
	case !filled:
		return errors.New("its value is a template with more than the test's variables")
	}
	kind, negated := strings.CutPrefix(a.kind, "not-")
	if !negated && k.add(kind, a.threshold, value) {
		return nil
	}
	if kind == "is-json" && !negated && k.Require == nil && value != nil && value != "" {
		if _, isSchema := value.(map[string]any); isSchema {
			k.Require = map[string]any{"answer_schema": value}
			return nil
		}
	}
	source, err := condition(kind, value)
	if err != nil {
		return err
	}
	if negated {
		source = "not (" + source + ")"
	}
	if _, err := expression.Compile(source, "answer"); err != nil {
		return err
	}
	if negated && strings.Contains(source, "fromJSON(answer)") {
		return errors.New("an answer that is not JSON would fail it")
	}
	k.Assert = append(k.Assert, source)
	return nil
}

// condition writes an assertion as an expression about the answer.
func condition(kind string, value any) (string, error) {
	contains := func(values []string, joiner string) (string, error) {
		if len(values) == 0 {
			return "", errors.New("it has no value")
		}
		parts := make([]string, len(values))
		for i, v := range values {
			if parts[i] = "answer contains " + strconv.Quote(v); strings.HasPrefix(kind, "i") {
				parts[i] = "lower(answer) contains " + strconv.Quote(strings.ToLower(v))
			}
		}
		return strings.Join(parts, joiner), nil
	}
	written := expression.Text(value)
	switch kind {
	case "contains", "icontains":
		return contains(texts(value, false), "")
	case "contains-all", "icontains-all":
		return contains(texts(value, true), " && ")
	case "contains-any", "icontains-any":
		return contains(texts(value, true), " || ")
	case "starts-with":
		return "answer startsWith " + strconv.Quote(written), nil
	case "regex":
		if !isRE2(written) {
			return "", errors.New("its pattern is not valid in RE2, which has no lookaround or backreference")
		}
		return "answer matches " + strconv.Quote(written), nil
	case "equals":
		if isStructured(value) {
			return "fromJSON(answer) == fromJSON(" + strconv.Quote(expression.JSON(value)) + ")", nil
		}
		return "answer == " + strconv.Quote(written), nil
	case "is-json":
		if value == nil || value == "" {
			return `type(fromJSON(answer)) != ""`, nil
		}
	case "javascript", "python", "ruby", "fn", "eval", "file", "webhook":
		return "", errors.New("it is code; rewrite it under `assert`, or as a `command` grader")
	case "cost":
		return "", errors.New("set a limit on `cost_per_run_usd` under `gate` instead")
	case "latency":
		return "", errors.New("set a limit on `latency_p95_ms` under `gate` instead")
	}
	return "", errors.New("evalgate has no equivalent check or grader")
}

func isStructured(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// texts gives a value as one text or, if it may be several, as a list or a text with commas.
func texts(value any, several bool) []string {
	var all []string
	switch list, isList := value.([]any); {
	case value == nil || value == "" || isStructured(value) && (!several || !isList):
	case isList:
		for _, item := range list {
			all = append(all, expression.Text(item))
		}
	case several:
		for part := range strings.SplitSeq(expression.Text(value), ",") {
			all = append(all, strings.TrimSpace(part))
		}
	default:
		all = []string{expression.Text(value)}
	}
	return all
}

// fill replaces {{name}} in a text, or in the texts of a list, and reports whether that was all.
func fill(value any, vars map[string]any) (filled any, complete bool) {
	complete = true
	switch v := value.(type) {
	case string:
		filled = plainVariable.ReplaceAllStringFunc(v, func(match string) string {
			found, known := vars[plainVariable.FindStringSubmatch(match)[1]]
			complete = complete && known && !isStructured(found)
			return expression.Text(found)
		})
		return filled, complete && !isTemplate(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			var ok bool
			list[i], ok = fill(item, vars)
			complete = complete && ok
		}
		return list, complete
	}
	return value, true
}

func (a assertion) describe() string {
	described := "the `" + text.Excerpt(a.kind, 40) + "` assertion"
	if a.value != nil && a.value != "" {
		described += " " + strconv.Quote(text.Excerpt(expression.Text(a.value), 60))
	}
	return described
}
