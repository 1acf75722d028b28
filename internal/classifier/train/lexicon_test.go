package train

import (
	"testing"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

func TestCuesDiscountTrouble(t *testing.T) {
	l, err := lexicon()
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"The site is not down":                            true,
		"The site will be down on Sunday":                 true,
		"If the site is down, who do I call?":             true,
		"The site went down. It is fixed.":                true,
		"Postmortem\nThe site goes down at nine.":         true,
		"Is your site down?":                              true,
		"Book a demo. Outages cost money.":                true,
		"Nothing leaked":                                  true,
		"Please calm down":                                true,
		"The dishwasher is broken":                        true,
		"It was down but has since recovered":             true,
		"It was down, but now it is back up":              true,
		"The outage is over, with no errors since":        true,
		"The outage is fixed and we are still monitoring": true,

		"The site is down":                           false,
		"The site is down. Please fix.":              false,
		"The site is down. When can it be fixed?":    false,
		"The site is down. It is not resolved.":      false,
		"Our plan's site is down":                    false,
		"Why is the site down?":                      false,
		"Is the site down? We get a 502.":            false,
		"It has been down since you fixed it":        false,
		"It should have recovered but we get a 502":  false,
		"It is still down although marked resolved":  false,
		"Never mind that, the site just went down":   false,
		"The server crashed and did not fail over":   false,
		"We were hacked":                             false,
		"It was fixed, but the site is still down":   false,
		"Re: Resolved\nThe site is down":             false,
		"Planned work\nThe site is still down":       false,
		"We will lose money because the API is down": false,
		"The lunch ordering site is down":            false,
	} {
		var f weights.Features
		if f.Read(text, l); f.Discounted != want {
			t.Errorf("%q: discounted = %v", text, f.Discounted)
		}
	}
}
