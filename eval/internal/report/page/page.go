// Package page lays out a result as one HTML file. The outline is plain HTML,
// which reads without scripts. The script shows a part of it at a time, and adds the cases and runs from JSON.
package page

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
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
	script, scriptHash := inline("dom.js", "list.js", "case.js", "task.js", "heatmap.js", "plots.js", "main.js")
	sections, verdict := outline.Of(r), outline.VerdictOf(r)
	p := &page{Writer: bufio.NewWriterSize(w, 32<<10), data: data{Texts: []string{""}, Suites: []*suite{}, refs: map[string]ref{"": 0}, labels: map[string]ref{}}}
	p.put(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src `, styleHash, `; script-src `, scriptHash, `; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>evalgate: `, outline.Word(verdict), "</title>\n<style>", style, "</style>\n",
		`<header class="`, string(verdict), `"><p class="verdict">`, outline.Word(verdict), "</p>")
	p.sentence("<h1>", sections[0].Title, "</h1>")
	p.put("</header>\n<main>\n")
	for _, s := range sections[1:] {
		p.section(s)
	}
	p.put("</main>\n", `<script type="application/json" id="data">`)
	// The encoder escapes <, so no text can close the element.
	if err := json.NewEncoder(p).Encode(p.data); err != nil {
		return err
	}
	p.put("</script>\n<script>", script, "</script>\n</html>\n")
	return p.Flush()
}

type page struct {
	*bufio.Writer
	data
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

// tabOf names the tab of its suite that a section goes under, or gives "" if the script shows the same in a better way.
func tabOf(s outline.Section) string {
	switch s.Topic {
	case outline.Broke, outline.Errored, outline.Failing, outline.Fixed, outline.Tasks, outline.ChangedCalls:
		return ""
	case outline.Matrix:
		if outline.WholeMatrix(s.Suite) {
			return ""
		}
		return "labels"
	case outline.Labels:
		return "labels"
	case outline.Slices:
		return "slices"
	case outline.Routing:
		return "routing"
	case outline.FailedChecks, outline.Unverified, outline.Graph, outline.Tools:
		return "checks"
	}
	return "metrics"
}

func (p *page) section(s outline.Section) {
	heading, title := "h3", s.Title
	if s.Topic == outline.Figures {
		p.add(s.Suite)
		heading, title = "h2", p.Suites[len(p.Suites)-1].Icon+" "+title
	}
	switch {
	case s.Suite == nil:
		heading = "h2"
		p.put("<section>")
	case tabOf(s) == "":
		p.put("<noscript><section>")
		defer p.put("</noscript>")
	default:
		p.put(`<section data-suite="`, strconv.Itoa(len(p.Suites)-1), `" data-tab="`, tabOf(s), `">`)
	}
	p.element(heading, title)
	const mostLabels = 2000
	switch {
	case s.Topic == outline.Labels && len(s.Suite.PerLabel) <= mostLabels:
		p.table(outline.LabelTable(s.Suite, outline.WorstFirst(s.Suite.PerLabel)).WithoutEmptyColumns())
	case s.Topic == outline.Slices:
		p.table(outline.SliceTable(s.Suite, len(s.Suite.Slices)).WithoutEmptyColumns())
	case s.Topic == outline.Costs:
		p.blocks(s.Blocks)
		p.put(`<div data-plot="latency"></div>`)
	default:
		p.blocks(s.Blocks)
	}
	p.put("</section>\n")
}
