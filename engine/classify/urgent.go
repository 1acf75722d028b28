package classify

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

const (
	critical       = "critical"
	maxLateAlarms  = 3   // the sentences of one text that get a second look
	clearEmergency = 0.9 // the confidence that such a sentence needs to decide
)

// lateEmergency looks for an emergency that the rest of a text drowns out, as in a
// postscript. It classifies each late sentence that reports trouble on its own. The
// confidence is the mean of that sentence's and the whole text's in the same category.
func (m *Model) lateEmergency(text string, ws *weights.Workspace, whole prediction) (prediction, bool) {
	late := ws.LateAlarms()
	if len(late) == 0 || whole.urgency < 0 || m.isCritical(whole) || !slices.ContainsFunc(m.weights.Urgencies, isCritical) {
		return prediction{}, false
	}
	alone := workspaces.Get().(*weights.Workspace)
	defer workspaces.Put(alone)
	for _, span := range slices.Backward(late[max(0, len(late)-maxLateAlarms):]) {
		if p := m.predictWhole(text[span.Start:span.End], nil, alone); m.isCritical(p) && p.confidence >= clearEmergency {
			inWhole, _ := m.weights.CalibrationOf(ws).Confidence(ws.Scores[:len(m.weights.Labels)], p.label, ws.Coverage)
			p.confidence = (p.confidence + inWhole) / 2
			return p, true
		}
	}
	return prediction{}, false
}

func (m *Model) isCritical(p prediction) bool { return isCritical(m.weights.Urgencies[p.urgency]) }

func isCritical(urgency string) bool { return strings.EqualFold(urgency, critical) }
