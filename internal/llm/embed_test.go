package llm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/llm/llmtest"
)

func TestEmbedKeepsTheOrderAcrossBatches(t *testing.T) {
	server := serve(t, nil)
	texts := []string{""}
	for i := range 69 {
		texts = append(texts, fmt.Sprint("text ", i))
	}
	vectors, usage, err := client(t, OpenAI, Spec{}).Embed(t.Context(), texts)
	if err != nil || usage.Input != 700 || len(server.Requests()) != 3 {
		t.Fatalf("%+v in %d requests, %v", usage, len(server.Requests()), err)
	}
	for i, text := range texts {
		if !slices.Equal(vectors[i], llmtest.Vector(text)) {
			t.Errorf("%q got another text's vector", text)
		}
	}
}

func TestEmbedFailures(t *testing.T) {
	serve(t, nil)
	for text, want := range map[string]string{"!cutoff": "one vector for each of 2 texts", "!denied": "HTTP 401"} {
		if vectors, _, err := client(t, OpenAI, Spec{}).Embed(t.Context(), []string{"a", text}); vectors != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
	if _, _, err := client(t, Anthropic, Spec{}).Embed(t.Context(), []string{"a"}); !Fatal(err) {
		t.Error(err)
	}
}
