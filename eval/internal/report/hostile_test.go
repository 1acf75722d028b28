package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	mdtext "github.com/yuin/goldmark/text"

	"github.com/evalgate/evalgate/eval/internal/report"
	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
)

var awkward = []string{
	"@octocat @org/team me@example.com pass@octocat pass@1.example.com", "#12 GH-34 org/repo#5 &#64;x &commat;x",
	"![x](https://example.com/x.png) [a](b) [^1] <https://example.com>", "www.example.com http://example.com ftp://example.com",
	"<img src=x onerror=alert(1)></details></script></noscript><!-- evalgate -->", "a | b \\| c \\\\| d\\", "```\n# heading\n~~~", "`code` ``", "run `evalgate baseline` $ `a`$ `b`.",
	"$x$ $$y$$ $1 $`z`$", "*a* **b** _c_ __d__ ~e~ ~~f~~ a_b_ ~ g~", "- [ ] x", "1. x", "2)", "> [!NOTE]", "---", "===", "+", "-", ":-", "--a", "    indented",
	":shipit: :+1:", "::error::x", "  ::stop-commands::x", "##[error]x", "##", "# a #", "a ## b ##", "\x1b[2J\r\x00\x07\u009b", "\u202eabc\u2028def\u0085", "\xff\xfe\uffff]]>", "", " ", "< a", "a <",
}

var (
	gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	// GitHub looks for these in the rendered text, outside code.
	live       = regexp.MustCompile(`(^|\W)@\w|#\d|(?i:\bgh-\d)|://|(?i:www\.)|\$($|\D)|(^|\s):[\w+-]+:`)
	codeOrTags = regexp.MustCompile(`(?s)<code.*?</code>|<[^>]*>`)
)

// structure lists the kinds of element in a document, and gives its HTML.
func structure(t *testing.T, source string) (kinds []string, rendered string) {
	t.Helper()
	root := gfm.Parser().Parse(mdtext.NewReader([]byte(source)))
	var out bytes.Buffer
	if err := errors.Join(gfm.Renderer().Render(&out, []byte(source), root), ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Kind() != ast.KindText && n.Kind() != ast.KindString && n.Kind() != ast.KindCodeSpan {
			kinds = append(kinds, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})); err != nil {
		t.Fatal(err)
	}
	return kinds, out.String()
}

func mustBeInert(t *testing.T, source string) []string {
	t.Helper()
	kinds, rendered := structure(t, source)
	if found := live.FindString(codeOrTags.ReplaceAllString(rendered, " ")); found != "" {
		t.Fatalf("GitHub would act on %q in\n%s", found, source)
	}
	if strings.Contains(source, "<!--") || !utf8.ValidString(source) {
		t.Fatalf("a comment's marker, or bad UTF-8, in\n%s", source)
	}
	return kinds
}

