package main

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/scripttest"
)

// testdata/released/project has a config in the keys of release c2e8a4f, with the model, baseline,
// results and cached answers that the release wrote for it. Never regenerate them.
//
//	figures OLD NEW   expect every metric in the results OLD to have the same value in NEW
func TestReleasedFiles(t *testing.T) {
	params := scripttest.Params(t, "released")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := os.CopyFS(env.WorkDir, os.DirFS("testdata/released/project")); err != nil {
			return err
		}
		return setup(env)
	}
	params.Cmds["figures"] = func(ts *testscript.TestScript, _ bool, args []string) {
		now := gjson.Get(ts.ReadFile(args[1]), "suites").Array()
		for i, was := range gjson.Get(ts.ReadFile(args[0]), "suites").Array() {
			for name, want := range was.Get("metrics").Map() {
				timed := was.Get("name").Str == "model" && strings.HasPrefix(name, "latency")
				if got := now[i].Get("metrics." + name); !got.Exists() || !timed && math.Abs(got.Num-want.Num) > 1e-9 {
					ts.Fatalf("%s: %s is %s, and was %s", was.Get("name"), name, got.Raw, want.Raw)
				}
			}
		}
	}
	testscript.Run(t, params)
}
