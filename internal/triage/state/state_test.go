package state

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), Location(dir))
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestALapsedLeasePassesOn(t *testing.T) {
	s, ctx := open(t, filepath.Join(t.TempDir(), "odd ?#% name")), t.Context()
	var key string
	must(t, s.Record(ctx, func(r *Recorder) (err error) {
		key, err = r.Add(ctx, Intent{Fingerprint: "f", Action: "archive"})
		return err
	}))
	claim := func(lease time.Duration, want bool) Intent {
		t.Helper()
		in, claimed, err := s.Claim(ctx, key, lease)
		if must(t, err); claimed != want {
			t.Fatalf("claimed is %v: %+v", claimed, in)
		}
		return in
	}
	slow, second := claim(0, true), claim(time.Hour, true)
	claim(0, false)

	slow.Status = Failed
	must(t, s.Finish(ctx, slow))
	if in, _ := s.Intent(ctx, key); in.Status != Pending {
		t.Errorf("a claimant without the lease made it %s", in.Status)
	}
	slow.Status, second.Status = Done, Failed
	must(t, s.Finish(ctx, slow))
	must(t, s.Finish(ctx, second))
	if in, _ := s.Intent(ctx, key); in.Status != Done {
		t.Errorf("a delivery was forgotten: %s", in.Status)
	}
}

func TestVersion1IsReadAndANewerOneRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	s := open(t, dir)
	done, err := s.Intents(t.Context(), Done)
	if must(t, err); len(done) != 1 || done[0].ItemID != "T-1" {
		t.Errorf("got %+v", done)
	}
	records := 0
	for _, err := range s.Audit(t.Context(), time.Time{}) {
		must(t, err)
		records++
	}
	if records != 2 {
		t.Errorf("the audit has %d records, want a decision and an action", records)
	}

	_, err = s.db.Exec("INSERT INTO evalgate_schema VALUES (99)")
	must(t, err)
	if _, err = Open(t.Context(), Location(dir)); err == nil || !strings.Contains(err.Error(), "state.db: this state has version 99") {
		t.Errorf("got %v", err)
	}
}