// FuzzEscape checks that a text reads as it was written, wherever it stands.
func FuzzEscape(f *testing.F) {
	for _, s := range awkward {
		f.Add(s)
	}
	plain := strings.NewReplacer("\u200b", "", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&amp;", "&")
	tags := regexp.MustCompile(`<[^>]*>`)
	f.Fuzz(func(t *testing.T, s string) {
		want := strings.ReplaceAll(outline.Sentence(s), "\u200b", "")
		if want == "" {
			return
		}
		for _, frame := range []string{"%", "## %", "- %", "> %", "| % |\n|---|"} {
			source := strings.Replace(frame, "%", report.Escape(s), 1)
			wantKinds, _ := structure(t, strings.Replace(frame, "%", "x", 1))
			if kinds := mustBeInert(t, source); !slices.Equal(kinds, wantKinds) {
				t.Fatalf("%q makes %v", source, kinds)
			}
			_, rendered := structure(t, source)
			if got := plain.Replace(strings.TrimSpace(tags.ReplaceAllString(rendered, ""))); got != want {
				t.Fatalf("%q reads %q, want %q", source, got, want)
			}
		}
	})
}

func render(t *testing.T, name string, r *result.Result) string {
	t.Helper()
	var b strings.Builder
	if err := renderings[name](&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func mustBeHarmless(t *testing.T, r *result.Result) {
	t.Helper()
	for _, name := range []string{"markdown", "comment"} {
		for _, kind := range mustBeInert(t, render(t, name, r)) {
			if slices.Contains([]string{"Link", "AutoLink", "Image", "RawHTML", "CodeBlock", "Blockquote", "TaskCheckBox", "ThematicBreak"}, kind) {
				t.Fatalf("the %s has a %s:\n%s", name, kind, render(t, name, r))
			}
		}
	}
	for line := range strings.SplitSeq(render(t, "terminal", r), "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("the terminal got %q", line)
		}
	}
	decoder := xml.NewDecoder(strings.NewReader(render(t, "junit", r)))
	for _, err := decoder.Token(); !errors.Is(err, io.EOF); _, err = decoder.Token() {
		if err != nil {
			t.Fatal(err)
		}
	}
	page := render(t, "html", r)
	if strings.Count(page, "<script") != 2 || strings.Count(page, "</script") != 2 || strings.Contains(page, "<img") || strings.Contains(page, "<!--") {
		t.Fatal("the page has markup from the result")
	}
}

// FuzzEveryText puts one text into every string of a result.
func FuzzEveryText(f *testing.F) {
	for _, s := range awkward {
		f.Add(s)
	}
	with := func(s string) *result.Result {
		// The words around it keep each text distinct and not empty, so the report keeps its shape.
		return everything(func(original string) string { return s + " a " + original[:min(len(original), 9)] + " " + s })
	}
	f.Fuzz(func(t *testing.T, s string) {
		mustBeHarmless(t, everything(func(string) string { return s }))
		mustBeHarmless(t, with(s))
		want, _ := structure(t, render(t, "comment", with("x")))
		source := report.Folded(with(s), 1<<20)
		if got, _ := structure(t, source); !slices.Equal(got, want) {
			t.Fatalf("the text changed the comment's structure:\n%s", source)
		}
	})
}

// FuzzMalformed renders whatever decodes as a result.
func FuzzMalformed(f *testing.F) {
	whole, err := json.Marshal(everything(asItIs))
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		string(whole), `{}`, `{"suites":[null,{},{"kind":"transcripts","graph":{},"failures":[{"runs":-1,"first":[{}]}],"tasks":[{"trials":1}],"tools":[{}]}]}`,
		`{"suites":[{"labels":["a","b"],"confusion":[[1],null,[1,2,3]],"per_label":[{}],"examples":[{"change":"broke"}],"impact":{"tickets":[{}]}}]}`,
		`{"suites":[{"labels":[""],"confusion":[[-1]],"rows":[{"metric":"accuracy","before":1e308,"after":-1e308,"limits":[""]},{"metric":"cost_usd","value":5e-324}]}]}`,
		`{"verdict":"<img>","shard":{"index":-9223372036854775808},"side_by_side":[{"suites":["x"]}],"findings":[{"more":9223372036854775807,"items":[{},{},{},{},{},{}]}],"notes":["",""],"errors":[{}]}`,
		`{"suites":[{"kind":"transcripts","graph":{"mermaid":"flowchart TD\na[\"<img src=x>\"]\na --> a\nclass a x; click a \"https://example.com\""}}]}`,
	} {
		f.Add([]byte(seed), 900)
	}
	f.Fuzz(func(t *testing.T, data []byte, limit int) {
		var r result.Result
		if json.Unmarshal(data, &r) != nil {
			return
		}
		mustBeHarmless(t, &r)
		if got := report.Folded(&r, limit); len(got) > max(0, limit) {
			t.Fatalf("%d bytes, over the limit of %d", len(got), limit)
		}
	})
}

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	key := "ghp_" + strings.Repeat("Zq7", 12)
	// Some keys straddle the point at which a text is cut.
	for _, lead := range []int{0, 48, 68, 108, 188, 988} {
		r := everything(func(string) string { return strings.Repeat("x", lead) + " " + key })
		for name := range renderings {
			if strings.Contains(render(t, name, r), "Zq7") {
				t.Errorf("the %s shows a key that starts at %d", name, lead)
			}
		}
	}
}

func TestOrdinaryTextReadsWellRaw(t *testing.T) {
	for _, s := range []string{"card_arrival", "mcp__github__get_me", "pass@2 fell (91.2% → 89.4%)", "a < b & c > d", "$0.25 → $0.30", "cases.csv:12: it's -3, \"really\"!", "+1.2 points"} {
		if got := report.Escape(s); got != s {
			t.Errorf("Escape(%q) = %q", s, got)
		}
	}
}
