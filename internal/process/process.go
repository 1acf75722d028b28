// Package process runs a user's program without the CI job's tokens, and kills
// everything that it started. A Command also exchanges lines of JSON with it.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// drainTime is how long the pipes of a program that has ended may stay open.
const drainTime = 500 * time.Millisecond

// Process is a running program, with everything that it started.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader // ends once the program has

	stdout *os.File
	kill   func()
	tail   tail
	done   chan struct{}
	err    error
}

// Start runs command in dir, without the job's tokens and with env added. The whole tree is
// killed when ctx ends or the program exits. The caller must call Stop.
func Start(ctx context.Context, command []string, dir string, env ...string) (*Process, error) {
	if len(command) == 0 || command[0] == "" {
		return nil, errors.New("the command is empty")
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(withoutTokens(cmd.Environ()), env...)
	p := &Process{done: make(chan struct{})}
	stderr, err := p.launch(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", command[0], cause(err))
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&p.tail, stderr)
	}()
	stopWatching := context.AfterFunc(ctx, p.kill)
	go func() {
		defer close(p.done)
		p.err = cmd.Wait()
		stopWatching()
		p.kill()
		select {
		case <-drained:
		case <-time.After(drainTime):
		}
		stderr.Close()
	}()
	return p, nil
}

// launch uses pipes of its own, since exec.Cmd closes its pipes at exit, read or not.
func (p *Process) launch(cmd *exec.Cmd) (stderr *os.File, err error) {
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOut.Close()
	stderr, childErr, err := os.Pipe()
	if err != nil {
		stdout.Close()
		return nil, err
	}
	defer childErr.Close()
	cmd.Stdout, cmd.Stderr = childOut, childErr
	var kill func()
	if p.Stdin, err = cmd.StdinPipe(); err == nil {
		kill, err = startTree(cmd)
	}
	if err != nil {
		stdout.Close()
		stderr.Close()
		return nil, err
	}
	p.Stdout, p.stdout, p.kill = stdout, stdout, sync.OnceFunc(kill)
	return stderr, nil
}

func cause(err error) error {
	if e, ok := errors.AsType[*exec.Error](err); ok {
		return e.Err
	}
	return err
}

// Done is closed once the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop closes the program's input, gives it grace to exit, and kills whatever
// is left. It returns how the program ended, and may be called again.
func (p *Process) Stop(grace time.Duration) error {
	p.Stdin.Close()
	select {
	case <-p.done:
	case <-time.After(grace):
		p.kill()
		<-p.done
	}
	p.stdout.Close()
	return p.err
}

// Explain adds the end of the program's stderr to err.
func (p *Process) Explain(err error) error {
	if last := p.tail.String(); last != "" {
		return fmt.Errorf("%w; its stderr ends:\n%s", err, last)
	}
	return err
}
