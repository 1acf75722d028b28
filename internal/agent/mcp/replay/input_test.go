package replay_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalgate/evalgate/internal/agent/mcp/replay"
	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// askingServer has a tool that requires a confirmation, and accepts only its own request state.
func askingServer(state string) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	mcp.AddTool(s, &mcp.Tool{Name: "refund"}, func(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		answer, ok := req.Params.InputResponses["sure"].(*mcp.ElicitResult)
		if !ok || req.Params.RequestState != state {
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": &mcp.ElicitParams{Message: "Sure?"}}, RequestState: state}, nil, nil
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: state + " " + answer.Action}}}, nil, nil
	})
	return s
}

// recordRefund logs the SDK's client as it calls the tool and confirms, and returns the log's path.
func recordRefund(t *testing.T) string {
	log, err := os.Create(filepath.Join(t.TempDir(), "mcp.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	near, far := mcp.NewInMemoryTransports()
	if _, err := askingServer("recorded").Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	})
	session, err := client.Connect(t.Context(), &mcp.LoggingTransport{Transport: near, Writer: log}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "refund"}); err != nil {
		t.Fatal(err)
	}
	return log.Name()
}

func TestRequiredInputComesFromTheRecording(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for run, err := range transcript.Read(recordRefund(t), transcript.Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, string(run.Calls[0].Result))
		run.Calls = append(run.Calls, transcript.Call{Name: "refund"}) // one with no recorded input
		fresh, err := replay.Run(t.Context(), []string{self, "sdk"}, t.TempDir(), run)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range fresh.Calls {
			got = append(got, fmt.Sprintf("%s %v", call.Result, call.Error))
		}
	}
	want := []string{`"recorded accept"`, `"fresh accept" false`, `"the tool asked for input that the recording does not hold" true`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
