package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLongWorkIsLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		bar := StartLogged(&log, "training", 8)
		bar.Add(2)
		time.Sleep(15 * time.Second)
		bar.Add(4)
		time.Sleep(10 * time.Second)
		bar.Stop()
		if got := log.String(); got != "training: 25%\ntraining: 75%\n" {
			t.Errorf("got %q", got)
		}
	})
}
