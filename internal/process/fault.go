package process

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/text"
)

// Fault is why a program was stopped, with the end of its stderr.
type Fault struct {
	error
	hung, answered bool
}

func (p *Program) whyEnded() error {
	if p.tooLong {
		return fmt.Errorf("the command wrote a line that is over the limit of %d MiB", datafile.MaxRecord>>20)
	}
	if err := p.process.Stop(exitGrace); err != nil {
		return fmt.Errorf("the command crashed (%w)", err)
	}
	return p.withIgnored(errors.New("the command exited without answering; it must answer every line of its input"))
}

// withIgnored shows a program that prints bare answers why they did not count.
func (p *Program) withIgnored(cause error) error {
	if p.ignored == "" {
		return cause
	}
	return fmt.Errorf("%w; it wrote %s, not %s", cause, Quote(p.ignored), p.command.Example)
}

var namesCause = regexp.MustCompile(`(?i)^\S*(error|exception|panic|fatal)\w*\b`)

// fail kills the process, and adds its stderr to the cause. The line of stderr that
// names the error goes first, since a table shows only the start of a message.
func (p *Program) fail(cause error) *Fault {
	p.stop()
	_ = p.process.Stop(0) // how it ended is either known or our doing
	trace := p.process.tail.String()
	p.command.mu.Lock()
	p.command.trace = cmp.Or(p.command.trace, trace)
	p.command.mu.Unlock()
	if lines := strings.Split(trace, "\n"); len(lines) > 1 {
		slices.Reverse(lines)
		line := lines[max(0, slices.IndexFunc(lines, namesCause.MatchString))]
		cause = p.process.Explain(fmt.Errorf("%w: %s", cause, text.Excerpt(strings.TrimSpace(line), 120)))
	} else if trace != "" {
		cause = fmt.Errorf("%w: %s", cause, trace)
	}
	return &Fault{error: cause, answered: p.Answered > 0}
}
