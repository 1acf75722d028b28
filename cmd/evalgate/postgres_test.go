//go:build integration

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// newDatabase creates a database on the server that .ci/postgres.sh starts.
func newDatabase(t *testing.T) string {
	t.Helper()
	server, err := url.Parse(os.Getenv("EVALGATE_TEST_POSTGRES"))
	if err != nil || server.Host == "" {
		t.Fatal("EVALGATE_TEST_POSTGRES is not set; run .ci/postgres.sh")
	}
	conn, err := pgx.Connect(t.Context(), server.String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	server.Path = fmt.Sprint("/test", rand.Uint32())
	if _, err := conn.Exec(t.Context(), "CREATE DATABASE "+server.Path[1:]); err != nil {
		t.Fatal(err)
	}
	return server.String()
}

func TestPostgresProcessesShareOneState(t *testing.T) { expectProcessesShare(t, newDatabase(t)) }

func TestPostgresFailureIsRetriedByAWorker(t *testing.T) {
	var status atomic.Int64
	status.Store(http.StatusBadRequest)
	in := newInbox(t, newDatabase(t), 3, func(*http.Request) int { return int(status.Load()) })
	in.run(append(triageLive, "--queue")...)
	in.run("worker", "--until-empty")
	if failed := in.run("actions", "list"); strings.Count(failed, "HTTP 400") != 3 {
		t.Fatalf("got %s", failed)
	}
	status.Store(http.StatusOK)
	in.run("actions", "retry", "--live", "--queue")
	in.run("worker", "--until-empty")
	in.expectDelivered(3)
}

func TestPostgresGroupedPageIsTriedAgainAndPruned(t *testing.T) {
	var requests atomic.Int64
	in := newInbox(t, newDatabase(t), 0, func(*http.Request) int {
		return map[bool]int{true: http.StatusBadRequest, false: http.StatusOK}[requests.Add(1) <= 2]
	})
	in.triageAtOnce(1, 1, "--queue")
	in.run("worker", "--until-empty")
	in.expectDelivered(1)
	if report := in.run("audit", "report", "--json"); !strings.Contains(report, `"held":1,`) || !strings.Contains(report, `"actions":1,"failed":0`) {
		t.Errorf("got %s", report)
	}
	in.run("audit", "prune", "--older-than", "0s", "--forget")
	if left := in.run("audit", "export", "--out", "-") + in.run("actions", "list", "--status", "done,grouped"); left != "" {
		t.Errorf("pruning left %s", left)
	}
	in.resolveAtOnce(0, 1)
	in.expectDelivered(2)
}

// testdata/released/triage/postgres.sql is a dump of the tables that release c2e8a4f wrote. Never regenerate it.
func TestPostgresReleasedStateMigrates(t *testing.T) {
	in := newInbox(t, newDatabase(t), 0, func(*http.Request) int { return http.StatusOK })
	conn, err := pgx.Connect(t.Context(), in.state)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	released, _ := filepath.Abs("testdata/released/triage")
	dump, err := os.ReadFile(filepath.Join(released, "postgres.sql"))
	if err == nil {
		_, err = conn.Exec(t.Context(), string(dump))
	}
	if err != nil {
		t.Fatal(err)
	}
	if audit := in.run("audit", "export", "--out", "-"); strings.Count(audit, "\n") != 8 {
		t.Errorf("the audit is %s", audit)
	}
	in.run("worker", "--until-empty")
	again := in.run("triage", filepath.Join(released, "inbox.jsonl"), filepath.Join(released, "queued.jsonl"), "--rules", filepath.Join(released, "rules.yaml"), "--live")
	if outbox, _ := os.ReadFile(filepath.Join(in.dir, ".evalgate/outbox.jsonl")); !strings.Contains(again, " 5 duplicate\n") || strings.Count(string(outbox), `"id":"A-4"`) != 1 {
		t.Errorf("got %s and the outbox %s", again, outbox)
	}
}

func TestPostgresWorkersKilledAtRandomLoseNothing(t *testing.T) {
	const tickets, incidents, unclear, resolved, workers = 10_000, 200, 300, 200, 4
	const actions = tickets + incidents + resolved
	var answered, refused atomic.Int64
	in := newInbox(t, newDatabase(t), tickets, func(*http.Request) int {
		time.Sleep(rand.N(10 * time.Millisecond)) // so that kills land within deliveries
		if n := rand.N(10); n < 2 {
			refused.Add(1)
			return []int{http.StatusTooManyRequests, http.StatusInternalServerError}[n]
		}
		answered.Add(1)
		return http.StatusOK
	})
	if queued := strings.Count(in.run(append(triageLive, "--queue")...), `"status":"queued"`); queued != tickets {
		t.Fatalf("%d were queued", queued)
	}

	in.triageAtOnce(incidents, unclear, "--queue")
	in.resolveAtOnce(0, resolved/2, "--queue")

	start := func() *exec.Cmd {
		worker := in.command("worker")
		if err := worker.Start(); err != nil {
			t.Fatal(err)
		}
		return worker
	}
	kill := func(worker *exec.Cmd) {
		_ = worker.Process.Kill() // Wait tells how it ended
		if _ = worker.Wait(); worker.ProcessState.Exited() {
			t.Fatalf("a worker ended by itself: %v", worker.ProcessState)
		}
	}
	var pool [workers]*exec.Cmd
	for i := range pool {
		pool[i] = start()
	}
	// Kills follow the progress, so that a slow machine sees as many as a fast one.
	kills := 0
	var reviewing sync.WaitGroup
	defer reviewing.Wait()
	reviewing.Go(func() { in.resolveAtOnce(resolved/2, resolved, "--queue") })
	for next, deadline := int64(100), time.Now().Add(5*time.Minute); answered.Load() < actions-incidents/2; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the workers stalled at %d deliveries", answered.Load())
		}
		if answered.Load() >= next {
			i := rand.N(workers)
			kill(pool[i])
			pool[i], kills, next = start(), kills+1, next+100+rand.N[int64](300)
			if next > tickets { // the grouped and the released actions are the least urgent, so they come last
				next = max(tickets, answered.Load()+30)
			}
		}
	}
	for _, worker := range pool {
		kill(worker)
	}
	reviewing.Wait()
	var finishing sync.WaitGroup
	for range workers {
		finishing.Go(func() { in.run("worker", "--until-empty") })
	}
	finishing.Wait()

	// Each incident arrives under one key, and of the unclear items only the resolved ones.
	repeats := in.expectDelivered(actions)
	if waiting := strings.Count(in.run("review", "--json"), "\n"); waiting != unclear-resolved {
		t.Errorf("%d items wait for a human", waiting)
	}
	if done := strings.Count(in.run("actions", "list", "--status", "done", "--json"), "\n"); done != actions {
		t.Errorf("%d actions are done", done)
	}
	if audit := in.run("audit", "export", "--out", "-"); strings.Count(audit, `"type":"decision"`) != tickets+4*(incidents+unclear) ||
		strings.Count(audit, `"type":"review"`) != resolved || strings.Count(audit, `"status":"done"`) < actions {
		t.Error("the audit lacks decisions or deliveries")
	}
	if repeats == 0 {
		t.Error("no kill landed within a delivery, so this run shows nothing")
	}
	t.Logf("%d kills, %d answers of 429 or 500, %d repeats under the same key", kills+workers, refused.Load(), repeats)
}
