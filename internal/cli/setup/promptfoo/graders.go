package promptfoo

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// Expected is the fields of a case that graders read.
type Expected struct {
	Contains        []string `json:"must_contain,omitempty"`
	ContainsAnyCase []string `json:"must_contain_any_case,omitempty"`
	Patterns        []string `json:"must_match,omitempty"`
	Equals          string   `json:"must_equal,omitempty"`
	Similar         []string `json:"reference,omitempty"`
	Rubric          []string `json:"rubric,omitempty"`

	similarity float64 // that Similar must reach
}

// add takes an assertion that a grader can check, and reports whether it did.
func (e *Expected) add(kind, threshold string, value any) bool {
	const defaultSimilarity = 0.75
	values := texts(value, strings.HasSuffix(kind, "-all") || kind == "similar" && isStructured(value))
	if kind == "equals" && isStructured(value) {
		values = []string{expression.JSON(value)}
	}
	// Graders trim what they compare, so a text with outer spaces is left to an expression.
	if len(values) == 0 || kind != "llm-rubric" && kind != "similar" && slices.ContainsFunc(values, func(s string) bool { return s == "" || s != strings.TrimSpace(s) }) {
		return false
	}
	switch {
	case kind == "contains" || kind == "contains-all":
		e.Contains = append(e.Contains, values...)
	case kind == "icontains" || kind == "icontains-all":
		e.ContainsAnyCase = append(e.ContainsAnyCase, values...)
	case kind == "regex" && isRE2(values[0]):
		e.Patterns = append(e.Patterns, values...)
	case kind == "equals" && e.Equals == "":
		e.Equals = values[0]
	case kind == "similar" && e.Similar == nil:
		least, _ := strconv.ParseFloat(threshold, 64) // 0 if none is written
		e.Similar, e.similarity = values, min(1, cmp.Or(max(0, least), defaultSimilarity))
	case kind == "llm-rubric":
		e.Rubric = append(e.Rubric, values...)
	default:
		return false
	}
	return true
}

func isRE2(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}

// Grader is an entry of a suite's graders.
type Grader struct {
	Name, Settings string // Settings is YAML
	Floor          float64
	UsesModel      bool
}

// graders lists those that read one of the fields. judge is the judge's model, as YAML.
func (e *Expected) graders(judge string) []Grader {
	var all []Grader
	add := func(used bool, g Grader) {
		if used {
			all = append(all, g)
		}
	}
	add(e.Contains != nil, Grader{"contains", "contains: must_contain", 1, false})
	add(e.ContainsAnyCase != nil, Grader{"icontains", "contains: must_contain_any_case, ignore_case: true", 1, false})
	add(e.Patterns != nil, Grader{"regex", "regex: must_match", 1, false})
	add(e.Equals != "", Grader{"equals", "equals: must_equal", 1, false})
	add(e.Similar != nil, Grader{"similar", "similar: reference, openai: {model: text-embedding-3-large}", e.similarity, true})
	add(e.Rubric != nil, Grader{"rubric", "judge: '{{rubric}}', " + judge, 1, true})
	return all
}

// Graders lists the graders that the cases need, each with the lowest floor that a case asks for.
func (c *Config) Graders(judge string) []Grader {
	var all []Grader
	for _, k := range c.Cases {
		for _, g := range k.graders(judge) {
			if i := slices.IndexFunc(all, func(other Grader) bool { return other.Name == g.Name }); i >= 0 {
				all[i].Floor = min(all[i].Floor, g.Floor)
			} else {
				all = append(all, g)
			}
		}
	}
	return all
}
