package classify

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

const (
	critical, high = "critical", "high"
	maxLateAlarms  = 2 // the sentences of one text that get a second look

	// The confidences that such a sentence needs to cast doubt on the answer, and to replace it.
	likelyEmergency, clearEmergency = 0.5, 0.9
)

// checkEmergency takes a second look where a mistake costs most. An answer that may page keeps only
// half its confidence if the text discounts its own trouble, so that a human decides.
func (m *Model) checkEmergency(whole prediction, ws *weights.Workspace) prediction {
	switch reading := ws.Reading(); {
	case whole.urgency < 0:
	case reading.Discounted && m.mayPage(whole):
		whole.confidence /= 2
	case m.isCritical(whole):
	case len(reading.LateAlarms) > 0 && slices.ContainsFunc(m.weights.Urgencies, isCritical):
		return m.lateEmergency(whole, ws)
	}
	return whole
}

// lateEmergency looks for an emergency that the rest of a text drowns out, as in a postscript.
// It classifies each late sentence that reports trouble on its own. A clear emergency gives the
// answer, with the mean of its own confidence and the whole text's in that category. One that is
// less clear only lowers the confidence, as does any in an issue, where it usually describes a bug.
func (m *Model) lateEmergency(whole prediction, ws *weights.Workspace) prediction {
	alone := workspaces.Get().(*weights.Workspace)
	defer workspaces.Put(alone)
	reading, doubt := ws.Reading(), 0.0
	for _, span := range slices.Backward(reading.LateAlarms[max(0, len(reading.LateAlarms)-maxLateAlarms):]) {
		switch p := m.predictWhole(whole.text[span.Start:span.End], nil, alone); {
		case !m.isCritical(p) && !m.isHigh(p):
		case p.confidence < likelyEmergency || alone.Reading().Discounted:
		case m.isCritical(p) && p.confidence >= clearEmergency && !reading.Formatted:
			inWhole, _ := m.weights.CalibrationOf(ws).Confidence(ws.Scores[:len(m.weights.Labels)], p.label, ws.Familiarity)
			p.confidence = (p.confidence + inWhole) / 2
			return p
		case p.label != whole.label:
			doubt = max(doubt, p.confidence)
		}
	}
	whole.confidence *= 1 - doubt
	return whole
}

// mayPage reports whether an answer is critical, or high in a category that leans to critical, as outage does.
func (m *Model) mayPage(p prediction) bool {
	if !m.isHigh(p) {
		return m.isCritical(p)
	}
	urgencies := m.weights.Urgencies
	u := slices.IndexFunc(urgencies, isCritical)
	return u >= 0 && m.weights.UrgencyBias[p.label*len(urgencies)+u] > 0
}

func (m *Model) isHigh(p prediction) bool {
	return strings.EqualFold(m.weights.Urgencies[p.urgency], high)
}

func (m *Model) isCritical(p prediction) bool { return isCritical(m.weights.Urgencies[p.urgency]) }

func isCritical(urgency string) bool { return strings.EqualFold(urgency, critical) }
