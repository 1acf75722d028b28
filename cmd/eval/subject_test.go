package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evalgate/evalgate/internal/llm/llmtest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// TestSubjects gives each script a provider on loopback, and two more commands:
//
//	requests N   expect N requests to the provider so far
//	gone FILE    expect the child that wrote its address to FILE to end
func TestSubjects(t *testing.T) {
	type providerKey struct{}
	params := scripttest.Params(t, "subjects")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		provider := llmtest.Start(nil)
		env.Defer(provider.Close)
		provider.Isolate(env.Setenv)
		env.Values[providerKey{}] = provider
		return setup(env)
	}
	params.Cmds["requests"] = func(ts *testscript.TestScript, _ bool, args []string) {
		requests := ts.Value(providerKey{}).(*llmtest.Server).Requests()
		if strconv.Itoa(len(requests)) != args[0] {
			ts.Fatalf("%d requests, want %s", len(requests), args[0])
		}
		for _, r := range requests {
			fmt.Fprintln(ts.Stdout(), r.Provider, r.Labels, r.Text)
		}
	}
	params.Cmds["gone"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for range 100 {
			conn, err := net.Dial("tcp", ts.ReadFile(args[0]))
			if err != nil {
				return
			}
			conn.Close()
			time.Sleep(100 * time.Millisecond)
		}
		ts.Fatalf("the child is still running")
	}
	testscript.Run(t, params)
}

// program is a subject that answers with a text's first word, and obeys the marks in it.
func program() {
	if slices.Contains(os.Args, "child") {
		listen()
	}
	appendTo("starts.log", "started")
	fmt.Println("loading the model")
	var held []string
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		var c struct{ ID, Text string }
		if err := json.Unmarshal(lines.Bytes(), &c); err != nil {
			panic(err)
		}
		appendTo("asked.log", lines.Text())
		label, mark, _ := strings.Cut(c.Text, " ")
		answer := fmt.Sprintf(`{"id":%q,"label":%q}`, c.ID, label)
		switch mark {
		case "!crash":
			fmt.Fprintln(os.Stderr, strings.Repeat("a frame of the trace\n", 200)+"boom, with "+os.Getenv("SECRET"))
			os.Exit(3)
		case "!quit":
			return
		case "!hang":
			startChild()
			fmt.Fprintln(os.Stderr, "waiting for a lock")
			time.Sleep(time.Hour)
		case "!key":
			answer = fmt.Sprintf(`{"id":%q,"label":%q,"why":"because %[2]s"}`, c.ID, os.Getenv("ACME_KEY"))
		case "!token":
			answer = fmt.Sprintf(`{"id":%q,"label":%q}`, c.ID, label+os.Getenv("GITHUB_TOKEN"))
		default:
			if raw, own := strings.CutPrefix(mark, "!say "); own {
				answer = strings.ReplaceAll(raw, "ID", c.ID)
			}
		}
		if held = append(held, answer); !slices.Contains(os.Args, "batch") {
			fmt.Println(answer)
		}
	}
	if slices.Contains(os.Args, "batch") {
		slices.Reverse(held)
		fmt.Println(strings.Join(held, "\n"))
	}
}

func appendTo(path, line string) {
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		panic(err)
	}
	defer f.Close()
	fmt.Fprintln(f, line)
}

func startChild() {
	child := exec.Command("program", "child")
	ready, err := child.StdoutPipe()
	if err != nil || child.Start() != nil {
		panic("cannot start the child")
	}
	bufio.NewScanner(ready).Scan()
}

// listen shows that the child is alive for as long as its socket takes connections.
func listen() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || os.WriteFile("child.txt", []byte(listener.Addr().String()), 0o644) != nil {
		panic(err)
	}
	fmt.Println("ready")
	for {
		if conn, err := listener.Accept(); err == nil {
			conn.Close()
		}
	}
}
