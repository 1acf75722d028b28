package history

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// digests stand for what a suite's graders demand, and for all that its results depend on.
// Most commits change neither, and need no evaluation. inputs is "" if a file cannot be read.
func digests(cfg *config.Config, s *suite.Suite, useBaseline bool) (terms, inputs string) {
	demands, termsErr := s.Terms()
	var parts []string
	for _, term := range demands {
		parts = append(parts, term.Name, term.Value)
	}
	terms = sample.Digest(parts...)

	written, err := text.ReadFile(cfg.Path(), yamlfile.MaxSize)
	var settings map[string]any
	if termsErr != nil || err != nil || yaml.Unmarshal(written, &settings) != nil {
		return terms, ""
	}
	if suites, _ := settings["suites"].([]any); len(suites) == len(cfg.Suites) {
		settings["suites"] = suites[slices.Index(cfg.Suites, s.Suite)]
	}
	files := []string{cfg.BaselinePath()}
	if !useBaseline {
		if files, err = slices.Concat(s.CaseFiles, s.Files).Files(s.Dir); err != nil {
			return terms, ""
		}
		files = append(files, named(settings, s.Dir)...)
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %t %#v", terms, useBaseline, settings)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(files))) {
		fmt.Fprintf(hash, "%q", path)
		if subject.HashFile(hash, path) != nil {
			return terms, ""
		}
	}
	return terms, string(hash.Sum(nil))
}

// named lists every file that some YAML names, so that none is missed: workflows, expected calls, prices.
func named(value any, dir string) (files []string) {
	switch value := value.(type) {
	case map[string]any:
		return named(slices.Collect(maps.Values(value)), dir)
	case []any:
		for _, element := range value {
			files = append(files, named(element, dir)...)
		}
	case string:
		if info, err := os.Stat(config.Resolve(dir, value)); err == nil && info.Mode().IsRegular() {
			files = append(files, config.Resolve(dir, value))
		}
	}
	return files
}
