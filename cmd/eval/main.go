// Command eval is the gate alone, which the Action builds. With no command it is `evalgate run`.
package main

import (
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/evalgate/evalgate/eval"
	"github.com/evalgate/evalgate/internal/console"
)

type commands struct {
	Gate    eval.Commands    `embed:""`
	Version kong.VersionFlag `help:"Print the version."`
}

func main() {
	if len(os.Args) == 1 || strings.HasPrefix(os.Args[1], "-") {
		os.Args = slices.Insert(os.Args, 1, "run")
	}
	os.Exit(console.Main(&commands{}, kong.Name("evalgate"), kong.Description("Tells whether a change made ticket triage or an agent worse.")))
}
