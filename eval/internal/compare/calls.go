package compare

import (
	"slices"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// OtherCalls finds a trial of a task that passes as before, but by calls that no
// trial of the base made. It gives -1 if there is none, or if the calls are not known.
// A subject that varies takes new paths by chance, so there every trial must differ.
func (d *Diff) OtherCalls(was, now sample.Trials) int {
	unfit := func(s *sample.Sample) bool { return s.Run == nil || s.Run.Made == "" || !s.Passed() }
	if len(was) == 0 || slices.ContainsFunc(was, unfit) || slices.ContainsFunc(now, unfit) {
		return -1
	}
	known := map[string]bool{}
	for _, s := range was {
		known[s.Run.Made] = true
	}
	if d.Varies && slices.ContainsFunc(now, func(s *sample.Sample) bool { return known[s.Run.Made] }) {
		return -1
	}
	return slices.IndexFunc(now, func(s *sample.Sample) bool { return !known[s.Run.Made] })
}

// Align pairs two runs' calls in order: as many equal ones as it can, then calls to the same tool.
func Align(base, head []sample.Call) (aligned []result.CallChange) {
	const most = 200 // a stored run has fewer, unless the file was edited
	base, head = base[:min(len(base), most)], head[:min(len(head), most)]
	worth := func(i, j int) int {
		switch {
		case base[i].Same(head[j]):
			return 3
		case base[i].Name == head[j].Name:
			return 1
		}
		return -1
	}
	best := make([][]int, len(base)+1) // for the calls from i and j on
	for i := len(base); i >= 0; i-- {
		best[i] = make([]int, len(head)+1)
		for j := len(head) - 1; j >= 0 && i < len(base); j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+worth(i, j))
		}
	}
	for i, j := 0, 0; i < len(base) || j < len(head); {
		switch {
		case i < len(base) && j < len(head) && best[i][j] == best[i+1][j+1]+worth(i, j):
			aligned = append(aligned, result.CallChange{Name: head[j].Name, Args: changedArgs(base[i].Args, head[j].Args)})
			i, j = i+1, j+1
		case i < len(base) && best[i][j] == best[i+1][j]:
			aligned = append(aligned, result.CallChange{Name: base[i].Name, Only: result.InBase, Args: changedArgs(base[i].Args, nil)})
			i++
		default:
			aligned = append(aligned, result.CallChange{Name: head[j].Name, Only: result.InHead, Args: changedArgs(nil, head[j].Args)})
			j++
		}
	}
	return aligned
}

func changedArgs(base, head []sample.Arg) (changed []result.ArgChange) {
	before := map[string]string{}
	for _, arg := range base {
		before[arg.Path] = arg.Value
	}
	for _, arg := range head {
		if before[arg.Path] != arg.Value {
			changed = append(changed, result.ArgChange{Path: arg.Path, Before: before[arg.Path], After: arg.Value})
		}
		delete(before, arg.Path)
	}
	for _, arg := range base {
		if _, gone := before[arg.Path]; gone {
			changed = append(changed, result.ArgChange{Path: arg.Path, Before: arg.Value})
		}
	}
	return changed
}
