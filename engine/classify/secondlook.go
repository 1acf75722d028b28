package classify

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

const (
	critical, high = "critical", "high"
	maxLateAlarms  = 2 // the sentences of one text that get a second look

	maxAdvertSentences = 10 // in a longer text, the selling words win without help
	advertShare        = 7  // one part in this many must sell

	// The confidences that such a sentence needs to cast doubt on the answer, and to replace it.
	likelyEmergency, clearEmergency = 0.5, 0.9
)

// secondLook checks the answers where a mistake costs most: those that may page someone, and spam, which
// nobody reads. They keep only half their confidence if part of the text disagrees, so that a human decides.
func (m *Model) secondLook(whole prediction, ws *weights.Workspace) prediction {
	switch reading := ws.Reading(); {
	case reading.AtStake && m.isSpam(whole):
		whole.confidence /= 2
	case whole.urgency < 0:
	case m.mayPage(whole) && (reading.Discounted || m.advertises(whole.text, reading.Sentences)):
		whole.confidence /= 2
	case m.isCritical(whole):
	case len(reading.LateAlarms) > 0 && slices.ContainsFunc(m.weights.Urgencies, isCritical):
		return m.lateEmergency(whole, ws)
	}
	return whole
}

// advertises reports whether a fair part of a short text reads as spam, sentence
// by sentence. Adverts for monitoring and security borrow the words of emergencies.
func (m *Model) advertises(text string, sentences []weights.Span) bool {
	if len(sentences) < 2 || len(sentences) > maxAdvertSentences {
		return false
	}
	alone := workspaces.Get().(*weights.Workspace)
	defer workspaces.Put(alone)
	all, selling := 0, 0
	for _, s := range sentences {
		all += s.End - s.Start
		if p := m.predictWhole(text[s.Start:s.End], nil, alone); m.isSpam(p) && !p.outOfScope {
			selling += s.End - s.Start
		}
	}
	return selling*advertShare >= all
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

func (m *Model) isSpam(p prediction) bool {
	return strings.EqualFold(m.weights.Labels[p.label], "spam")
}

func (m *Model) isHigh(p prediction) bool {
	return strings.EqualFold(m.weights.Urgencies[p.urgency], high)
}

func (m *Model) isCritical(p prediction) bool { return isCritical(m.weights.Urgencies[p.urgency]) }

func isCritical(urgency string) bool { return strings.EqualFold(urgency, critical) }
