package githubapi

import (
	"net/http"
	"testing"
	"time"

	"github.com/evalgate/evalgate/internal/web"
)

func TestRateLimitIsNotARefusal(t *testing.T) {
	forbidden := func(message string) error {
		return &web.StatusError{Response: web.Response{Status: http.StatusForbidden, Body: []byte(message)}}
	}
	limited := forbidden("You have exceeded a secondary rate limit.")
	if _, wait := web.Temporary(limited); wait != time.Minute || Refused(limited) {
		t.Errorf("a secondary rate limit waits %v, refused: %v", wait, Refused(limited))
	}
	if !Refused(forbidden("Resource not accessible by integration")) {
		t.Error("a read-only token is not taken for refused")
	}
}
