package datafile

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

var spec = Spec{Lists: []string{"items"}, Fields: []Field{{Names: []string{"text", "fields.summary"}}, {Names: []string{"label"}, Required: true}}}

// summary lists each row as line:values and each error as its message.
func summary(name string, in io.Reader) string {
	var lines []string
	for row, err := range Read(name, in, spec) {
		if err != nil {
			lines = append(lines, err.Error())
		} else {
			lines = append(lines, fmt.Sprintf("%d:%s", row.Line, strings.Join(row.Values, "|")))
		}
	}
	return strings.Join(lines, " ")
}

func TestRead(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("text\tlabel\r\ncafé\ta\r\n")
	long := strings.Repeat("x", 300_000)
	for _, c := range []struct{ name, content, want string }{
		{"bom.csv", "\ufefftext,label\r\n\"one\r\ntwo\",a\r\nthree,b", "2:one\ntwo|a 4:three|b"},
		{"utf16.csv", utf16, "2:café|a"},
		{"title.csv", "Label\n\nsep=;\n;\n Text ;LABEL\n1,5; a \n;\n", "6:1,5|a"},
		{"joined.csv", "text,label\nx,a\n\ufefftext,label\ny,b\n", "2:x|a 4:y|b"},
		{"spare.csv", "text,label\nx,a,\ny,b,\n", "2:x|a 3:y|b"},
		{"long.csv", "text,label\n" + long + ",a\n", "2:" + long + "|a"},
		{"trace.tsv", "text\tlabel\n\"boom\n\tat f()\"\ta\n\tb\n", "2:boom\n\tat f()|a 4:|b"},
		{"separator.jsonl", "{\"text\":\"a\u2028b\",\"label\":1.0}\r\n\r\n{\"text\":null,\"label\":\"" + long + "\"}", "1:a\u2028b|1.0 3:|" + long},
		{"array.jsonl", "[\n{\"label\":\"a\"}]", "2:|a"},
		{"lines.json", "{\"label\":\"a\"}\n{\n\"label\":\"b\",\"items\":3}", "1:|a 2:|b"},
		{"nested.json", "{\"total\":1,\"items\":\n[\n\n{\"Fields\":{\"Summary\":\"s\"},\n\"label\":\"a\"}]}", "4:s|a"},
		{"stdin", ` [{"label":"a"}]`, "1:|a"},
		{"documents.yaml", "label: no\n---\nitems:\n- &x {text: t, label: null}\n- {<<: *x, label: 1.0}\n", "1:|no 4:t|null 5:t|1.0"},
		{"mac.csv", "text,label\rx,a\r", "2:x|a"},
		{"empty.csv", "", ""},
		{"bare.csv", "text,label,size (\")\nsay {\"a\":\"\"},5\",\n \"two\n\"\"lines\"\"\",b\"c,\"\"\n", "2:say {\"a\":\"\"}|5\" 3:two\n\"lines\"|b\"c"},
		{"only.json", "{\"text\":\"a set\",\"tags\":[{\"x\":1}],\n\"sentences\":\n[{\"label\":\"a\"},\n\n{\"label\":\"b\"}]}", "3:|a 5:|b"},
		{"only.yaml", "name: set\nsentences:\n- {label: a}\n", "3:|a"},
		{"lone.json", `{"label":"a","history":[{"label":"b"}]}`, "1:|a"},

		{"wide.csv", "text,label\nx,a\nslow, very,a\ny,b\n", `2:x|a wide.csv:3: this row has 3 cells and the header has 2; put quotes around a text that contains "," 4:y|b`},
		{"shifted.csv", "text,label,note\nx,a,\nslow, very,a,\n", "2:x|a shifted.csv:3: this row has 4 cells…"},
		{"short.csv", "id,text,label\nx,a\n", "short.csv:2: this row has 2 cells…"},
		{"quote.csv", "label,text\na,\"open\nb,next\n", "quote.csv:2: a quote is stray or not closed…"},
		{"quote.tsv", "label\ttext\na\t\"open\nb\tnext\n", "quote.tsv:2: a quote is not closed…"},
		{"twice.csv", "label,Label\na,b\n", `twice.csv:1: columns 1 and 2 are both named "label"…`},
		{"latin.csv", "text,label\nx,a\ncaf\xe9,b\n", "2:x|a latin.csv:3: the text is not UTF-8…"},
		{"latin.jsonl", "{\"label\":\"a\"}\n{\"label\":\"caf\xe9\"}\n", "1:|a latin.jsonl:2: the text is not UTF-8…"},
		{"cut.jsonl", "{\"label\":\"a\"}\n{\"lab", "1:|a cut.jsonl:2: not valid JSON…"},
		{"cut.json", "[{\"label\":\"a\"},\n{\"lab", "1:|a cut.json:2: not valid JSON: the file ends…"},
		{"comma.json", "[{\"label\":\"a\"},\n{\"text\":\"t\"\n\"label\":\"b\"}]", "1:|a comma.json:3: not valid JSON…"},
		{"number.json", "[42,\n{\"label\":\"a\"}]", "number.json:1: expected an object with keys, found 42 2:|a"},
		{"twice.json", `[{"label":"a","Label":"b"}]`, `twice.json:1: the key "label" is repeated…`},
		{"other.json", `[{"intent":"a"}]`, `1:| other.json:1: no record has the key "label"; the first has intent`},
		{"splits.json", `{"train":[{"label":"a"}],"test":[{"label":"b"}]}`, `splits.json:1: both "train" and "test" hold records…`},
		{"image.csv", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "image.csv:1: the file is binary…"},
		{"image.yaml", "%PDF-1.7\n%\xe2\xe3\n", "image.yaml:2: the file is binary…"},
		{"deep.json", strings.Repeat("[", 100_000), "deep.json:1: not valid JSON…"},
		{"book.xlsx", "PK", "book.xlsx: .xlsx files are not read; export it as CSV"},
	} {
		for _, in := range []io.Reader{strings.NewReader(c.content), iotest.HalfReader(strings.NewReader(c.content))} {
			got := summary(c.name, in)
			if start, cut := strings.CutSuffix(c.want, "…"); got != c.want && (!cut || !strings.HasPrefix(got, start)) {
				t.Errorf("%s: got %.200q, want %.200q", c.name, got, c.want)
			}
		}
	}
}

// endless never ends, so a reader without a limit would not return.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestRecordLimit(t *testing.T) {
	for name, start := range map[string]string{"a.csv": "text,label\n", "b.csv": "text,label\n\"", "c.jsonl": "\n{\"text\":\"", "d.json": "[{\"label\":1},\n{\"text\":\""} {
		if got := summary(name, io.MultiReader(strings.NewReader(start), endless{})); !strings.Contains(got, "over the limit of 16 MiB") {
			t.Errorf("%s: %.200s", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"Title\n\ntext;label\n\"a\"\"\";b\n", `{"items":[{"label":1,"fields":{"summary":"s"}}]}`, "- &a {label: x}\n- *a\n", "text\tlabel\n\"\t\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"f.csv", "f.json", "f.jsonl", "f.yaml"} {
			for row, err := range Read(name, strings.NewReader(content), spec) {
				if err != nil && !strings.HasPrefix(err.Error(), name+":") {
					t.Fatalf("no place in %q", err)
				}
				if err == nil && (row.Line < 1 || row.Line > len(content)) {
					t.Fatalf("%s: a row on line %d", name, row.Line)
				}
			}
		}
	})
}
