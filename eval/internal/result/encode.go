package result

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

// encoder writes a stored sample by hand: reflection would take most of a large run.
type encoder struct {
	timings   bool
	baseline  bool // leave out what changes when a run moves to another file
	shard     bool // keep what the merged report needs
	graded    bool // the suite may have graders or a judge
	decisions map[*sample.Decision][]byte
	b         []byte
}

// encode returns bytes that the next call overwrites.
func (e *encoder) encode(s *sample.Sample) []byte {
	e.b = e.b[:0]
	if s.Run != nil {
		e.run(s)
	} else {
		e.text(`,"id":`, s.ID)
		e.text(`,"label":`, s.Label)
		e.text(`,"got":`, s.Got)
		e.text(`,"error":`, s.Error)
	}
	e.flag(`,"critical":true`, s.Critical)
	e.count(`,"max_priority":`, int32(s.MaxPriority))
	e.text(`,"must":`, string(s.Must))
	e.text(`,"never":`, string(s.Never))
	e.text(`,"slices":`, string(s.Slices))
	e.text(`,"expects":`, s.Expects)
	if e.graded {
		e.grading(s)
	}
	e.flag(`,"trained":true`, s.Trained)
	if !e.baseline && s.Confidence != nil {
		e.number(`,"confidence":`, new(math.Round(*s.Confidence*1e4)/1e4))
	}
	if s.Decision != nil {
		encoded, known := e.decisions[s.Decision]
		if !known {
			encoded, _ = json.Marshal(s.Decision) // strings and whole numbers always encode
			e.decisions[s.Decision] = encoded
		}
		e.b = append(append(e.b, `,"decision":`...), encoded...)
	}
	if e.timings {
		e.number(`,"latency_ms":`, s.LatencyMS)
	}
	e.number(`,"cost_usd":`, s.CostUSD)
	e.text(`,"requester":`, s.Requester)
	e.text(`,"text":`, s.Text)
	e.text(`,"hash":`, s.Hash)
	if e.shard || s.Run != nil && !e.baseline {
		e.text(`,"file":`, s.File)
		e.count(`,"line":`, s.Line)
		e.text(`,"why":`, s.Why)
	}
	e.b[0] = '{' // a sample has an id or a text, so there is a first comma to replace
	e.b = append(e.b, '}')
	return e.b
}

func (e *encoder) run(s *sample.Sample) {
	e.text(`,"task":`, s.ID)
	e.text(`,"error":`, s.Error)
	e.text(`,"failed":`, s.Run.Failed)
	if checks, _ := s.Score(sample.Checks); !e.baseline && checks.Why != s.Run.Failed && checks.Why != s.Error {
		e.text(`,"why":`, checks.Why)
	}
	e.b = strconv.AppendBool(append(e.b, `,"passed":`...), s.Passed())
	e.text(`,"held":`, s.Run.Held)
	e.text(`,"failing":`, s.Run.Failing)
	e.count(`,"decided":`, s.Run.Decided)
	e.count(`,"verified":`, s.Run.Verified)
	e.count(`,"unverified":`, s.Run.Unverified)
	e.count(`,"false_claims":`, s.Run.FalseClaims)
	e.b = strconv.AppendInt(append(e.b, `,"calls":`...), int64(s.Run.Calls), 10)
	if m := s.Run.Matching; m != nil {
		e.b = fmt.Appendf(e.b, `,"matching":{"expected":%d,"made":%d,"matched":%d}`, m.Expected, m.Made, m.Matched)
	}
	if !e.baseline {
		e.text(`,"failed_critical":`, s.Run.Critical)
	}
	if reward, recorded := s.Score(sample.Reward); recorded {
		e.number(`,"reward":`, &reward.Value)
	}
	e.number(`,"tokens":`, s.Run.Tokens)
	if s.Run.Made != "" {
		e.b = append(append(e.b, `,"made":`...), s.Run.Made...)
	}
	e.text(`,"answer":`, s.Run.Answer)
}

// grading writes what the entries of `graders` expected and gave. A baseline leaves out their reasons.
func (e *encoder) grading(s *sample.Sample) {
	e.object(`,"expected":`, func() {
		for key, value := range s.Expected.All {
			e.text(",", key)
			e.text(":", value)
		}
	})
	e.object(`,"scores":`, func() {
		for _, score := range s.Scores {
			if sample.IsGraders(score.Name) {
				e.text(",", score.Name)
				e.b = strconv.AppendFloat(append(e.b, ':'), score.Value, 'f', -1, 64)
			}
		}
	})
	e.object(`,"reasons":`, func() {
		for _, score := range s.Scores {
			if !e.baseline && score.Why != "" && sample.IsGraders(score.Name) {
				e.text(",", score.Name)
				e.text(":", score.Why)
			}
		}
	})
	if s.Grading != nil {
		encoded, _ := json.Marshal(s.Grading) // its cost is finite
		e.b = append(append(e.b, `,"grading":`...), encoded...)
	}
}

// object writes an object, unless it is empty. Each of its members starts with a comma.
func (e *encoder) object(key string, members func()) {
	start := len(e.b)
	e.b = append(e.b, key...)
	if members(); len(e.b) == start+len(key) {
		e.b = e.b[:start]
		return
	}
	e.b[start+len(key)] = '{'
	e.b = append(e.b, '}')
}

func (e *encoder) flag(member string, set bool) {
	if set {
		e.b = append(e.b, member...)
	}
}

func (e *encoder) count(key string, n int32) {
	if n != 0 {
		e.b = strconv.AppendInt(append(e.b, key...), int64(n), 10)
	}
}

func (e *encoder) number(key string, v *float64) {
	if v != nil {
		e.b = strconv.AppendFloat(append(e.b, key...), *v, 'f', -1, 64)
	}
}

func (e *encoder) text(key, s string) {
	if s == "" {
		return
	}
	e.b = append(e.b, key...)
	if isPlain(s) {
		e.b = append(append(append(e.b, '"'), s...), '"')
		return
	}
	quoted, _ := json.Marshal(s) // a string always encodes
	e.b = append(e.b, quoted...)
}

// needsEscape is 1 for the bytes that cannot be copied into a JSON string unseen.
var needsEscape = func() (table [256]byte) {
	for c := range table {
		if c < ' ' || c == '"' || c == '\\' || c >= utf8.RuneSelf {
			table[c] = 1
		}
	}
	return table
}()

func isPlain(s string) bool {
	var found byte
	for i := range len(s) {
		found |= needsEscape[s[i]]
	}
	return found == 0
}
