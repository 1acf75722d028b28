package config

import (
	"strings"

	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Gate is a suite's limits, as written.
type Gate struct {
	Min       yamlfile.Entries[Amount] `yaml:"min"`
	Max       yamlfile.Entries[Amount] `yaml:"max"`
	MaxDrop   yamlfile.Entries[Amount] `yaml:"max_drop"` // nil means the defaults, and {} none
	MaxGrowth yamlfile.Entries[Amount] `yaml:"max_growth"`
	Relabel   Relabel                  `yaml:"relabel"`
}

// Amount is a number, or a percentage whose Value is already divided by 100.
type Amount struct {
	Value   float64
	Percent bool
}

// UnmarshalNode implements yamlfile.Unmarshaler.
func (a *Amount) UnmarshalNode(n yamlfile.Node) error {
	var written string
	if err := n.Decode(&written); err != nil {
		return err
	}
	written, a.Percent = strings.CutSuffix(strings.TrimSpace(written), "%")
	value, err := text.Number(written)
	if err != nil {
		return n.Place().Errorf("%w", err)
	}
	if a.Value = value; a.Percent {
		a.Value /= 100
	}
	return nil
}

// Relabel says what a relabelled case does to the gate.
type Relabel string

// The choices. The default is to fail.
const (
	RelabelFail   Relabel = "fail"
	RelabelReport Relabel = "report"
)

// UnmarshalNode implements yamlfile.Unmarshaler.
func (r *Relabel) UnmarshalNode(n yamlfile.Node) error {
	if *r = Relabel(text.Fold(n.Value)); *r != RelabelFail && *r != RelabelReport {
		return n.Place().Errorf("`relabel` must be `fail` or `report`, not %s", n.Describe())
	}
	return nil
}
