package recorder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	killAfter = 5 * time.Second        // for a server that ignores the request to end
	lingering = 200 * time.Millisecond // for a child of the server that keeps its output open
)

// Proxy relays between an MCP client and a server on stdio, and changes no byte.
type Proxy struct {
	Path   string // of the recording
	Source Source // Run defaults to the agent session's, and Server to the server's own name

	In       io.Reader
	Out, Err io.Writer
}

// Run runs the server until it exits, and returns its exit status. A message
// is recorded before it is passed on, so the order of times is that of cause and effect.
func (p Proxy) Run(ctx context.Context, command []string) (status int, err error) {
	file, err := Open(p.Path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	defer p.Source.Join(p.Path, append([]string{p.Source.Server}, command...))()

	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	cmd.WaitDelay = killAfter
	output, childOutput, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = childOutput, p.Err
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	childOutput.Close()
	if err != nil {
		return 0, fmt.Errorf("cannot start the server: %w", err)
	}

	t := &tap{file: file, source: p.Source, fallback: filepath.Base(command[0])}
	defer t.flush()
	go func() {
		t.pass(Client, input, p.In)
		input.Close()
	}()
	rest, passed := &remainder{pipe: output}, make(chan struct{})
	go func() {
		defer close(passed)
		t.pass(Server, p.Out, rest)
		output.Close()
	}()
	err = cmd.Wait()
	rest.begin()
	<-passed
	if cmd.ProcessState == nil {
		return 0, errors.Join(errors.New("cannot wait for the server"), err)
	}
	if wait, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// pass copies until either side closes.
func (t *tap) pass(from Direction, to io.Writer, stream io.Reader) {
	lines := &splitter{limit: maxMessage, emit: func(message []byte) { t.record(from, message) }}
	_, _ = io.Copy(io.MultiWriter(lines, to), stream)
	lines.end()
}

// remainder reads a pipe, and after begin only what is still in it.
type remainder struct {
	pipe  *os.File
	begun atomic.Bool
}

func (r *remainder) begin() {
	r.begun.Store(true)
	_ = r.pipe.SetReadDeadline(time.Now().Add(lingering))
}

func (r *remainder) Read(p []byte) (int, error) {
	if r.begun.Load() {
		r.begin()
	}
	return r.pipe.Read(p)
}
