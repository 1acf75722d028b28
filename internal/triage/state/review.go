package state

import (
	"context"
	"time"
)

// Review is an item that needs a human. Its Label is empty until one has looked.
type Review struct {
	Seq            int64
	Recorded       time.Time
	Item           []byte // JSON
	Label, Urgency string
}

// FindReview returns the label and urgency of the review of a copy. An item with no time of its own matches for as long as the review is open.
func (r *Recorder) FindReview(ctx context.Context, c Copies) (review Review, found bool, err error) {
	found, err = r.find(ctx, `SELECT label, urgency FROM evalgate_reviews WHERE fingerprint = $1 AND CASE
		WHEN happened_at <> 0 AND CAST($2 AS BIGINT) <> 0 THEN abs(happened_at - $2) WHEN resolved_at = 0 THEN 0 ELSE $3 - resolved_at END < $4 ORDER BY seq DESC LIMIT 1`,
		c.args(), &review.Label, &review.Urgency)
	return review, found, err
}

// OpenReview adds an item, which must be JSON, to the review queue.
func (r *Recorder) OpenReview(ctx context.Context, c Copies, item []byte) error {
	return r.exec(ctx, "INSERT INTO evalgate_reviews (fingerprint, happened_at, recorded_at, item) VALUES ($1, $2, $3, $4)",
		c.Fingerprint, millis(c.Happened), r.Now.UnixMilli(), string(item))
}

// CloseReview stores a person's label. It reports false if someone else was first.
func (r *Recorder) CloseReview(ctx context.Context, review Review) (closed bool, err error) {
	return r.find(ctx, "UPDATE evalgate_reviews SET resolved_at = $2, label = $3, urgency = $4, item = '' WHERE seq = $1 AND resolved_at = 0 RETURNING seq",
		[]any{review.Seq, r.Now.UnixMilli(), review.Label, review.Urgency}, &review.Seq)
}

// OpenReviews lists the review queue, oldest first.
func (s *Store) OpenReviews(ctx context.Context) ([]Review, error) {
	scan := func(row scanner) (review Review, err error) {
		var recorded int64
		err = row.Scan(&review.Seq, &recorded, &review.Item)
		review.Recorded = time.UnixMilli(recorded).UTC()
		return review, err
	}
	all, err := collect(scan)(s.db.QueryContext(ctx, "SELECT seq, recorded_at, item FROM evalgate_reviews WHERE resolved_at = 0 ORDER BY seq"))
	return all, s.fault(err)
}
