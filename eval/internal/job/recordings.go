package job

import (
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// noteRecordings lists the recorded model calls that differ from the base's, since the gate takes them on trust.
// If both sides replay the same ones, the model's chance explains no difference between them.
func noteRecordings(s *result.Suite, ref *reference, head *config.Suite) error {
	base := ref.was
	if base.RecordingsDir() == "" || head.RecordingsDir() == "" {
		return nil
	}
	c, err := modelcalls.Compare(base.RecordingsDir(), head.RecordingsDir())
	if head.Varies == nil && ref.baseline != nil && !ref.stored && len(c.Reanswered)+len(c.Changed)+len(c.Removed) == 0 {
		s.Varies = false
	}
	var parts []string
	list := func(how string, names []string) {
		const shown = 10
		if len(names) > shown {
			names = append(names[:shown:shown], "and "+text.Grouped(len(names)-shown)+" more")
		}
		if names != nil {
			parts = append(parts, fmt.Sprintf("%s: %s.", how, strings.Join(names, ", ")))
		}
	}
	list("A new answer to an unchanged request", c.Reanswered)
	list("Changed", c.Changed)
	list("Added", c.Added)
	list("Removed", c.Removed)
	if parts != nil {
		s.Notef("This change touches %s in %s. The gate trusts recordings, so review them. %s",
			text.Count(len(c.Reanswered)+len(c.Changed)+len(c.Added)+len(c.Removed), "recording"), head.Subject.ModelCalls.Dir, strings.Join(parts, " "))
	}
	return err
}
