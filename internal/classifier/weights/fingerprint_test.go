package weights

import "testing"

func TestCopiesShareACoreFingerprint(t *testing.T) {
	const plain = "Where is my card?"
	want, _ := Fingerprints(plain)
	for text, same := range map[string]bool{
		plain:                                   true,
		"RE: Fwd: where is my card":             true,
		"Hi team,\nWhere is my card?":           true,
		plain + " Thanks!":                      true,
		plain + " Thank you very much":          true,
		plain + "\nThanks.\nKind regards,\nSam": true,
		"Re: " + plain + " Many thanks":         true,

		"Where is my team card?":                     false,
		"Support: " + plain:                          false,
		plain + " Best":                              false,
		plain + " Thanks, and please also cancel it": false,
	} {
		if _, core := Fingerprints(text); (core == want) != same {
			t.Errorf("%q: is a copy = %v, want %v", text, !same, same)
		}
	}
	_, outage := Fingerprints("All users are locked out")
	if _, reply := Fingerprints("Re: All users are locked out"); reply != outage {
		t.Error("the word after Re: is no addressee")
	}
	_, hello := Fingerprints("Hello")
	if _, hey := Fingerprints("Hey there"); hello == hey {
		t.Error("texts that are only a greeting should stay apart")
	}
}
