package setup

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// suite is a suite of the config as text, which keeps its comments in place.
type suite struct {
	name  string
	files []string
	about string // what answers or checks them
	lines        // of YAML, below the name
}

func newSuite(key string, files []string, suffix, about string) *suite {
	name := stem(files[0])
	if len(files) > 1 {
		name = path.Base(path.Dir(files[0]))
	}
	u := &suite{name: cmp.Or(slug(name+" "+suffix), key), files: files, about: about}
	u.addFiles(key, files)
	return u
}

func (u *suite) addFiles(key string, files []string) {
	if glob := globOf(files); glob != "" {
		u.addf("%s: %s", key, scalar(glob))
		return
	}
	u.addList(key, files)
}

func (u *suite) addList(key string, items []string) {
	u.addf("%s:", key)
	for _, item := range items {
		u.addf("  - %s", scalar(item))
	}
}

func (u *suite) yaml(prefix string) string {
	return prefix + "- name: " + scalar(u.name) + "\n" + prefix + "  " + strings.Join(u.lines, "\n"+prefix+"  ") + "\n"
}

// globOf names the files by one path or glob if that matches no others, so that new ones join the suite.
func globOf(files []string) string {
	if len(files) == 1 {
		return files[0]
	}
	glob := path.Join(path.Dir(files[0]), "*"+path.Ext(files[0]))
	matches, _ := config.Paths{{Value: glob}}.Files(".")
	sameFile := func(match, file string) bool { return match == config.Resolve(".", file) }
	if !slices.EqualFunc(matches, slices.Sorted(slices.Values(files)), sameFile) {
		return ""
	}
	return glob
}

// describe names files for people.
func describe(files []string) string {
	return cmp.Or(globOf(files), fmt.Sprintf("%s and %s", files[0], text.Count(len(files)-1, "other file")))
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9_]+`)
	plain     = regexp.MustCompile(`^[A-Za-z_][\w./*-]*$`)
	notText   = regexp.MustCompile(`(?i)^(null|true|false)$`)
)

func slug(s string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(s), "-"), "-")
}

// scalar writes a text as YAML, in quotes where it needs them.
func scalar(s string) string {
	if plain.MatchString(s) && !notText.MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}

func flowList(items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = scalar(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}
