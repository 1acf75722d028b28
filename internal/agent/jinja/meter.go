package jinja

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nikolalohinski/gonja/v2/exec"
)

// Limits on one rendering.
const (
	maxValue = 4 << 20  // bytes of one value, and of the result
	maxWork  = 64 << 20 // bytes of all values together
	overhead = 256      // what each value and turn of a loop counts for besides
	maxTime  = 5 * time.Second
)

// No template can spell these names.
const (
	meterName    = " meter"
	numberFilter = " number"
)

// meter takes a rendering's output, and stops it at a limit. It does so by a
// panic, since the default filter would swallow an error.
type meter struct {
	out      strings.Builder
	work     int
	deadline time.Time
}

func (m *meter) Write(p []byte) (int, error) {
	m.charge(len(p))
	fit(m.out.Len() + len(p))
	return m.out.Write(p)
}

func (m *meter) charge(size int) {
	fit(size)
	if m.work += size + overhead; m.work > maxWork || time.Now().After(m.deadline) {
		panic("the template is over the limit on its work; shorten its loops")
	}
}

func fit(size int) {
	if size > maxValue {
		panic(fmt.Sprintf("the template builds text over the limit of %d MiB", maxValue>>20))
	}
}

// measure is a filter that counts a value and passes it on.
func measure(e *exec.Evaluator, in *exec.Value, _ *exec.VarArgs) *exec.Value {
	m, _ := e.Environment.Context.Get(meterName)
	m.(*meter).charge(len(in.String()))
	return in
}

// number is a filter that keeps * from repeating text.
func number(_ *exec.Evaluator, in *exec.Value, _ *exec.VarArgs) *exec.Value {
	if in.IsString() {
		return exec.AsValue(errors.New("* takes numbers, not text; use a `for` loop to repeat text"))
	}
	return in
}

// metered counts what a filter returns. A filter that inserts an argument many times is judged beforehand.
func metered(name string, filter exec.FilterFunction) exec.FilterFunction {
	inserts := slices.Contains([]string{"indent", "join", "replace", "tojson"}, name)
	return func(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
		if inserts {
			for _, arg := range slices.AppendSeq(slices.Clone(args.Args), maps.Values(args.KwArgs)) {
				size := float64(len(arg.String()))
				if arg.IsNumber() {
					size = max(size, arg.Float())
				}
				if size*float64(len(in.String())+1) > maxWork {
					panic(fmt.Sprintf("the filter %s could build text over the limit of %d MiB", name, maxValue>>20))
				}
			}
		}
		return measure(e, filter(e, in, args), nil)
	}
}
