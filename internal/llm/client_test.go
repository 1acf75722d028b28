package llm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evalgate/evalgate/internal/llm/llmtest"
)

func serve(t *testing.T, answer func(llmtest.Request) llmtest.Reply) *llmtest.Server {
	server := llmtest.Start(answer)
	t.Cleanup(server.Close)
	server.Isolate(t.Setenv)
	return server
}

func client(t *testing.T, provider string, s Spec) *Client {
	t.Helper()
	s.Model = cmp.Or(s.Model, "m")
	c, err := New(provider, s, nil)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func ask(t *testing.T, c *Client, text string) (Reply, error) {
	return c.Chat(t.Context(), Request{Messages: []Message{{"user", text}}})
}

func TestChatWithoutSchemaGivesText(t *testing.T) {
	server := serve(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Content: "Hello."} })
	for i, provider := range []string{OpenAI, Anthropic} {
		reply, err := ask(t, client(t, provider, Spec{}), "Hi")
		if sent := string(server.Requests()[i].Body); err != nil || reply.Text != "Hello." || strings.Contains(sent, "schema") || strings.Contains(sent, "system") {
			t.Errorf("sent %s, got %+v, %v", sent, reply, err)
		}
	}
}

func TestDeadProviderIsLeftAloneUntilItAnswers(t *testing.T) {
	server := serve(t, nil)
	c := client(t, Anthropic, Spec{Retries: new(0)})
	expect := func(ticket string, times, requests int, says string) {
		t.Helper()
		var err error
		for range times {
			_, err = ask(t, c, ticket)
		}
		if asked := len(server.Requests()); asked != requests || (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Fatalf("%s: %d requests, %v", ticket, asked, err)
		}
	}
	expect("!refuse", 5, 5, "refused")
	expect("!down", 100, 9, "not asked")
	c.breaker.until, c.Spec.Retries = time.Time{}, new(4)
	expect("!down", 100, 10, "not asked")
	c.breaker.until = time.Time{}
	expect("hello", 3, 13, "")
}

func TestSilentProviderTimesOut(t *testing.T) {
	serve(t, nil)
	_, err := ask(t, client(t, OpenAI, Spec{Retries: new(0), Timeout: 20 * time.Millisecond}), "!hang")
	if err == nil || !strings.Contains(err.Error(), "gave no reply within 20ms") || Rejected(err) {
		t.Error(err)
	}
}

func TestConcurrencyIsBounded(t *testing.T) {
	// Each request waits for another, so the test ends only if two are in flight.
	meet := make(chan struct{})
	server := serve(t, func(r llmtest.Request) llmtest.Reply {
		select {
		case meet <- struct{}{}:
		case <-meet:
		}
		return llmtest.Scripted(r)
	})
	c := client(t, OpenAI, Spec{Concurrency: 2})
	var group sync.WaitGroup
	for range 40 {
		group.Go(func() {
			if _, err := ask(t, c, "bug"); err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); server.Peak() != 2 {
		t.Errorf("%d requests were in flight", server.Peak())
	}
}

// Nothing here is sent: the addresses are checked as values.
func TestEndpointsAndKeys(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"} {
		t.Setenv(name, "")
	}
	for _, tt := range []struct {
		provider, base, want string
		needsKey             bool
	}{
		{OpenAI, "", "https://api.openai.com/v1/chat/completions", true},
		{OpenAI, "https://api.openai.com/v1/", "https://api.openai.com/v1/chat/completions", true},
		{OpenAI, "http://127.0.0.1:1/ai/chat/completions?api-version=1", "http://127.0.0.1:1/ai/chat/completions?api-version=1", false},
		{Anthropic, "", "https://api.anthropic.com/v1/messages", true},
		{Anthropic, "http://127.0.0.1:1", "http://127.0.0.1:1/v1/messages", false},
		{Anthropic, "http://127.0.0.1:1/ai/v1/", "http://127.0.0.1:1/ai/v1/messages", false},
	} {
		c := client(t, tt.provider, Spec{BaseURL: tt.base})
		if got := c.root.JoinPath(c.api.chat).String(); got != tt.want || (c.Ready() != nil) != tt.needsKey {
			t.Errorf("%s %q: %s, %v", tt.provider, tt.base, got, c.Ready())
		}
	}
}

func TestRepeatedRefusalIsFatal(t *testing.T) {
	var request int
	serve(t, func(r llmtest.Request) llmtest.Reply {
		if request++; r.Text == "fine" {
			return llmtest.Reply{Content: "ok"}
		}
		return llmtest.Reply{Status: 400, Message: fmt.Sprintf("%s (request req_%d)", r.Text, request)}
	})
	for _, tt := range []struct {
		texts   []string
		fatalAt int
	}{
		{[]string{"`temperature` is deprecated for this model."}, 0},
		{[]string{"Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model."}, 0},
		{slices.Repeat([]string{"no grammars here"}, 3), 2},
		{slices.Repeat([]string{"prompt is too long"}, 5), -1},
		{[]string{"fine", "odd", "odd", "odd", "odd"}, -1},
	} {
		c := client(t, Anthropic, Spec{})
		for i, text := range tt.texts {
			if _, err := ask(t, c, text); Fatal(err) != (i == tt.fatalAt) || Fatal(err) && !strings.Contains(err.Error(), "extra_body") {
				t.Errorf("%q, request %d: %v", text, i, err)
			}
		}
	}
}

func TestCostCountsEverythingThatWasBilled(t *testing.T) {
	serve(t, nil)
	c := client(t, Anthropic, Spec{Model: "claude-haiku-4-5"}) // $1 and $5 a million tokens; the advisor has $3 and $15
	for usage, want := range map[string]string{
		`{"input_tokens":1000,"output_tokens":100}`:                          "0.0015",
		`{"prompt_tokens":1000,"completion_tokens":100,"total_tokens":2000}`: "0.0060",
		`{"input_tokens":1000,"output_tokens":100,"planner_tokens":9000}`:    "unknown",
		`{"input_tokens":1000,"output_tokens":-1}`:                           "unknown",
		`{"input_tokens":1000,"output_tokens":100,"iterations":[{"type":"compaction","input_tokens":50000,"output_tokens":0},
			{"type":"advisor_message","model":"claude-sonnet-4-5","input_tokens":1000,"output_tokens":1000},
			{"type":"message","input_tokens":1000,"output_tokens":100}]}`: "0.0695",
	} {
		got := "unknown"
		if usd := c.Cost(readUsage([]byte(`{"model":"alias","usage":`+usage+`}`), "alias")); usd != nil {
			got = fmt.Sprintf("%.4f", *usd)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", usage, got, want)
		}
	}
}
