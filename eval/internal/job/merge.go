package job

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/evidence"
	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// merge puts the shards' outcomes back in their first order, so that every figure is the unsharded one.
func (j *job) merge(ctx context.Context) (*result.Result, error) {
	shards, err := j.readShards(commandsTree(ctx, j.config))
	if err != nil {
		return nil, err
	}
	merged := &result.Result{}
	for _, cfg := range j.config.Suites {
		var parts []*result.Suite
		for _, shard := range shards {
			part := shard.Suite(cfg.Name)
			if part == nil {
				return nil, diag.Place{File: shard.name}.Errorf("this shard lacks the suite %q; run it again", cfg.Name)
			}
			parts = append(parts, part)
		}
		s, err := join(suite.Open(cfg), parts)
		if err != nil {
			return nil, err
		}
		merged.Suites = append(merged.Suites, s)
	}
	return merged, nil
}

// readShards returns every shard of one run, in order. tree is the commandsTree here.
func (j *job) readShards(tree string) ([]*stored, error) {
	own, err := configDigest(j.config)
	if err != nil {
		return nil, err
	}
	inputs, whole, err := inputsDigest(j.config)
	if err != nil {
		return nil, err
	}
	scripts, err := scriptDigests(j.config)
	if err != nil {
		return nil, err
	}
	var errs diag.List
	var shards []*stored
	var first *stored
	for _, path := range j.shardFiles(&errs) {
		r, err := result.Read(path, grade.Again)
		at := diag.Place{File: path}
		switch {
		case err != nil:
			errs.Add(err)
		case r.Shard == nil || r.Shard.Index < 1 || r.Shard.Index > r.Shard.Count || r.Shard.Count > maxShards:
			errs.Add(at.Errorf("this is not a shard's result; `merge` takes the results of `evalgate run --shard I/N`"))
		case len(r.Errors) > 0:
			errs.Add(at.Errorf("shard %d/%d could not be evaluated: %s", r.Shard.Index, r.Shard.Count, r.Errors[0].Message))
		case r.Shard.Config != own:
			errs.Add(at.Errorf("this shard was made with another %s or another version of evalgate; run it again", j.Config))
		case otherScript(scripts, r.Shard) != "":
			errs.Add(at.Errorf("this shard was made with another version of %s; run it again", otherScript(scripts, r.Shard)))
		case tree != "" && r.Shard.Tree != "" && r.Shard.Tree != tree:
			errs.Add(at.Errorf("this shard was made at another commit, where the command may answer differently; run it again"))
		case whole && r.Shard.Inputs != inputs:
			errs.Add(at.Errorf("this shard was made from other inputs than those here; run it again"))
		case first != nil && (r.Shard.Inputs != first.Shard.Inputs || r.Shard.Count != first.Shard.Count):
			errs.Add(at.Errorf("this shard was made from other inputs, or with another number of shards, than %s; run it again", first.name))
		case first != nil && shards[r.Shard.Index-1] != nil:
			errs.Add(at.Errorf("shard %d/%d is repeated; it is also in %s", r.Shard.Index, r.Shard.Count, shards[r.Shard.Index-1].name))
		default:
			if first == nil {
				first, shards = &stored{r, path}, make([]*stored, r.Shard.Count)
			}
			shards[r.Shard.Index-1] = &stored{r, path}
			maps.Copy(scripts, r.Shard.Scripts)
			tree = cmp.Or(tree, r.Shard.Tree)
		}
	}
	var missing []string
	for i, shard := range shards {
		if shard == nil {
			missing = append(missing, strconv.Itoa(i+1))
		}
	}
	if missing != nil {
		errs.Add(fmt.Errorf("of %d shards, these are missing: %s; pass every shard's results.json", len(shards), strings.Join(missing, ", ")))
	}
	return shards, errs.Err()
}

func otherScript(known map[string]string, shard *result.Shard) string {
	for _, name := range slices.Sorted(maps.Keys(shard.Scripts)) {
		if known[name] != "" && known[name] != shard.Scripts[name] {
			return name
		}
	}
	return ""
}

// shardFiles expands each argument by itself, so that a file named twice is seen twice.
func (j *job) shardFiles(errs *diag.List) []string {
	var all []string
	for _, pattern := range j.Merge {
		files, err := config.Paths{yamlfile.At[string]{Value: pattern}}.Files(".")
		// A folder stands for the results in it, not for the reports beside them.
		if results := slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !strings.HasSuffix(path, ".json") }); len(files) > 1 {
			files = results
		}
		if err != nil || len(files) == 0 {
			errs.Add(diag.Place{File: pattern}.Errorf("there is no shard's result here; pass the `--out` folder of `evalgate run --shard I/N`"))
		}
		all = append(all, files...)
	}
	return all
}

func join(head *suite.Suite, parts []*result.Suite) (*result.Suite, error) {
	s := head.Blank()
	s.SubjectDigest, s.AnswerFields, s.Graders = parts[0].SubjectDigest, parts[0].AnswerFields, parts[0].Graders
	var tallies []*result.Tally
	for _, part := range parts {
		s.Cases, s.OwnTimings, tallies = s.Cases+part.Cases, s.OwnTimings || part.OwnTimings, append(tallies, part.Tally)
		s.Coverage = s.Coverage.Merge(part.Coverage)
		for _, note := range part.Notes {
			s.Notef("%s", note)
		}
		if part.NotEvaluated != "" {
			s.NotEvaluated = part.NotEvaluated
		}
	}
	s.Tally = evidence.JoinTallies(tallies)
	for position := range s.Cases {
		part, i := parts[position%len(parts)], position/len(parts)
		if i >= part.Samples.Len() || part.Kind != s.Kind {
			return nil, fmt.Errorf("the shards of the suite %q do not fit together: shard %d has too few cases; run it again", s.Name, position%len(parts)+1)
		}
		s.Samples.Add(*part.Samples.At(i))
	}
	return s, head.CheckIDs(s)
}

// needLabels refuses what an unsharded run would: a shard cannot know that no comparison will follow.
func needLabels(head *suite.Suite, s *result.Suite, compared bool) error {
	if one := s.Samples.Find(func(s *sample.Sample) bool { return s.Label == "" && s.MaxPriority == 0 && s.Must+s.Never == "" }); one != nil && head.NeedsLabels(compared) {
		return subject.NoLabel(one.Place())
	}
	return nil
}
