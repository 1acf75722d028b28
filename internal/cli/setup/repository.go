package setup

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the workflow
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/git"
	"github.com/evalgate/evalgate/internal/text"
)

// gateWorkflow is docs/recipes/gate.yml.
//
//go:embed gate.yml
var gateWorkflow string

// repository says where the current folder is in its work tree. A plain folder is its own root.
type repository struct {
	isGit  bool
	root   string // from the current folder, as in "../../"
	folder string // from the root; "" at the root
}

func findRepository(ctx context.Context) repository {
	out, err := git.Run(ctx, "rev-parse", "--show-cdup", "--show-prefix")
	root, folder, _ := strings.Cut(out, "\n")
	return repository{err == nil, root, strings.TrimSuffix(folder, "/")}
}

// defaultBranch is the remote's, else the usual name that exists here.
func defaultBranch(ctx context.Context) string {
	if name, err := git.Run(ctx, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"); err == nil {
		return strings.TrimPrefix(name, "origin/")
	}
	local, _ := git.Run(ctx, "for-each-ref", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master")
	if current, _ := git.Run(ctx, "branch", "--show-current"); local == "master" || local == "" && current == "master" {
		return "master"
	}
	return "main"
}

var (
	isRelease        = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)
	usesAction       = regexp.MustCompile(`(?m)^[^#\n]*uses: *["']?evalgate/evalgate@`)
	namesOtherFolder = regexp.MustCompile(`evalgate@.*\n\s+with:\n\s+working-directory:`)
)

// writeWorkflow adds the workflow, unless one already gates this folder.
func (a *summary) writeWorkflow(ctx context.Context, repo repository) error {
	dir := path.Join(repo.root, ".github/workflows")
	existing, _ := filepath.Glob(dir + "/*.y*ml")
	thisFolder := regexp.MustCompile(`(?m)(working-directory|config): *["']?(\./)?` + regexp.QuoteMeta(repo.folder) + `(/|["']|\s|$)`)
	others := false
	for _, file := range existing {
		content, _ := text.ReadFile(file, 1<<20)
		uses := len(usesAction.FindAll(content, -1))
		if repo.folder == "" && uses > len(namesOtherFolder.FindAll(content, -1)) || repo.folder != "" && uses > 0 && thisFolder.Match(content) {
			a.kept.addf("%s", filepath.ToSlash(file))
			return nil
		}
		others = others || uses > 0
	}
	name := "evalgate"
	if others {
		name += "-" + cmp.Or(slug(repo.folder), "root")
	}
	file := path.Join(dir, name+".yml")
	if exists(file) {
		a.kept.addf("%s, which does not gate this folder: add a step that does, or move the file and run `evalgate init` again", file)
		return nil
	}
	workflow := strings.NewReplacer("\r\n", "\n", "name: evalgate", "name: "+name, "[main]", "["+scalar(defaultBranch(ctx))+"]").Replace(gateWorkflow)
	// Pinned to this release, the Action gives the same verdict as this program, and is downloaded instead of built.
	if version := console.Version(); isRelease.MatchString(version) {
		workflow = strings.Replace(workflow, "evalgate@main", "evalgate@"+version, 1)
	}
	if repo.folder != "" {
		workflow += "        with:\n          working-directory: " + scalar(repo.folder) + "\n"
	}
	if others { // required checks are known by the job's name
		workflow = strings.Replace(workflow, "\n  gate:\n", "\n  gate"+strings.TrimPrefix(name, "evalgate")+":\n", 1)
	}
	if err := create(file, []byte(workflow)); err != nil {
		return err
	}
	a.wrote.addf("%s", file)
	return nil
}

// outputs are named one by one, since reports/ may hold the user's own files and the committed baseline.
var outputs = []string{"reports/REPORT.md", "reports/results.json", "reports/previous.json", "reports/junit.xml", "reports/report.html", ".evalgate/"}

// ignoreReports appends to .gitignore whatever git does not ignore yet.
func (a *summary) ignoreReports(ctx context.Context, repo repository) error {
	const file = ".gitignore"
	old, _ := os.ReadFile(file)
	var ignored string
	if repo.isGit {
		ignored, _ = git.Run(ctx, append([]string{"check-ignore", "--no-index", "--"}, outputs...)...)
	}
	var missing []string
	for _, output := range outputs {
		// Respect a negated pattern: the user wants that file committed.
		mentions := func(line string) bool { return strings.TrimLeft(line, "!/") == output }
		if !slices.ContainsFunc(strings.Fields(ignored+"\n"+string(old)), mentions) {
			missing = append(missing, "/"+output)
		}
	}
	if missing == nil {
		return nil
	}
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() || bytes.IndexByte(old, 0) >= 0 {
		a.kept.addf("%s, which git cannot read: it must be a plain file in UTF-8. Add %s", file, strings.Join(missing, " "))
		return nil
	}
	added := "# What evalgate writes\n" + strings.Join(missing, "\n") + "\n"
	if len(old) > 0 {
		if added = "\n" + added; !bytes.HasSuffix(old, []byte("\n")) {
			added = "\n" + added
		}
	}
	if bytes.Contains(old, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	if err := write(file, os.O_CREATE|os.O_APPEND, []byte(added)); err != nil {
		return err
	}
	a.wrote.addf("%s: added %s for the reports", file, text.Count(len(missing), "line"))
	return nil
}
