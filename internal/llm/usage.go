package llm

import (
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/text"
)

// Usage counts a reply's tokens. Input includes the cached ones, and Output the thinking.
type Usage struct {
	Model        string `json:"model,omitempty"` // as the reply named it
	Input        int64  `json:"input,omitempty"`
	Output       int64  `json:"output,omitempty"`
	CacheRead    int64  `json:"cache_read,omitempty"`
	CacheWrite   int64  `json:"cache_write,omitempty"`
	CacheWrite1h int64  `json:"cache_write_1h,omitempty"` // the part of CacheWrite kept for an hour

	More    []Usage `json:"more,omitempty"`    // further steps that the provider billed, such as an advisor's
	Partial bool    `json:"partial,omitempty"` // some counts were missing or not understood
}

// readUsage counts a response as a transcript of it would be counted.
func readUsage(response []byte, model string) Usage {
	u := Usage{Model: text.Excerpt(model, 200)}
	for _, part := range transcript.ResponseUsage(response) {
		step := Usage{
			Model: text.Excerpt(part.Model, 200), Input: part.Input, Output: part.Output,
			CacheRead: part.CacheRead, CacheWrite: part.CacheWrite, CacheWrite1h: part.CacheWrite1h,
		}
		switch {
		case part.Missing:
			u.Partial = true
		case u.Input == 0 && step.Model == u.Model:
			step.More, step.Partial = u.More, u.Partial
			u = step
		default:
			u.More = append(u.More, step)
		}
	}
	return u
}

// Cost is in US dollars, or nil if a price or the number of tokens is unknown.
func (c *Client) Cost(u Usage) *float64 {
	if u.Input <= 0 || u.Partial || min(u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h) < 0 {
		return nil
	}
	// A gateway's alias or an Azure deployment has no price of its own, and the reply names the model behind it.
	for _, model := range []string{c.Spec.Model, u.Model} {
		var steps []transcript.Usage
		for _, step := range append([]Usage{u}, u.More...) {
			if step.Model == u.Model {
				step.Model = model
			}
			steps = append(steps, transcript.Usage{
				Model: step.Model, Input: step.Input, Output: step.Output,
				CacheRead: step.CacheRead, CacheWrite: step.CacheWrite, CacheWrite1h: step.CacheWrite1h,
			})
		}
		if usd, unknown := c.prices.Cost(steps); unknown == nil {
			return &usd
		}
	}
	return nil
}
