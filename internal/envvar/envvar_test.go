package envvar

import (
	"strings"
	"testing"
)

func TestOverrideBeatsBothNames(t *testing.T) {
	t.Setenv("EVALGATE_LIVE", "1")
	t.Setenv("ORCH_LIVE", "1")
	for _, entry := range Override("EVALGATE_LIVE", "0") {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	if got := Get("EVALGATE_LIVE"); got != "0" {
		t.Errorf("got %q", got)
	}
}
