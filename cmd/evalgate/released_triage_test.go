package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evalgate/evalgate/internal/scripttest"
)

// testdata/released/triage holds a state, an outbox and an exported audit as release c2e8a4f wrote them.
// Never regenerate them.
func TestReleasedTriageState(t *testing.T) {
	params := scripttest.Params(t, "triage-released")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := os.CopyFS(env.WorkDir, os.DirFS("testdata/released/triage")); err != nil {
			return err
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
