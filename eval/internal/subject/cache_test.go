package subject

import (
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/cache"
	"github.com/evalgate/evalgate/internal/filetest"
)

func cacheOf(t *testing.T, content string) string {
	t.Helper()
	return filetest.Temp(t, "answers.jsonl", content)
}

// The lines are format 1 as released, after a merge conflict and a kill in mid-write.
func TestDamagedCacheKeepsWhatItCan(t *testing.T) {
	path := cacheOf(t, "<<<<<<< HEAD\r\n"+
		`{"format":1,"key":"a","label":"bug","urgency":"low","confidence":0.5,"latency_ms":12,"why":"w","timed":true,"usage":{"input":9,"output":2}}`+"\r\n"+
		`{"format":1,"key":"b","label":"bug","priority":500}`+"\n"+
		`{"format":1,"key":"c","lab`)
	c, err := cache.Open[Answer](path)
	if err != nil || c.Damaged != 3 {
		t.Fatalf("%+v, %v", c, err)
	}
	if a, _ := c.Get("a"); a.Label != "bug" || a.Urgency != "low" || *a.Confidence != 0.5 || *a.LatencyMS != 12 || !a.Timed || a.Usage.Input != 9 {
		t.Errorf("read %+v", a)
	}
	if err := c.Put("c", Answer{Label: "spam"}); err != nil || c.Close() != nil {
		t.Fatal(err)
	}
	if c, err = cache.Open[Answer](path); err != nil {
		t.Fatal(err)
	}
	if a, _ := c.Get("c"); a.Label != "spam" {
		t.Errorf("the answer after a cut line is %+v", a)
	}
}

func TestNewerCacheIsRefused(t *testing.T) {
	_, err := cache.Open[Answer](cacheOf(t, `{"format":2,"key":["a"]}`))
	if err == nil || !strings.Contains(err.Error(), "answers.jsonl:1: format 2 needs a newer evalgate") {
		t.Error(err)
	}
}
