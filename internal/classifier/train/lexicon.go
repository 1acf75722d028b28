package train

import (
	_ "embed" // for the families
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

//go:embed families.txt
var familiesText string

func lexicon() (*weights.Lexicon, error) {
	var families [][]string
	for line := range strings.Lines(familiesText) {
		if _, entries, found := strings.Cut(line, ":"); found && !strings.HasPrefix(line, "#") {
			families = append(families, strings.Split(entries, ","))
		}
	}
	return weights.NewLexicon(families)
}
