//go:build integration

package github_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const pinnedGo = "go1.26.8"

// sh runs a script in dir.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-euc", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// offlineGo shares this machine's caches, and fetches nothing.
func offlineGo(t *testing.T) []string {
	return []string{"GOPROXY=off", "GOCACHE=" + sh(t, ".", "go env GOCACHE"), "GOMODCACHE=" + sh(t, ".", "go env GOMODCACHE")}
}

func checksum(name, content string) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(content)), name)
}

// installer is action/ beside a program that builds at once, on a runner that has no Go until it is given one.
type installer struct {
	t                 *testing.T
	action, bin, site string
	url, realGo       string
}

func newInstaller(t *testing.T) installer {
	t.Parallel()
	in := installer{t: t, action: filepath.Join(t.TempDir(), "the action"), bin: t.TempDir(), site: t.TempDir(), realGo: sh(t, ".", "go env GOROOT") + "/bin/go"}
	must(t, os.CopyFS(filepath.Join(in.action, "action"), os.DirFS(filepath.Join(root, "action"))))
	write(t, in.action, files{"go.mod": "module example\n\ngo 1.26.0\n", "cmd/eval/main.go": "package main\n\nfunc main() { println(\"built\") }\n"})
	sh(t, in.bin, `for tool in awk cat chmod curl find gzip mktemp mv rm sha256sum sort tar unzip; do ln -s "$(command -v $tool)" .; done`)
	server := httptest.NewServer(http.FileServer(http.Dir(in.site)))
	t.Cleanup(server.Close)
	in.url = server.URL
	return in
}

// goThat is a go that first runs a line of shell.
func (in installer) goThat(line string) string {
	return fmt.Sprintf("#!/bin/sh\n%s\nGOTOOLCHAIN=local exec %q \"$@\"\n", line, in.realGo)
}

// step runs one of the Action's steps in a job's temporary folder, and returns the job's outputs so far.
func (in installer) step(id, temp string, env ...string) (outputs map[string]string, log string, status int) {
	in.t.Helper()
	write(in.t, temp, files{"path": ""})
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", readManifest(in.t).step(id).Run)
	cmd.Dir = temp
	cmd.Env = append(offlineGo(in.t), "PATH="+in.bin, "HOME="+temp, "RUNNER_TEMP="+temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GITHUB_ACTION_PATH="+in.action, "GITHUB_OUTPUT="+temp+"/output", "GITHUB_PATH="+temp+"/path", "GITHUB_ENV="+temp+"/path",
		"GITHUB_SERVER_URL="+in.url, "EVALGATE_GO_MIRROR="+in.url, "EVALGATE_REPOSITORY=o/r", "EVALGATE_REF=main")
	cmd.Env = append(cmd.Env, env...)
	out, _ := cmd.CombinedOutput()
	if read(in.t, temp+"/path") != "" {
		in.t.Error("it changed the caller's PATH or environment")
	}
	outputs = map[string]string{}
	for line := range strings.Lines(read(in.t, temp+"/output")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		outputs[name] = value
	}
	return outputs, string(out), cmd.ProcessState.ExitCode()
}

// installs gets the program with an empty cache, and expects one that prints want; "" for none.
func (in installer) installs(want string, env ...string) (log string) {
	in.t.Helper()
	temp := in.t.TempDir()
	outputs, log, status := in.step("install", temp, env...)
	if outputs["key"] != "" {
		var more string
		outputs, more, status = in.step("build", temp, env...)
		log += more
	}
	switch {
	case want == "" && (status != 2 || outputs["verdict"] != "error" || outputs["status"] != "2"):
		in.t.Errorf("status %d with the outputs %q, want 2:\n%s", status, outputs, log)
	case want != "" && (status != 0 || sh(in.t, temp, outputs["program"]) != want):
		in.t.Errorf("status %d, want the %s program:\n%s", status, want, log)
	}
	return log
}

