package base

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Redirect keeps a command that runs in dir, within the copy, from loading head's code.
// It turns absolute paths into the work tree to the copy, and gives the variables to add.
func (t *Tree) Redirect(command []string, dir string) (args, env []string) {
	for _, arg := range command {
		args = append(args, t.redirected(arg))
	}
	if len(command) > 0 { // a program is looked for in evalgate's own PATH
		if found, err := exec.LookPath(command[0]); err == nil && t.redirected(found) != found {
			args[0] = t.redirected(found)
		}
	}
	// A package of the copy's own goes first, ahead of an editable install of head's.
	var own []string
	for _, project := range []string{dir, t.root} {
		if t.Holds(filepath.Join(project, "pyproject.toml")) || t.Holds(filepath.Join(project, "setup.py")) {
			own = append(own, filepath.Join(project, "src"), project)
		}
	}
	for name, paths := range map[string][]string{"PYTHONPATH": own, "NODE_PATH": nil, "RUBYLIB": nil, "CLASSPATH": nil, "PATH": nil, "GITHUB_WORKSPACE": nil} {
		for _, path := range filepath.SplitList(os.Getenv(name)) {
			paths = append(paths, t.redirected(path))
		}
		if paths != nil {
			env = append(env, name+"="+strings.Join(paths, string(filepath.ListSeparator)))
		}
	}
	return args, env
}

func (t *Tree) redirected(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if resolved, _ := filepath.EvalSymlinks(path); resolved == t.repo {
		return t.root
	}
	return cmp.Or(t.Twin(path), path)
}
