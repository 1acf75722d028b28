package mask

import "testing"

func TestKnownMasksAValueAsPythonWritesItInJSON(t *testing.T) {
	t.Setenv("SHOP_PASSWORD", `s"ésame-9`)
	Environment()
	if got := Known(`{"a": "s\"\u00e9same-9"}`); got != `{"a": "`+Masked+`"}` {
		t.Errorf("got %s", got)
	}
}
