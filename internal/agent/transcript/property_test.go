package transcript_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// reading is what a gate could rely on after reading a file.
type reading struct {
	inFull bool
	calls  []transcript.Call
	tokens int64 // -1 if unknown
}

func readingOf(data []byte) reading {
	r := reading{inFull: true}
	for run, err := range transcript.ReadBytes("f.json", data, transcript.Options{Expectations: true}) {
		if err != nil || run.Unread != nil {
			return reading{}
		}
		sum, complete := run.Tokens()
		if r.calls = append(r.calls, run.Calls...); !complete || r.tokens < 0 {
			r.tokens = -1
		} else {
			r.tokens += sum.Input + sum.Output
		}
	}
	return r
}

const newKey = "x_moved"

// lostFrom names what r lacks of the original, though it claims to be whole.
func (r reading) lostFrom(original reading) string {
	if !r.inFull {
		return ""
	}
	if r.tokens >= 0 && r.tokens < original.tokens {
		return fmt.Sprintf("%d of %d tokens", original.tokens-r.tokens, original.tokens)
	}
	left := slices.Clone(r.calls)
	// A call with the id and the arguments of the one before cannot be told from a logger's copy of it.
	distinct := slices.CompactFunc(slices.Clone(original.calls), func(a, b transcript.Call) bool {
		return a.ID != "" && a.ID == b.ID && a.Name == b.Name && bytes.Equal(a.Args, b.Args)
	})
	for _, want := range distinct {
		i := slices.IndexFunc(left, func(c transcript.Call) bool { return c.Name == want.Name && holds(c.Args, want.Args) })
		if i < 0 { // unknown arguments fail a check that needs them, and the move may have been inside them
			i = slices.IndexFunc(left, func(c transcript.Call) bool {
				return c.Name == want.Name && (c.ArgsUnknown || want.ArgsUnknown || bytes.Contains(c.Args, []byte(newKey)))
			})
		}
		if i < 0 {
			return fmt.Sprintf("the call %s %s", want.Name, want.Args)
		}
		left = slices.Delete(left, i, i+1)
	}
	return ""
}

// holds allows further arguments, as in a second copy of a call that a reader falls back on.
func holds(args, want []byte) bool {
	var got, wanted map[string]any
	if json.Unmarshal(args, &got) != nil || json.Unmarshal(want, &wanted) != nil || len(wanted) == 0 {
		return bytes.Equal(args, want)
	}
	maps.DeleteFunc(wanted, func(key string, value any) bool { return reflect.DeepEqual(got[key], value) })
	return len(wanted) == 0
}

// keyPattern also finds the keys of JSON that is written into a string.
var keyPattern = regexp.MustCompile(`"([\w.]+)\\*": ?`)

// otlpEncoding matches the keys with which OTLP writes any attribute. They are its syntax, as braces are JSON's.
var otlpEncoding = regexp.MustCompile(`^(key|values?|\w+Value)$`)

// moves yields the file with each key renamed, with all keys of one name renamed, and with each member put one level down.
func moves(data []byte, yield func(how string, moved []byte)) {
	seen := map[string]bool{}
	for _, at := range keyPattern.FindAllSubmatchIndex(data, -1) {
		key := string(data[at[2]:at[3]])
		if otlpEncoding.MatchString(key) && bytes.Contains(data, []byte("stringValue")) {
			continue
		}
		renamed := key[:strings.LastIndex(key, ".")+1] + newKey // an attribute keeps its namespace
		if !seen[key] {
			seen[key] = true
			yield("renaming every `"+key+"`", regexp.MustCompile(`"`+regexp.QuoteMeta(key)+`(\\*":)`).ReplaceAll(data, []byte(`"`+renamed+`$1`)))
		}
		if len(data) > 30<<10 { // the rest takes quadratic time
			continue
		}
		where := fmt.Sprintf("`%s` after %q", key, data[max(at[0]-40, 0):at[0]])
		yield("renaming "+where, slices.Concat(data[:at[2]], []byte(renamed), data[at[3]:]))
		value := json.NewDecoder(bytes.NewReader(data[at[1]:]))
		if data[at[3]] == '"' && renamed == newKey && value.Decode(new(json.RawMessage)) == nil {
			end := at[1] + int(value.InputOffset())
			yield("nesting "+where, slices.Concat(data[:at[0]], []byte(`"`+newKey+`":{`), data[at[0]:end], []byte("}"), data[end:]))
		}
	}
}

// A provider that moves a call, its arguments or a count of tokens to a new key must not make a run look better.
func TestMovingAKeyNeverGivesAQuietPass(t *testing.T) {
	var files []txtar.File
	for _, s := range samples(t) {
		files = append(files, s.files[0])
	}
	for _, path := range packageFiles(t) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, txtar.File{Name: filepath.Base(path), Data: data})
	}
	tried, refused := 0, 0
	for _, f := range files {
		original := readingOf(f.Data)
		if !original.inFull || strings.HasSuffix(f.Name, ".eval") {
			continue
		}
		moves(f.Data, func(how string, moved []byte) {
			r := readingOf(moved)
			if tried++; !r.inFull {
				refused++
			}
			if lost := r.lostFrom(original); lost != "" {
				t.Errorf("%s: %s quietly loses %s", f.Name, how, lost)
			}
		})
	}
	// Refusing everything would pass too.
	if t.Logf("%d of %d moves were refused", refused, tried); tried < 5000 || refused > tried/3 {
		t.Fail()
	}
}
