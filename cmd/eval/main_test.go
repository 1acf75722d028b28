package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"evalgate": main, "program": program, "agent": agent, "lookup": lookup, "grader": grader})
}
