// Package setup is `evalgate init`: it looks at the current folder and writes a
// first config and workflow. Each suite that needs no program is tried by the real
// gate before it is written, and no file is overwritten.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
)

const configFile = "evalgate.yaml"

// summary is what init prints, by heading.
type summary struct {
	found, leftOut, notConverted, wrote, kept, next lines
}

type lines []string

func (l *lines) addf(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

// once adds a line unless it is there.
func (l *lines) once(line string) {
	if !slices.Contains(*l, line) {
		*l = append(*l, line)
	}
}

// Run sets up the current folder, and says on out what it did, also after an error.
func Run(ctx context.Context, out io.Writer) error {
	a := &summary{}
	defer a.print(out)
	repo := findRepository(ctx)
	if exists(configFile) {
		a.kept.addf("%s", configFile)
	} else if err := a.writeConfig(ctx, repo); err != nil {
		return err
	}
	if err := errors.Join(a.writeWorkflow(ctx, repo), a.ignoreReports(ctx, repo)); err != nil {
		return err
	}
	a.next.addf("Run the gate with `evalgate run`.")
	if len(a.wrote) > 0 {
		a.next.addf("Commit these files and open a pull request. On GitHub, make the job a required check, and create the label `evalgate:accept`.")
	}
	return nil
}

func (a *summary) print(out io.Writer) {
	const most = 20
	for _, part := range []struct {
		heading string
		lines   lines
		most    int
	}{{"Found", a.found, most}, {"Left out", a.leftOut, most}, {"Not carried over", a.notConverted, len(a.notConverted)},
		{"Wrote", a.wrote, most}, {"Kept", a.kept, most}, {"Next", a.next, most}} {
		if len(part.lines) > 0 {
			fmt.Fprintln(out, part.heading)
		}
		for i, line := range part.lines {
			if i == part.most {
				fmt.Fprintf(out, "  and %d more\n", len(part.lines)-most)
				break
			}
			fmt.Fprintln(out, console.Safe("  "+line))
		}
	}
}

// exists also counts a link that leads nowhere.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// freeName numbers a file's name if it is taken.
func freeName(name, extension string) string {
	file := name + extension
	for n := 2; exists(file); n++ {
		file = fmt.Sprintf("%s_%d%s", name, n, extension)
	}
	return file
}

// create writes a new file, and fails if the name is taken.
func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return diag.File(path, err)
	}
	return write(path, os.O_CREATE|os.O_EXCL, content)
}

func write(path string, flags int, content []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return diag.File(path, err)
	}
	_, err = f.Write(content)
	if err = errors.Join(err, f.Close()); err == nil {
		return nil
	}
	if flags&os.O_EXCL != 0 { // the next init would keep half a file
		os.Remove(path)
	}
	return diag.File(path, err)
}
