// Command evalgate is the whole toolbox: the gate, training, live triage and the MCP server.
package main

import (
	"os"

	"github.com/evalgate/evalgate/internal/cli"
)

func main() { os.Exit(cli.Main()) }
