package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/schema"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// answerSchema is the schema that an author gave for the answer.
type answerSchema struct {
	*schema.Schema
	key, written string
}

// readSchema reads a schema that is written in place, or the file that is named there.
func readSchema(node yamlfile.Node, dir string) (answerSchema, error) {
	if node.Kind == yaml.ScalarNode && !node.IsEmpty() {
		path, err := oneFile([]yamlfile.At[string]{{Value: node.Value, Place: node.Place()}}, dir)
		if err == nil {
			node, err = yamlfile.Read(path)
		}
		if err != nil {
			return answerSchema{}, err
		}
	}
	if node.Kind != yaml.MappingNode {
		return answerSchema{}, node.Place().Errorf("expected a JSON Schema or the path of one, found %s", node.Describe())
	}
	value := node.JSON()
	s, err := schema.Compile([]byte(expression.JSON(value)))
	if err == nil {
		err = s.Strict()
	}
	if err != nil {
		return answerSchema{}, node.Place().Errorf("%w", err)
	}
	return answerSchema{s, expression.Key(value), expression.JSON(value)}, nil
}

func (s answerSchema) invalidAnswer(r *recording) string {
	answer := strings.TrimSpace(r.Answer)
	// Models wrap JSON in a code fence.
	if opening, body, _ := strings.Cut(answer, "\n"); strings.HasPrefix(opening, "```") && strings.HasSuffix(body, "```") {
		answer = strings.TrimSuffix(body, "```")
	}
	if !json.Valid([]byte(answer)) {
		return "the answer is not JSON: " + expression.Show(r.Answer)
	}
	if err := s.Validate([]byte(answer)); err != nil {
		return err.Error()
	}
	return ""
}

// schemaCache compiles each recorded schema once, since most runs bring the same ones.
type schemaCache struct {
	mu       sync.Mutex
	compiled map[string]func() (*schema.Schema, error)
}

func (c *schemaCache) get(raw []byte) (*schema.Schema, error) {
	const capacity = 1000
	c.mu.Lock()
	compile := c.compiled[string(raw)]
	if compile == nil {
		if c.compiled == nil || len(c.compiled) == capacity {
			c.compiled = map[string]func() (*schema.Schema, error){}
		}
		source := string(raw)
		compile = sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile([]byte(source)) })
		c.compiled[source] = compile
	}
	c.mu.Unlock()
	return compile()
}

func (c *schemaCache) invalidArguments(r *recording) string {
	if len(r.Schemas) == 0 {
		return "the transcript records no tool's schema, so nothing could be validated; record the request's tools too"
	}
	return r.first(func(call int) string {
		if err := c.validate(r, call); err != nil {
			return fmt.Sprintf("calls[%d] %s: %v", call, shortName(r.Calls[call].Name), err)
		}
		return ""
	})
}

func (c *schemaCache) validate(r *recording, call int) error {
	for _, name := range r.tools[call].names {
		raw := r.Schemas[name]
		if len(raw) == 0 || string(raw) == "null" {
			continue
		}
		s, err := c.get(raw)
		if err != nil {
			return fmt.Errorf("its recorded schema cannot be used: %w", err)
		}
		r.needArguments(call)
		if _, isObject := r.arguments(call).(map[string]any); !isObject {
			return fmt.Errorf("the arguments are not a JSON object: %s", expression.Show(r.arguments(call)))
		}
		return s.Validate(argumentsOf(r.Calls[call]))
	}
	return errors.New("no schema is recorded for this tool")
}
