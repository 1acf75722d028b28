package train

import (
	_ "embed" // for the families
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

//go:embed families.txt
var familiesText string

func lexicon() (*weights.Lexicon, error) {
	known := map[string]weights.Role{
		"alarm": weights.Alarm, "negation": weights.Negation, "tense": weights.Tense, "condition": weights.Condition,
		"setting": weights.Setting, "ongoing": weights.Ongoing, "boundary": weights.Boundary,
		"ending": weights.Ending, "idiom": weights.Idiom, "system": weights.System, "everyday": weights.Everyday,
		"pitch": weights.Pitch, "premise": weights.Premise, "stake": weights.Stake,
	}
	var families [][]string
	var roles []weights.Role
	for line := range strings.Lines(familiesText) {
		head, entries, found := strings.Cut(line, ":")
		if !found || strings.HasPrefix(line, "#") {
			continue
		}
		var role weights.Role
		for _, name := range strings.Fields(head)[1:] {
			if known[name] == 0 {
				return nil, fmt.Errorf("families.txt: unknown role %q", name)
			}
			role |= known[name]
		}
		families, roles = append(families, strings.Split(entries, ",")), append(roles, role)
	}
	return weights.NewLexicon(families, roles...)
}
