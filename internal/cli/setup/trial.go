package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/eval"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
)

// measurement is a suite's part of results.json.
type measurement struct {
	Cases, Errors int
	Metrics       map[string]float64
}

// try runs the gate on one suite. Its config is written beside the real one for a moment, since paths are relative to it.
func try(ctx context.Context, u *suite) (measurement, error) {
	if ctx.Err() != nil {
		return measurement{}, context.Cause(ctx)
	}
	out, err := os.MkdirTemp("", "evalgate-init-")
	if err != nil {
		return measurement{}, err
	}
	defer os.RemoveAll(out)
	trial := "." + filepath.Base(out) + ".yaml"
	if err := create(trial, []byte("version: 1\nsuites:\n"+u.yaml("  "))); err != nil {
		return measurement{}, unwritable{err}
	}
	defer os.Remove(trial)

	var gate eval.Commands
	gate.Run.Flags.Config, gate.Run.Flags.Out = trial, out
	_ = gate.Run.Run(ctx, &console.Console{Out: io.Discard, Err: io.Discard}) // the results say how it went
	if ctx.Err() != nil {
		return measurement{}, context.Cause(ctx)
	}
	var results struct {
		Suites []measurement
		Errors []struct {
			Message string
			Place   diag.Place
		}
	}
	data, err := os.ReadFile(filepath.Join(out, "results.json"))
	if err == nil {
		err = json.Unmarshal(data, &results)
	}
	switch {
	case err != nil:
		return measurement{}, err
	case len(results.Errors) == 0:
		return results.Suites[0], nil
	}
	fault := results.Errors[0]
	if fault.Place.File == "" || fault.Place.File == trial {
		return measurement{}, errors.New(fault.Message)
	}
	return measurement{}, fault.Place.Errorf("%s", fault.Message)
}

// unwritable marks the error of a folder in which nothing can be written.
type unwritable struct{ error }

// floors gives the limits that today's figures pass, and those figures for people.
func (f measurement) floors() (limits, today string, err error) {
	if 2*f.Errors > f.Cases {
		return "", "", fmt.Errorf("%d of %d have no answer", f.Errors, f.Cases)
	}
	var written, shown []string
	titles := strings.NewReplacer("_f1", "-F1", "_", " ")
	for _, name := range []string{"accuracy", "macro_f1", "priority_compliance", "pass_rate"} {
		value, known := f.Metrics[name]
		if !known {
			continue
		}
		shown = append(shown, fmt.Sprintf("%s %.1f%%", titles.Replace(name), 100*value))
		// Room for two points or one hard new case, rounded down to five points.
		floor := math.Floor((value-max(0.02, min(0.2, 1/float64(f.Cases))))*20+1e-9) / 20
		switch {
		case name == "pass_rate" && value == 1:
			written = append(written, name+": 1")
		case floor > 0:
			written = append(written, fmt.Sprintf("%s: %.2f", name, floor))
		case written == nil:
			return "", "", fmt.Errorf("%s is too low for a useful floor", shown[0])
		}
	}
	if written == nil {
		return "", "", errors.New("nothing was measured")
	}
	return "{" + strings.Join(written, ", ") + "}", strings.Join(shown, ", "), nil
}
