package grade

import (
	"fmt"
	"regexp"
)

// matches is 1 if every expected pattern is found in the answer.
func matches(it *item) error {
	answer, flags := it.answer.text(), ""
	if it.grader.IgnoreCase {
		flags = "(?i)"
	}
	var missing []string
	for _, pattern := range it.want.texts() {
		compiled, err := regexp.Compile(flags + pattern)
		if err != nil {
			return fmt.Errorf("is not a valid pattern (%w); write it in RE2 syntax", err)
		}
		if !compiled.MatchString(answer) {
			missing = append(missing, pattern)
		}
	}
	it.give(passIf(missing == nil), "the answer does not match %s", quoted(missing))
	return nil
}
