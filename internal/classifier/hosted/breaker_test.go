package hosted

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evalgate/evalgate/internal/llm/llmtest"
)

func TestDeadProviderIsLeftAloneUntilItAnswers(t *testing.T) {
	server := serve(t, nil)
	c := must(t, Anthropic, "{model: m, retries: 0}")
	expect := func(ticket string, times, requests int, says string) {
		t.Helper()
		var err error
		for range times {
			_, err = c.Classify(t.Context(), ticket)
		}
		if asked := len(server.Requests()); asked != requests || (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Fatalf("%s: %d requests, %v", ticket, asked, err)
		}
	}
	expect("!refuse", 5, 5, "refused")
	expect("!down", 100, 9, "not asked")
	c.breaker.until, c.spec.Retries = time.Time{}, new(4)
	expect("!down", 100, 10, "not asked")
	c.breaker.until = time.Time{}
	expect("", 3, 13, "")
}

func TestSilentProviderTimesOut(t *testing.T) {
	serve(t, nil)
	_, err := must(t, OpenAI, "{model: m, retries: 0, timeout: 20ms}").Classify(t.Context(), "!hang")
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
	c := must(t, OpenAI, "{model: m, concurrency: 2}")
	var group sync.WaitGroup
	for range 40 {
		group.Go(func() {
			if _, err := c.Classify(t.Context(), "bug"); err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); server.Peak() != 2 {
		t.Errorf("%d requests were in flight", server.Peak())
	}
}
