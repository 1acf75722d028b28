package github

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/githubrunner"
	"github.com/evalgate/evalgate/internal/text"
)

// none, as an input, turns its feature off.
const none = "none"

const defaultConfig, defaultLabel = "evalgate.yaml", "evalgate:accept"

// The modes of commenting.
const (
	always    = "always"
	onFailure = "on-failure"
	never     = "never"
)

// Commenting says which comment is this job's, when it is written and which label accepts its findings.
type Commenting struct {
	Mode, Key, Label string
}

// inputs are those of action.yml.
type inputs struct {
	Commenting
	dir, config, out, base, baseline, shard, post string
	merge                                         []string
	recording                                     modelcalls.Plan
	trendTimeout                                  time.Duration
	reportOnly                                    bool
}

// readInputs returns what it could read even with an error, so that the error can be published.
func readInputs(r *githubrunner.Runner) (inputs, error) {
	in := inputs{
		Commenting: Commenting{
			Mode:  cmp.Or(text.Fold(r.Input("comment")), always),
			Key:   r.Input("comment-key"),
			Label: cmp.Or(r.Input("accept-label"), defaultLabel),
		},
		dir:      cmp.Or(r.Input("working-directory"), "."),
		config:   cmp.Or(r.Input("config"), defaultConfig),
		out:      cmp.Or(r.Input("out"), "reports"),
		base:     r.Input("base"),
		baseline: r.Input("baseline"),
		shard:    r.Input("shard"),
		post:     r.Input("post-results"),
	}
	for line := range strings.Lines(r.Input("merge")) {
		if line = strings.TrimSpace(line); line != "" {
			in.merge = append(in.merge, line)
		}
	}
	if where := path.Join(filepath.ToSlash(in.dir), filepath.ToSlash(in.config)); in.Key == "" && where != defaultConfig {
		in.Key = where
	}

	var errs []error
	switch in.Mode {
	case always, onFailure, never:
	case "true":
		in.Mode = always
	case "false", "off", none:
		in.Mode = never
	default:
		errs = append(errs, fmt.Errorf("the input `comment` is %q; use `always`, `on-failure` or `never`", in.Mode))
		in.Mode = never
	}
	switch record := text.Fold(r.Input("record")); record {
	case "", "false", none:
	case "missing", "true":
		in.recording = modelcalls.Plan{Mode: modelcalls.Record, Prune: in.shard == ""}
	case "all":
		in.recording = modelcalls.Plan{Mode: modelcalls.RecordAll, Prune: in.shard == ""}
	default:
		errs = append(errs, fmt.Errorf("the input `record` is %q; use `missing`, `all` or `none`", record))
	}
	var err error
	if in.reportOnly, err = text.Bool(r.Input("report-only")); err != nil {
		errs = append(errs, fmt.Errorf("the input `report-only`: %w", err))
	}
	timeout := cmp.Or(r.Input("trend-timeout"), "1s")
	if in.trendTimeout, err = time.ParseDuration(timeout); err != nil || in.trendTimeout < 0 {
		errs = append(errs, fmt.Errorf("the input `trend-timeout` is %q; write a time such as `5s`, or `0` for no trend", timeout))
	}
	if in.shard != "" && in.merge != nil || in.post != "" && (in.shard != "" || in.merge != nil) {
		errs = append(errs, errors.New("the inputs `shard`, `merge` and `post-results` cannot be combined; give each a step of its own"))
	}
	return in, errors.Join(errs...)
}
