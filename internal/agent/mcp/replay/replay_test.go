package replay_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/mcp/replay"
	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// TestMain lets the test binary play a server, with the habits of real ones.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "sdk" {
		_ = askingServer("fresh").Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	fmt.Println("listening on stdio")
	sessionless, count := len(os.Args) > 2, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		request, reply := gjson.Parse(in.Text()), ""
		switch method := request.Get("method").Str + request.Get("params.name").Str + request.Get("params.cursor").Str; {
		case !request.Get("id").Exists():
			continue
		case sessionless && !request.Get("params._meta").Exists():
			reply = `"error":{"code":-32601,"message":"no sessions here"}`
		case method == "initialize" || method == "server/discover":
			reply = `"result":{"serverInfo":{"name":"Shop"}}`
		case method == "tools/list":
			reply = `"result":{"tools":[{"name":"count"},{"name":"ask"},{"name":"load_workflow"}],"nextCursor":"2"}`
		case method == "tools/list2":
			reply = `"result":{"tools":[{"name":"crash"},{"name":"hang"},{"name":"refuse"},{"name":"fail"},{"name":"token"}]}`
		case method == "tools/callask":
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"method":"sampling/createMessage"}`+"\n", request.Get("id").Raw)
			in.Scan()
			reply = fmt.Sprintf(`"result":{"structuredContent":{"code":%s}}`, gjson.Get(in.Text(), "error.code").Raw)
		case method == "tools/callcrash":
			fmt.Fprintln(os.Stderr, "panic: out of stock")
			os.Exit(7)
		case method == "tools/callhang":
			time.Sleep(time.Minute)
		case method == "tools/callrefuse":
			reply = `"error":{"code":-32602,"message":"bad arguments"}`
		case method == "tools/callfail":
			reply = `"result":{"isError":true,"content":[{"type":"text","text":"no"}]}`
		case method == "tools/calltoken":
			reply = fmt.Sprintf(`"result":{"content":[{"type":"text","text":"token=%s"}]}`, os.Getenv("GITHUB_TOKEN"))
		default:
			count++
			reply = fmt.Sprintf(`"result":{"structuredContent":[%d,%s]}`, count, request.Get("params.arguments").Raw)
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.Get("id").Raw, reply)
	}
}

// play replays calls written as server/tool, and describes each result.
func play(t *testing.T, calls string, flags ...string) ([]string, error) {
	t.Helper()
	run := &transcript.Run{}
	for call := range strings.FieldsSeq(calls) {
		server, name, _ := strings.Cut(call, "/")
		run.Calls = append(run.Calls, transcript.Call{Server: server, Name: name, Args: json.RawMessage(`{"n":9007199254740993}`), Result: json.RawMessage(`"old"`)})
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	fresh, err := replay.Run(t.Context(), append([]string{self, "serve"}, flags...), t.TempDir(), run)
	if err != nil {
		return nil, err
	}
	var results []string
	for i, call := range fresh.Calls {
		if string(run.Calls[i].Result) != `"old"` {
			t.Error("the recorded run was changed")
		}
		results = append(results, map[bool]string{true: "error "}[call.Error]+string(call.Result))
	}
	return results, nil
}

const old, first, second = `"old"`, `[1,{"n":9007199254740993}]`, `[2,{"n":9007199254740993}]`

func TestOnlyTheServersOwnCallsAreSent(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "secret")
	for calls, want := range map[string][]string{
		"shop/count other/count evalgate/load_workflow shop/count": {first, old, old, second},
		"alias/count other/read":                                   {first, old},
		"/Bash /mcp__store__count /mcp__git__log":                  {old, first, old},
		"/load_workflow /Review__complete_step /count":             {old, old, first},
		"shop/removed other/count":                                 {`error "the replayed server has no tool removed"`, old},
		"/count /removed":                                          {first, `error "the replayed server has no tool removed"`},
		"shop/refuse shop/fail shop/ask shop/token":                {`error "bad arguments"`, `error "no"`, `{"code":-32601}`, `"token="`},
	} {
		got, err := play(t, calls)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %v\n%s", calls, err, diff)
		}
	}
}

func TestAServerWithoutSessions(t *testing.T) {
	if got, err := play(t, "shop/count", "sessionless"); err != nil || got[0] != first {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestWhatCannotBeReplayedIsAnError(t *testing.T) {
	for calls, want := range map[string]string{
		"":                        "no call to replay",
		"evalgate/load_workflow":  "no call to replay",
		"other/read":              "nothing was replayed",
		"git/count git/log git/x": "nothing was replayed",
		"a/count b/count":         `any of the recorded servers ["a" "b"]`,
		"shop/crash":              "ended (exit status 7) before it answered the call of crash; its stderr ends:\npanic: out of stock",
	} {
		if _, err := play(t, calls); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", calls, err, want)
		}
	}
	t.Setenv("EVALGATE_REPLAY_TIMEOUT", "300ms")
	if _, err := play(t, "shop/hang"); err == nil || !strings.Contains(err.Error(), "within 300ms") {
		t.Errorf("got %v", err)
	}
}
