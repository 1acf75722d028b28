package process

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// exitGrace is how long a program may take to exit once it has nothing more to say.
const exitGrace = 2 * time.Second

// Program is one process of a Command. It ends with a Fault, or with Finish.
type Program struct {
	Answered int
	// OnSilence, if set, is called when the first answer is slow: the program may be waiting for the end of its input.
	OnSilence func()

	command *Command
	process *Process
	written chan struct{} // closed once all that was sent so far is written
	lines   chan string
	tooLong bool // why lines was closed
	stop    context.CancelFunc
	ignored string // the last line that was no answer
}

// Start starts a process, with env added to its environment.
func (c *Command) Start(ctx context.Context, env ...string) (*Program, error) {
	// Python otherwise holds back what it prints to a pipe.
	process, err := Start(ctx, c.Args, c.Dir, slices.Concat(c.Env, env, []string{"PYTHONUNBUFFERED=1"})...)
	if err != nil {
		return nil, err
	}
	p := &Program{command: c, process: process, written: make(chan struct{}), lines: make(chan string)}
	close(p.written)
	ctx, p.stop = context.WithCancel(ctx)
	go func() {
		defer close(p.lines)
		scanner := bufio.NewScanner(process.Stdout)
		for scanner.Buffer(nil, datafile.MaxRecord); scanner.Scan(); {
			select {
			case p.lines <- strings.TrimSpace(strings.TrimPrefix(scanner.Text(), "\ufeff")):
			case <-ctx.Done():
				return
			}
		}
		p.tooLong = errors.Is(scanner.Err(), bufio.ErrTooLong)
	}()
	return p, nil
}

// Send writes each request as a line. It never blocks: a program that has stopped reading is noticed by its silence.
func (p *Program) Send(requests ...any) {
	p.afterWrites(func() {
		w := bufio.NewWriter(p.process.Stdin)
		for _, request := range requests {
			_, _ = w.Write(asciiLine(request))
		}
		_ = w.Flush()
	})
}

// EndInput closes the program's input after what was sent.
func (p *Program) EndInput() { p.afterWrites(func() { p.process.Stdin.Close() }) }

func (p *Program) afterWrites(write func()) {
	before, done := p.written, make(chan struct{})
	p.written = done
	go func() {
		defer close(done)
		<-before
		write()
	}()
}

// asciiLine escapes all that is not ASCII, so that neither the program's locale
// nor its idea of a line end can change a text.
func asciiLine(request any) []byte {
	encoded, _ := json.Marshal(request) // requests hold only strings, integers and valid JSON
	out := make([]byte, 0, len(encoded)+1)
	for _, r := range string(encoded) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return append(out, '\n')
}

// ErrNotAnswer marks a banner or a log line, which libraries print unasked.
var ErrNotAnswer = errors.New("not an answer")

// Receive waits for a line that starts with { and that take accepts. take may return
// ErrNotAnswer to skip a line. Any other error stops the program, and comes back as a *Fault.
func (p *Program) Receive(ctx context.Context, take func(line string) error) error {
	c := p.command
	limit, advice := c.Timeout, " (raise `timeout` if it needs longer)"
	var silence <-chan time.Time
	if p.Answered == 0 {
		limit, advice = c.Startup+c.Timeout, " of starting (raise `startup` or `timeout` if it needs longer)"
		if p.OnSilence != nil {
			silence = time.After(c.Startup + c.Timeout/3)
		}
	}
	for expired := time.After(limit); ; {
		select {
		case <-ctx.Done():
			return p.fail(ctx.Err())
		case <-silence:
			p.OnSilence()
		case <-expired:
			fault := p.fail(p.withIgnored(fmt.Errorf("the command gave no answer within %v%s", limit, advice)))
			fault.hung = true
			return fault
		case line, open := <-p.lines:
			if !open {
				return p.fail(p.whyEnded())
			}
			err := ErrNotAnswer
			if strings.HasPrefix(line, "{") {
				err = take(line)
			}
			if err == nil {
				p.Answered, p.ignored = p.Answered+1, ""
				return nil
			} else if !errors.Is(err, ErrNotAnswer) {
				return p.fail(err)
			}
			p.ignored = cmp.Or(line, p.ignored)
		}
	}
}

// Finish lets a program that has answered everything exit by itself, and reports if it failed in doing so.
func (p *Program) Finish() error {
	defer p.stop()
	p.EndInput()
	for grace, lines := time.After(exitGrace), p.lines; ; {
		select {
		case _, open := <-lines:
			if !open {
				lines = nil
			}
		case <-p.process.Done():
			if err := p.process.Stop(0); err != nil {
				return p.process.Explain(err)
			}
			return nil
		case <-grace:
			_ = p.process.Stop(0) // it is killed
			return nil
		}
	}
}

// Quote shows the start of a program's line, with secrets masked.
func Quote(s string) string { return "`" + text.Excerpt(mask.Text(s), 100) + "`" }
