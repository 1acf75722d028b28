package grade

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/cache"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// NoteOverturned counts the base's committed verdicts that head has otherwise.
// Head's cache grades both sides, so the comparison cannot show such an edit.
func NoteOverturned(r *result.Suite, base, head *config.Suite) error {
	was, now := base.GradingModels(), head.GradingModels()
	if len(was) == 0 || len(now) == 0 {
		return nil
	}
	files, _ := os.ReadDir(was[0].CacheDir) // the verdicts need not be committed
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), verdictsPrefix) {
			continue
		}
		before, baseErr := cache.Open[verdict](filepath.Join(was[0].CacheDir, file.Name()))
		after, headErr := cache.Open[verdict](filepath.Join(now[0].CacheDir, file.Name()))
		if err := errors.Join(baseErr, headErr); err != nil {
			return err
		}
		overturned := 0
		for key, old := range before.All {
			if v, kept := after.Get(key); kept && v.Verdict != old.Verdict {
				overturned++
			}
		}
		if overturned > 0 {
			r.Notef("This change overturns %s in %s. The gate trusts verdicts, for the base too, so review them.",
				text.Count(overturned, "committed verdict"), filepath.ToSlash(after.Path))
		}
	}
	return nil
}
