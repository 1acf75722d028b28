//go:build integration && unix

package github_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

var measureStartUp = flag.Bool("start-up", false, "measure the Action's start-up, which downloads its modules")

// cost has the CPU time too, which depends less on what else the machine is doing.
type cost struct{ wall, cpu time.Duration }

func (c cost) beyond(other cost) string {
	return fmt.Sprintf("%.1f s (%.1f s of CPU)", (c.wall - other.wall).Seconds(), (c.cpu - other.cpu).Seconds())
}

func childrenCPU(t *testing.T) time.Duration {
	var usage syscall.Rusage
	must(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// TestStartUp times the gate's recipe under act, on a runner whose Go caches are empty.
func TestStartUp(t *testing.T) {
	if !*measureStartUp {
		t.Skip("a measurement for an idle machine; pass -start-up")
	}
	c, workflow := newConsumer(t), recipe(t, "gate.yml")
	c.commit("main", tickets(1)) // a history, so that the time includes the trend
	p := c.open(nil)
	job := func(workflow string) (cost, string) {
		caches := t.TempDir()
		t.Cleanup(func() { sh(t, caches, "chmod -R u+w .") })
		c.env = append(os.Environ(), "GOFLAGS=", "GOPROXY="+sh(t, ".", "go env GOPROXY"), "GOCACHE="+caches+"/build", "GOMODCACHE="+caches+"/modules")
		e := c.pullRequest(p)
		began, before := time.Now(), childrenCPU(t)
		log := c.act(workflow, e, true)
		return cost{time.Since(began), childrenCPU(t) - before}, log
	}
	bare, _ := job(workflow[:strings.LastIndex(workflow, "      - uses:")])
	first, log := job(workflow)
	has(t, log, "Building evalgate", "go: downloading")
	t.Logf("the job alone takes %v; the Action adds %v to the first, with %d modules downloaded", bare.beyond(cost{}), first.beyond(bare), strings.Count(log, "go: downloading"))
	for range 3 {
		later, log := job(workflow)
		lacks(t, log, "Building evalgate", "go: downloading")
		t.Logf("it adds %v to a later job", later.beyond(bare))
	}
}
