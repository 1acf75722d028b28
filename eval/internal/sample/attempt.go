package sample

import (
	"strings"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/scenario"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Attempt is a trial on its way through the subject and the graders. It holds
// the whole input and output, of which a Store then keeps only a Sample.
type Attempt struct {
	Position int // in the suite, from 0
	ID, Text string
	Line     int32
	Case
	Output

	Source     cases.Case         // the case as read; zero for a recording
	Answer     string             // all of it, in a suite with graders; Got has its start
	Reported   string             // a JSON object that came with the answer, and may hold scores
	Vector     []int8             // of the text, for a built-in model with embeddings
	Labels     []string           // the answer of a multi-label model; Got has it as a JSON list
	Scenario   *scenario.Scenario // nil unless the run is a trial of one
	Transcript *transcript.Run    // nil unless the subject is an agent
	Verdict    check.Verdict      // of the checks on Transcript
	Unpriced   []string           // the models in Transcript that have no price
}

// longestText is how much of a case's text a sample keeps.
const longestText = 300

// SetText keeps the start of a text, and a hash if that is not all of it.
func (a *Attempt) SetText(whole string) {
	if a.Text = text.Excerpt(whole, longestText); a.Text != whole {
		a.Hash = Digest(whole)
	}
}

// Place says where the case is written, or the run recorded.
func (a *Attempt) Place() diag.Place { return diag.Place{File: a.File, Line: int(a.Line)} }

// Shown masks a subject's text and then cuts it: cut first, a key might not be recognised.
func Shown(s string, characters int) string {
	const margin = 8 << 10
	return strings.Clone(text.Excerpt(mask.Text(text.Excerpt(s, characters+margin)), characters))
}

// TaskName makes an id of a task's name or prompt, which may be long or hold a secret.
func TaskName(name string) string {
	const longest = 120
	if name = mask.Text(name); text.Excerpt(name, longest) != name {
		return text.Excerpt(name, longest) + " " + Digest(name)
	}
	return name
}
