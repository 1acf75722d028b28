package github

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
)

const (
	markerStart, markerEnd = "<!-- evalgate ", " -->"

	stateVersion = 1
	// maxListed bounds what one label accepts, so that the list fits an annotation and leaves the comment room.
	maxListed = 250
)

// commentState is stored in the comment's hidden first line. Case text comes after it, so cannot imitate it.
//
// Each time the label is added, GitHub records an event with a new id. An id other than Label
// means that the label was added while the comment showed Listed, so that is what it covers.
type commentState struct {
	Version int      `json:"version"`
	Key     string   `json:"key,omitempty"`
	Head    string   `json:"head"`
	Run     int64    `json:"run,omitempty"`
	Listed  []string `json:"listed,omitempty"`  // the acceptable findings that the comment shows
	Label   int64    `json:"label,omitempty"`   // the label's event id when the comment was written
	Covered []string `json:"covered,omitempty"` // the findings that this event covers
}

// covers lists the findings that a label event accepts; 0 stands for no label.
func (s commentState) covers(labelEvent int64) []string {
	switch labelEvent {
	case 0:
		return nil
	case s.Label:
		return s.Covered
	}
	return s.Listed
}

// marker cannot be ended early by the key, since JSON escapes ">" and line breaks.
func (s commentState) marker() string {
	encoded, _ := json.Marshal(s)
	return markerStart + string(encoded) + markerEnd + "\n"
}

func parseState(body string) (s commentState, ok bool) {
	line, _, _ := strings.Cut(body, "\n")
	line, started := strings.CutPrefix(strings.TrimSuffix(line, "\r"), markerStart)
	line, ended := strings.CutSuffix(line, markerEnd)
	if !started || !ended || json.Unmarshal([]byte(line), &s) != nil || s.Version < 1 {
		return commentState{}, false
	}
	return s, true
}

// acceptable lists the findings that a label may accept.
func acceptable(res *result.Result) []string {
	var ids []string
	for _, f := range res.Findings {
		wellFormed := len(f.ID) == 12 && strings.Trim(f.ID, "0123456789abcdef") == ""
		if f.Kind.Acceptable() && wellFormed && len(ids) < maxListed && !slices.Contains(ids, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	return ids
}
