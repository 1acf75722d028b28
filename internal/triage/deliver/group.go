package deliver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/similar"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// findIncident returns the most similar incident that has the action. If there is
// none, it returns the incident that this report starts, which has no key yet.
func (b *batch) findIncident(ctx context.Context, r *state.Recorder, dec *decide.Decision, action string, at time.Time) (state.Incident, error) {
	scope := []string{action, dec.Category}
	for _, name := range b.grouping.By {
		scope = append(scope, dec.Field(name))
	}
	signature, embedded := b.embedded[dec]
	if !embedded {
		signature = similar.Of(dec.Text())
	}
	stored, err := json.Marshal(signature)
	if err != nil {
		return state.Incident{}, err
	}
	closest := state.Incident{Scope: fmt.Sprintf("%.16x", sha256.Sum256([]byte(text.Fold(strings.Join(scope, "\x00"))))), Signature: string(stored), At: at}
	incidents, err := r.Incidents(ctx, closest, b.grouping.Window, dec.Priority)
	best := 0.0
	for _, incident := range incidents {
		other, known := b.incidents[incident.Key]
		if !known {
			if err := json.Unmarshal([]byte(incident.Signature), &other); err != nil {
				return closest, fmt.Errorf("the incident %s is damaged: %w", incident.Key, err)
			}
			b.incidents[incident.Key] = other
		}
		if score, threshold := similar.Score(signature, other); score >= cmp.Or(b.grouping.MinSimilarity, threshold) && score > best {
			closest, best = incident, score
		}
	}
	return closest, err
}

// embeddingsWait is short because a page waits for the vectors.
const embeddingsWait = 30 * time.Second

// embed gets the vectors of the items that may be grouped. If the server fails, they are grouped by their words, and a human looks.
func (b *batch) embed(ctx context.Context, decisions []*decide.Decision) {
	if b.vectors == nil {
		return
	}
	var reports []*decide.Decision
	var texts []string
	for _, dec := range decisions {
		if slices.ContainsFunc(dec.Actions, func(a decide.Action) bool { return slices.Contains(b.grouping.Actions, a.Name) }) {
			reports, texts = append(reports, dec), append(texts, dec.Text())
		}
	}
	if len(reports) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, embeddingsWait)
	defer cancel()
	signatures, err := similar.Embed(ctx, b.vectors, texts)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("the embeddings server took over %v", embeddingsWait)
	}
	b.embedded = map[*decide.Decision]similar.Signature{}
	for i, dec := range reports {
		if err == nil {
			b.embedded[dec] = signatures[i]
		} else if dec.Predicted == "" {
			dec.RequireHuman(b.Rules, "it was grouped by its words alone ("+text.Excerpt(err.Error(), 200)+")")
		}
	}
}
