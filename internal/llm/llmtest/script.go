package llmtest

import (
	"fmt"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

// InScripts gives each script a Server of its own, and the command `asked N`,
// which expects N more requests since its last use, and prints each as show words it.
func InScripts(params *testscript.Params, answer func(Request) Reply, show func(Request) string) {
	type provider struct {
		*Server
		seen int
	}
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		p := &provider{Server: Start(answer)}
		env.Defer(p.Close)
		p.Isolate(env.Setenv)
		env.Values["provider"] = p
		return setup(env)
	}
	params.Cmds["asked"] = func(ts *testscript.TestScript, _ bool, args []string) {
		p := ts.Value("provider").(*provider)
		more := p.Requests()[p.seen:]
		out := ts.Stdout() // even with no request, so that the last command's output is gone
		for _, r := range more {
			fmt.Fprintln(out, show(r))
		}
		if p.seen += len(more); strconv.Itoa(len(more)) != args[0] {
			ts.Fatalf("the provider got %d more requests, want %s", len(more), args[0])
		}
	}
}
