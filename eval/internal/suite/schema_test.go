package suite

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
)

// These tests keep the schema true to what the gate reads.
const file = "schema/evalgate.schema.json"

const repository = "../../.."

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readSchema(t *testing.T) *jsonschema.Resolved {
	data, err := os.ReadFile(filepath.Join(repository, file))
	must(t, err)
	var s jsonschema.Schema
	must(t, json.Unmarshal(data, &s))
	resolved, err := s.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	must(t, err)
	return resolved
}

// load reads a config as the gate does, its checks included.
func load(t *testing.T, document any) error {
	data, err := json.Marshal(document)
	must(t, err)
	path := filepath.Join(t.TempDir(), "evalgate.yaml")
	must(t, os.WriteFile(path, data, 0o600))
	c, err := Load(path)
	if err == nil {
		_, err = check.New(c.Suites[0].Checks, filepath.Dir(path))
	}
	return err
}

// mappings calls visit for each mapping with fixed keys, wherever the schema allows
// it. within makes the least config that has a value in that place.
func mappings(root, s *jsonschema.Schema, path string, within func(any) any, visit func(*jsonschema.Schema, string, func(object) any)) {
	if s.Ref != "" {
		s = root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
	}
	for _, part := range slices.Concat(s.AllOf, s.AnyOf) {
		mappings(root, part, path, within, visit)
	}
	if s.Items != nil {
		mappings(root, s.Items, path+"[]", func(v any) any { return within([]any{v}) }, visit)
	}
	if s.Properties == nil {
		if s.AdditionalProperties != nil {
			mappings(root, s.AdditionalProperties, path+".*", func(v any) any { return within(object{"x": v}) }, visit)
		}
		return
	}
	with := func(keys object) any {
		all := object{}
		switch {
		case s == root:
			all = object{"version": 1}
		case s == root.Definitions["suite"]:
			all = object{"name": "x", "transcripts": "x"}
		case s.Properties["models"] != nil: // which tells this form of prices from the other
			all = object{"models": object{}}
		}
		maps.Copy(all, keys)
		return within(all)
	}
	visit(s, path, with)
	for key, value := range s.Properties {
		mappings(root, value, path+"."+key, func(v any) any { return with(object{key: v}) }, visit)
	}
}

// TestKeys asks the gate, at each place, which keys it takes: it lists them when it meets an unknown one.
func TestKeys(t *testing.T) {
	const unknown = "zzzzzzzzzzzzzzzz"
	listed := regexp.MustCompile(`unknown key "` + unknown + `"; use one of (.*)`)
	root := readSchema(t).Schema()
	mappings(root, root, "evalgate.yaml", func(v any) any { return v }, func(s *jsonschema.Schema, path string, with func(object) any) {
		namesGraders := strings.HasSuffix(path, ".min") || strings.HasSuffix(path, ".max_drop")
		if !namesGraders && (s.AdditionalProperties == nil || s.AdditionalProperties.Not == nil) {
			t.Errorf(`%s allows any key at %s; add "additionalProperties": false`, file, path)
		}
		for key, value := range s.Properties {
			if value.Description == "" {
				t.Errorf("%s has no description of %s.%s", file, path, key)
			}
		}
		if strings.Contains(path, ".gate.") { // see TestMetrics
			return
		}
		err := load(t, with(object{unknown: 1}))
		if err == nil || !listed.MatchString(err.Error()) {
			t.Errorf("the gate lists no keys at %s: %v", path, err)
			return
		}
		taken := strings.Split(listed.FindStringSubmatch(err.Error())[1], ", ")
		if slices.Contains(taken, "…") {
			t.Fatalf("the gate lists only some of the keys at %s; have diag.Suggest list more", path)
		}
		for _, key := range taken {
			if s.Properties[key] == nil {
				t.Errorf(`the gate takes %s.%s. In %s, add "%[2]s": {"description": "…", "type": "…"} to the properties that hold %[4]q`, path, key, file, taken[0])
			}
		}
		for key := range s.Properties {
			if !slices.Contains(taken, key) {
				t.Errorf("the gate does not take %s.%s; remove it from %s", path, key, file)
			}
		}
	})
}

