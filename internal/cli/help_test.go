package cli

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range kong.Must(&commands{}).Model.Leaves(true) {
		name := command.Name
		if command.Parent.Type == kong.CommandNode {
			name = command.Parent.Name + " " + name
		}
		if !strings.Contains(command.Detail, "evalgate "+name) {
			t.Errorf("evalgate %s --help shows no example of it", name)
		}
	}
}
