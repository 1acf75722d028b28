package transcript

import (
	"fmt"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/filetest"
)

// Each of the three traces holds 400 KiB.
func spansFile(t *testing.T) string {
	var lines strings.Builder
	for id := range 3 {
		fmt.Fprintf(&lines, `{"traceId":"%d","spanId":"1","name":"execute_tool get","attributes":{"output.value":"%s"}}`+"\n", id, strings.Repeat("x", 400<<10))
	}
	return filetest.Temp(t, "spans.jsonl", lines.String())
}

func TestTooManySpansAreRefused(t *testing.T) {
	defer func(limit int) { maxGathered = limit }(maxGathered)
	maxGathered = 1 << 20
	var said []string
	for run, err := range Read(spansFile(t), Options{}) {
		said = append(said, fmt.Sprint(run != nil, err))
	}
	if len(said) != 1 || !strings.Contains(said[0], "spans.jsonl:3: spans and MCP logs are held in memory, and pass the limit of 1 MiB") {
		t.Errorf("got %q", said)
	}
}

func TestStopEndsTheReading(t *testing.T) {
	stop := make(chan struct{})
	close(stop)
	for _, err := range Read(spansFile(t), Options{Stop: stop}) {
		t.Errorf("read on, and gave a run or the error %v", err)
	}
}
