package train

import (
	"cmp"
	_ "embed" // for the rules
	"encoding/json"
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/classifier/words"
)

//go:embed rules.yaml
var starterRules string

// usualPoints are for labels that have one of these words.
var usualPoints = map[string]int{
	"security": 50, "vulnerability": 50, "outage": 50, "incident": 50, "crash": 35, "regression": 35, "bug": 25,
	"feature": 15, "enhancement": 15, "question": 15, "documentation": 15, "docs": 15,
}

// Rules returns a rules file to start from, which gives every label points and archives nothing.
func Rules(labels []string) []byte {
	const otherwise = 20
	var lines strings.Builder
	for _, label := range labels {
		if label == weights.None {
			continue
		}
		points := 0
		for scanner := words.Scan(strings.ReplaceAll(label, "_", " ")); scanner.Next(); {
			points = max(points, usualPoints[string(scanner.Word())])
		}
		quoted, _ := json.Marshal(label) // a string always encodes
		fmt.Fprintf(&lines, "\n  %s: %d", quoted, cmp.Or(points, otherwise))
	}
	return []byte(strings.Replace(starterRules, "base_points:", "base_points:"+lines.String(), 1))
}
