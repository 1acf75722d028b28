// Package page lays out a result as one HTML file. The outline is plain HTML,
// which reads without scripts; the script adds what can be explored, from JSON.
package page

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
)

//go:embed assets
var assets embed.FS

// inline joins assets, and gives the hash by which the page's policy allows them and nothing else.
func inline(names ...string) (source, hash string) {
	for _, name := range names {
		data, _ := assets.ReadFile("assets/" + name) // embedded
		// A browser hashes the text after it has normalised line ends.
		source += strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	sum := sha256.Sum256([]byte(source))
	return source, "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Write writes report.html.
func Write(w io.Writer, r *result.Result) error {
	style, styleHash := inline("style.css")
	script, scriptHash := inline("dom.js", "cases.js", "heatmap.js", "plots.js", "traces.js", "main.js")
	sections, verdict := outline.Of(r), outline.VerdictOf(r)
	p := &page{Writer: bufio.NewWriterSize(w, 32<<10)}
	p.put(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src `, styleHash, `; script-src `, scriptHash, `; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>evalgate: `, outline.Word(verdict), "</title>\n<style>", style, "</style>\n",
		`<header class="`, string(verdict), `"><p class="verdict">`, outline.Word(verdict), "</p>")
	p.element("h1", sections[0].Title)
	p.navigation(sections)
	p.put("</header>\n<main>\n")
	for i, s := range sections[1:] {
		p.section(s)
		// The cases follow a suite's figures, and what a rules edit does.
		if next := sections[i+2:]; s.Topic == outline.Routing || s.Topic == outline.Figures && (len(next) == 0 || next[0].Topic != outline.Routing) {
			p.slot("explorer")
		}
	}
	p.put("</main>\n", `<script type="application/json" id="data">`)
	// The encoder escapes <, so no text can close the element.
	if err := json.NewEncoder(p).Encode(p.suites); err != nil {
		return err
	}
	p.put("</script>\n<script>", script, "</script>\n</html>\n")
	return p.Flush()
}

type page struct {
	*bufio.Writer
	suites []*explorable
}

func (p *page) put(markup ...string) {
	for _, part := range markup {
		_, _ = p.WriteString(part) // Flush reports it
	}
}

// element writes text in an element; open is its name and any attributes.
func (p *page) element(open, text string) {
	name, _, _ := strings.Cut(open, " ")
	p.put("<", open, ">", html.EscapeString(text), "</", name, ">")
}

func (p *page) navigation(sections []outline.Section) {
	suites := slices.DeleteFunc(slices.Clone(sections), func(s outline.Section) bool { return s.Topic != outline.Figures })
	if len(suites) < 2 {
		return
	}
	p.put(`<nav aria-label="Suites">`)
	for i, s := range suites {
		p.element(`a href="#suite-`+strconv.Itoa(i)+`"`, outline.Icon(outline.SuiteVerdict(s.Suite))+" "+s.Title)
	}
	p.put("</nav>")
}

// slot marks where the script puts a view of the latest suite.
func (p *page) slot(view string) {
	p.put(`<div data-view="`, view, `" data-suite="`, strconv.Itoa(len(p.suites)-1), `"></div>`)
}

func (p *page) section(s outline.Section) {
	open, end := "<section>", "</section>\n"
	if superseded(s) {
		open, end = "<noscript>"+open, end+"</noscript>"
	}
	p.put(open)
	switch {
	case s.Suite == nil:
		p.element("h2", s.Title)
	case s.Topic == outline.Figures:
		p.element(`h2 class="suite" id="suite-`+strconv.Itoa(len(p.suites))+`"`, outline.Icon(outline.SuiteVerdict(s.Suite))+" "+s.Title)
		p.suites = append(p.suites, explore(s.Suite))
	default:
		p.element("h3", s.Title)
	}
	if s.Topic == outline.Labels {
		p.labels(s)
	} else {
		p.blocks(s.Blocks)
	}
	if s.Topic == outline.Costs {
		p.slot("latency")
	}
	p.put(end)
}

// superseded reports whether the script shows the same in a better way.
func superseded(s outline.Section) bool {
	switch s.Topic {
	case outline.Broke, outline.Errored, outline.Failing, outline.Fixed:
		return len(outline.Cases(s.Suite)) > 0
	case outline.Matrix:
		return outline.WholeMatrix(s.Suite)
	}
	return false
}

// labels adds the whole list, folded, to a section that shows only the worst.
func (p *page) labels(s outline.Section) {
	const most = 2000
	p.blocks(s.Blocks)
	if scores := s.Suite.PerLabel; len(s.Blocks) > 1 && len(scores) <= most {
		p.put("<details><summary>Every label</summary>")
		p.table(outline.LabelTable(scores))
		p.put("</details>")
	}
}
