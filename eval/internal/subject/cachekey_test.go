package subject

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestHashFileIgnoresLineEndsOnlyInText(t *testing.T) {
	long := strings.Repeat("x", 64<<10-1) // what follows is split between two reads
	for content, want := range map[string]string{
		"":                     "",
		"a\r\nb\nc\rd\r":       "a\nb\nc\rd\r",
		long + "\r\nb\r\n":     long + "\nb\n",
		long + "\r":            long + "\r",
		"\x00binary\r\n":       "\x00binary\r\n",
		"\x00" + long + "\r\n": "\x00" + long + "\r\n",
	} {
		var converted, verbatim bytes.Buffer
		if err := hashFile(&converted, &verbatim, cacheOf(t, content)); err != nil {
			t.Fatal(err)
		}
		sized := func(s string) string { return fmt.Sprintf("%s\x00%d\x00", s, len(s)) }
		if converted.String() != sized(want) || verbatim.String() != sized(content) {
			t.Errorf("a file that ends in %q is hashed wrongly", content[max(0, len(content)-20):])
		}
	}
}
