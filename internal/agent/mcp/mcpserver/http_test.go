package mcpserver

import (
	"fmt"
	"strings"
	"testing"
)

// Nothing listens here: only the decision is tested.
func TestOnlyLoopbackGoesWithoutAToken(t *testing.T) {
	const token = "sixteen-or-more-characters"
	for _, c := range []struct{ address, token, want string }{
		{"8765", "", "127.0.0.1:8765 <nil>"},
		{":8765", "", "127.0.0.1:8765 <nil>"},
		{"[::1]:8765", "", "[::1]:8765 <nil>"},
		{"0.0.0.0:8765", "", "a token is required"},
		{"[::]:8765", "", "a token is required"},
		{"0.0.0.0:8765", token, "0.0.0.0:8765 <nil>"},
		{"99999", "", "takes a port"},
	} {
		at, err := allowed(c.address, c.token)
		if got := fmt.Sprintf("%v %v", at, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.address, got, c.want)
		}
	}
}