func TestInstallKeyFollowsTheSource(t *testing.T) {
	in := newInstaller(t)
	key := func(env ...string) string {
		outputs, _, _ := in.step("install", t.TempDir(), env...)
		return outputs["key"]
	}
	first := key()
	write(t, in.action, files{"README.md": "x", "docs/a.md": "x", "cmd/eval/a_test.go": "x", "cmd/eval/testdata/a": "x", "action/release": "v1.0.0-3-gabc"})
	moved := filepath.Join(t.TempDir(), "elsewhere")
	must(t, os.CopyFS(moved, os.DirFS(in.action)))
	if got := key("GITHUB_ACTION_PATH=" + moved); got != first {
		t.Errorf("the key went from %s to %s with the same code", first, got)
	}
	keys := []string{"", first, key("RUNNER_OS=macOS"), key("RUNNER_ARCH=ARM64"), key("INPUT_MODE=triage")}
	for _, name := range []string{"go.sum", "cmd/eval/main.go", "new folder/default.model", "action/go.sha256"} {
		write(t, in.action, files{name: "changed"})
		keys = append(keys, key())
	}
	if len(slices.Compact(slices.Sorted(slices.Values(keys)))) != len(keys) {
		t.Errorf("different programs share a key: %q", keys)
	}
}

func TestInstallKeyCoversWhatIsCompiled(t *testing.T) {
	t.Parallel()
	listed := sh(t, root, `go list -deps -f '{{if and .Module .Module.Main}}{{.ImportPath}}/ {{.EmbedFiles}}{{end}}' ./cmd/eval ./action/...`)
	has(t, listed, "default.model")
	lacks(t, listed, "evalgate/docs/", "evalgate/fixtures/", "evalgate/reports/", "testdata/")
}

func TestInstallFromTheToolCache(t *testing.T) {
	in, tools := newInstaller(t), t.TempDir()
	// The Go on the PATH is too old, and would fetch a toolchain.
	write(t, in.bin, files{"go": in.goThat(`[ "$GOTOOLCHAIN" != local ] && echo >"` + tools + `/fetched"; exit 1`)})
	write(t, tools, files{
		"go/1.24.13/x64/bin/go": in.goThat("exit 1"), "go/1.24.13/x64.complete": "",
		"go/1.26.1/x64/bin/go": in.goThat(`[ "$1" = list ] || exit 1`), // half unpacked
		"go/1.26.4/x64/bin/go": in.goThat(""), "go/1.26.4/x64.complete": "",
	})
	lacks(t, in.installs("built", "RUNNER_TOOL_CACHE="+tools, "GOROOT=/theirs"), "fetching")
	if _, err := os.Stat(tools + "/fetched"); err == nil {
		t.Error("a toolchain was fetched")
	}
}

func TestInstallOnlyTheModesProgram(t *testing.T) {
	in := newInstaller(t)
	write(t, in.bin, files{"go": in.goThat("")})
	write(t, in.action, files{"action/triage/main.go": "broken"})
	in.installs("built", "INPUT_MODE=gate")
	write(t, in.action, files{"action/triage/main.go": "package main\n\nfunc main() { println(\"triage\") }\n"})
	in.installs("triage", "INPUT_MODE=triage")
	const released, name = "#!/bin/sh\necho released\n", "evalgate-triage_linux_amd64"
	write(t, filepath.Join(in.site, "o/r/releases/download/v1.2.3"), files{name: released, "checksums.txt": checksum(name, released)})
	in.installs("released", "INPUT_MODE=triage", "EVALGATE_REF=v1.2.3")
	has(t, in.installs("", "INPUT_MODE=label"), "neither `gate` nor `triage`")
}