func TestMetrics(t *testing.T) {
	schema := readSchema(t)
	bounds := schema.Schema().Definitions["gate"].Properties
	names := slices.Concat(metric.Names(metric.For([]string{sample.Label, sample.Priority, sample.Actions, sample.Checks, sample.Reward, sample.Graded, sample.Judged})), []string{"tone", "pass_hat_0", "pass_hat_42", "pass_at_100", "pass_at_101", "pass_at_", "macro_fl", "recall.bug", "f1.", "recal.bug"})
	for _, bound := range []Bound{Min, Max, MaxDrop, MaxGrowth} {
		for _, name := range slices.AppendSeq(slices.Clone(names), maps.Keys(bounds[string(bound)].Properties)) {
			kind := "cases"
			if score := metric.Named(name).Score; score == sample.Checks || score == sample.Reward {
				kind = "transcripts"
			}
			graders := object{"tone": object{"judge": "x", "openai": object{"model": "m"}}}
			document := object{"version": 1, "suites": []any{object{"name": "x", kind: "x", "graders": graders, "gate": object{string(bound): object{name: 1}}}}}
			switch taken, valid := load(t, document) == nil, schema.Validate(document) == nil; {
			case taken && !valid:
				t.Errorf("the gate takes %s under %s; add it to definitions.gate.properties.%[2]s in %s", name, bound, file)
			case valid && !taken && (bounds[string(bound)].Properties[name] != nil || bound == Max || bound == MaxGrowth): // any other may be a grader
				t.Errorf("the gate does not take %s under %s; remove it from definitions.gate.properties.%[2]s in %s", name, bound, file)
			}
		}
	}
}

func TestConfigsOfTheRepositoryAndTheDocs(t *testing.T) {
	schema, found := readSchema(t), 0
	block := regexp.MustCompile("(?ms)^```yaml evalgate\n(.*?)^```")
	must(t, filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".ci", "node_modules", "testdata"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || entry.Name() != "evalgate.yaml" && filepath.Ext(path) != ".md" {
			return err
		}
		content, err := os.ReadFile(path)
		configs := block.FindAllStringSubmatch(string(content), -1)
		if entry.Name() == "evalgate.yaml" {
			configs = [][]string{{"", string(content)}}
		}
		for _, c := range configs {
			found++
			var document any
			must(t, yaml.Unmarshal([]byte(c[1]), &document))
			if err := schema.Validate(document); err != nil {
				t.Errorf("%s: %v, in:\n%s", path, err, c[1])
			}
		}
		return err
	}))
	if found < 5 {
		t.Errorf("only %d configs were found", found)
	}
}

func TestValues(t *testing.T) {
	schema := readSchema(t)
	for suite, good := range map[string]bool{
		`cases: a, subject: builtin`:                                         true,
		`cases: [a, b], subject: {builtin: }`:                                true,
		`cases: a, subject: {command: [sleep, 1]}`:                           true,
		`cases: a, subject: {openai: {model: m, timeout: 1m30s, labels: a}}`: true,
		`cases: a, gate: {min: {accuracy: 80%}, max_drop: {}}`:               true,
		`transcripts: a, expect: {calls: [a, {name: b, args: {c: 1}}]}`:      true,
		`transcripts: a, prices: [a, {m: {input: 1, output: 2}}]`:            true,
		`varies: true`:             false,
		`cases: a, transcripts: b`: false,
		`cases: a, subject: {column: a, predictions: b}`:      false,
		`cases: a, subject: {openai: {model: m, timeout: 5}}`: false,
		`cases: a, gate: {min: {accuracy: high}}`:             false,
		`cases: a, relabel: ignore`:                           false,
		`transcripts: a, trials: 0`:                           false,
		`transcripts: a, expect: {match: inorder}`:            false,
		`transcripts: a, prices: {m: {input: 1}}`:             false,
	} {
		var document any
		must(t, yaml.Unmarshal([]byte("{version: 1, suites: [{name: x, "+suite+"}]}"), &document))
		if gate, editor := load(t, document), schema.Validate(document); (gate == nil) != good || (editor == nil) != good {
			t.Errorf("%s: the gate says %v, and the schema %v", suite, gate, editor)
		}
	}
}
