//go:build integration

package github_test

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"
)

var measureStartUp = flag.Bool("start-up", false, "measure the Action's start-up, which downloads its modules")

// TestStartUp times the gate's recipe under act, on a runner whose Go caches are empty.
func TestStartUp(t *testing.T) {
	if !*measureStartUp {
		t.Skip("a measurement for an idle machine; pass -start-up")
	}
	c, workflow := newConsumer(t), recipe(t, "gate.yml")
	p := c.open(nil)
	job := func(workflow string) (time.Duration, string) {
		caches := t.TempDir()
		t.Cleanup(func() { sh(t, caches, "chmod -R u+w .") })
		c.env = append(os.Environ(), "GOFLAGS=", "GOPROXY="+sh(t, ".", "go env GOPROXY"), "GOCACHE="+caches+"/build", "GOMODCACHE="+caches+"/modules")
		e, began := c.pullRequest(p), time.Now()
		log := c.act(workflow, e, true)
		return time.Since(began).Round(100 * time.Millisecond), log
	}
	bare, _ := job(workflow[:strings.LastIndex(workflow, "      - uses:")])
	first, log := job(workflow)
	has(t, log, "Building evalgate", "go: downloading")
	t.Logf("the job alone takes %v; the Action adds %v to the first, with %d modules downloaded", bare, first-bare, strings.Count(log, "go: downloading"))
	for range 3 {
		later, log := job(workflow)
		lacks(t, log, "Building evalgate", "go: downloading")
		t.Logf("it adds %v to a later job", later-bare)
	}
}
