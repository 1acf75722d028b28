package subject

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

func (s *worker) silence() error {
	fault := fmt.Errorf("the command gave no answer within %v (raise `timeout` if it needs longer)", s.Timeout)
	if s.answered == 0 {
		fault = fmt.Errorf("the command gave no answer within %v of starting (raise `startup` or `timeout` if it needs longer)", s.Startup+s.Timeout)
	}
	return s.withIgnored(fault)
}

func (s *worker) ended() error {
	if err := s.process.Stop(exitGrace); err != nil {
		return s.end(fmt.Errorf("the command crashed (%w)", err))
	}
	return s.end(s.withIgnored(errors.New("the command exited without answering; it must answer every line of its input")))
}

// withIgnored shows a program that prints bare labels why they did not count.
func (s *worker) withIgnored(fault error) error {
	if s.ignored == "" {
		return fault
	}
	return fmt.Errorf(`%w; it wrote %s, not {"id": …, "label": …}`, fault, quote(s.ignored))
}

var namesCause = regexp.MustCompile(`(?i)^\S*(error|exception|panic|fatal)\w*\b`)

// end kills the process, and adds its stderr to a fault. The line that names the
// cause goes first, since a table shows only the start of a message.
func (s *worker) end(fault error) error {
	_ = s.process.Stop(0) // how it ended is either known or our doing
	trace := s.process.Stderr()
	if trace == "" {
		return fault
	}
	s.mu.Lock()
	s.trace = cmp.Or(s.trace, trace)
	s.mu.Unlock()
	lines := strings.Split(trace, "\n")
	if len(lines) == 1 {
		return fmt.Errorf("%w: %s", fault, trace)
	}
	slices.Reverse(lines)
	cause := lines[max(0, slices.IndexFunc(lines, namesCause.MatchString))]
	return s.process.Explain(fmt.Errorf("%w: %s", fault, text.Excerpt(strings.TrimSpace(cause), 120)))
}

func quote(s string) string { return "`" + text.Excerpt(mask.Text(s), 100) + "`" }