func TestInstallRelease(t *testing.T) {
	in := newInstaller(t)
	write(t, in.bin, files{"go": in.goThat("")})
	const released = "#!/bin/sh\necho released\n"
	folder, sums := filepath.Join(in.site, "o/r/releases/download/v1.2.3"), ""
	for _, name := range []string{"linux_amd64", "darwin_arm64", "windows_amd64.exe"} {
		write(t, folder, files{"evalgate-action_" + name: released})
		sums += checksum("evalgate-action_"+name, released)
	}
	write(t, folder, files{"checksums.txt": sums})
	const exact = "EVALGATE_REF=v1.2.3"
	in.installs("released", exact)
	in.installs("released", exact, "RUNNER_OS=macOS", "RUNNER_ARCH=ARM64")
	in.installs("released", exact, "RUNNER_OS=Windows")
	in.installs("built", "EVALGATE_REF=v1.2.4")
	in.installs("built", "EVALGATE_REF=v1")

	// Inside another composite action, the ref and repository are those of the outer one.
	for ref, want := range map[string]string{"v1.2.3": "released", "0123456789abcdef0123456789abcdef01234567": "built"} {
		path := filepath.Join(t.TempDir(), "_actions/o/r", ref)
		must(t, os.CopyFS(path, os.DirFS(in.action)))
		in.installs(want, "GITHUB_ACTION_PATH="+path, "EVALGATE_REPOSITORY=outer/action", "EVALGATE_REF=v7.0.0")
		in.installs(want, "GITHUB_ACTION_PATH="+path, exact)
	}

	// A runner gets the Action as git's archive, which names the release behind a moving tag.
	sh(t, in.action, `git init -q . && git add . && git -c user.name=test -c user.email=test@example.com commit -qm release &&
		git tag v1.2.3 && git tag v1 && git archive v1 | tar -x`)
	in.installs("released", "EVALGATE_REF=v1")
	in.installs("built", "EVALGATE_REF=0123456789abcdef0123456789abcdef01234567")

	write(t, folder, files{"evalgate-action_linux_amd64": released + "# altered\n"})
	has(t, in.installs("built", exact), "does not match its checksum")
	write(t, folder, files{"checksums.txt": ""})
	has(t, in.installs("built", exact), "does not match its checksum")
}

func TestInstallIgnoresTheCallersGoSettings(t *testing.T) {
	in := newInstaller(t)
	must(t, os.Symlink(in.realGo, filepath.Join(in.bin, "go")))
	write(t, filepath.Dir(in.action), files{"go.work": "go 1.26.0\n\nuse ./theirs\n", "env": "GOFLAGS=-mod=vendor -race\nGOOS=plan9\n"})
	in.installs("built", "GOENV="+filepath.Dir(in.action)+"/env")
	in.installs("built", "GOFLAGS=-modfile=theirs.mod", "GOOS=windows", "GOARCH=arm", "GO111MODULE=off", "GOTOOLCHAIN=go1.21.0")
	write(t, in.action, files{"cmd/eval/main.go": "broken"})
	in.installs("")
}

func TestInstallWithAnOlderGo(t *testing.T) {
	in := newInstaller(t)
	write(t, in.bin, files{"go": in.goThat(`[ "$GOTOOLCHAIN" = ` + pinnedGo + ` ] || exit 1`)})
	lacks(t, in.installs("built"), "fetching")
}

func TestInstallWithoutGo(t *testing.T) {
	in := newInstaller(t)
	has(t, in.installs(""), "404")
	write(t, in.site, files{"go/bin/go": in.goThat(""), "go/bin/go.exe": in.goThat("")})
	tarball, zipped := pinnedGo+".linux-amd64.tar.gz", pinnedGo+".windows-amd64.zip"
	sh(t, in.site, "tar -czf "+tarball+` go && git init -q . && git add go && git archive -o `+zipped+` "$(git write-tree)"`)
	has(t, in.installs(""), "does not match its checksum")

	sums := checksum(tarball, read(t, filepath.Join(in.site, tarball))) + checksum(zipped, read(t, filepath.Join(in.site, zipped)))
	write(t, in.action, files{"action/go.sha256": sums})
	in.installs("built", "GOROOT=/theirs")
	in.installs("built", "RUNNER_OS=Windows")
}

func TestInstalledProgramGetsTheTokenOnlyOnStandardInput(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, files{"program": "#!/bin/sh\necho \"$$ $* stdin=$(cat)\"; env\n"})
	cmd := exec.Command("bash", "-c", readManifest(t).step("gate").Run)
	cmd.Env = append(machine(), "GITHUB_ACTION_PATH="+root, "EVALGATE_PROGRAM="+dir+"/program", "INPUT_TOKEN="+writeToken, "token=the caller's")
	out, err := cmd.Output()
	must(t, err)
	first, env, _ := strings.Cut(string(out), "\n")
	// The same process: no shell stays behind with the token in its environment.
	has(t, first, fmt.Sprintf("%d action stdin=%s", cmd.Process.Pid, writeToken))
	lacks(t, env, writeToken)
}
