// Command evalgate has every command: the gate, training, live triage and the MCP server.
package main

import (
	"os"

	"github.com/evalgate/evalgate/internal/cli"
)

func main() { os.Exit(cli.Main()) }
