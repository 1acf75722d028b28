package ingest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

var (
	htmlStart  = pattern(`(?is)^<(div|p|html|span|!doctype)[\s>].*>$`)
	blankLines = pattern(`[ \t]*\n(?:[ \t]*\n)+`)
	spaces     = pattern(`[\s\x{a0}]+`)
)

// richText turns a Jira document tree, or a help desk's HTML, into text. Other text is left alone.
func richText(s string) string {
	switch {
	case member(s, "type") == "doc" && json.Valid([]byte(s)):
		var b strings.Builder
		writeNode(&b, gjson.Parse(s), 0)
		return tidy(blankLines().ReplaceAllString(b.String(), "\n"))
	case strings.HasPrefix(s, "<") && htmlStart().MatchString(s):
		return htmlText(s)
	}
	return s
}

// writeNode writes a node of the Atlassian Document Format.
func writeNode(b *strings.Builder, node gjson.Result, depth int) {
	const deepest = 50
	switch kind := node.Get("type").Str; kind {
	case "text":
		b.WriteString(node.Get("text").Str)
	case "mention", "emoji", "status", "inlineCard":
		b.WriteString(member(node.Get("attrs").Raw, "text", "shortName", "url"))
	case "date":
		b.WriteString(time.UnixMilli(node.Get("attrs.timestamp").Int()).UTC().Format(time.DateOnly))
	default:
		if caption := member(node.Get("attrs").Raw, "title", "url"); caption != "" {
			b.WriteString(caption + "\n")
		}
		for _, child := range node.Get("content").ForEach {
			if depth < deepest {
				writeNode(b, child, depth+1)
			}
		}
		b.WriteByte('\n')
	}
}

// htmlText returns what a reader sees, with quoted lines marked by "> " as in
// plain mail. Converters that write Markdown would add marks to the words.
func htmlText(s string) string {
	var (
		out, line            strings.Builder
		hidden               string
		quoted, preformatted int
	)
	endLine := func(evenIfBlank bool) {
		said := strings.TrimSpace(spaces().ReplaceAllString(line.String(), " "))
		if said != "" || evenIfBlank {
			out.WriteString(strings.Repeat("> ", min(quoted, 1)) + said + "\n")
		}
		line.Reset()
	}
	blocks := strings.Fields("p div tr li ul ol table hr h1 h2 h3 h4 h5 h6 blockquote pre dt dd section article header footer")
	for z := html.NewTokenizer(strings.NewReader(s)); z.Next() != html.ErrorToken; {
		token := z.Token()
		step := map[html.TokenType]int{html.StartTagToken: 1, html.EndTagToken: -1}[token.Type]
		switch name := token.Data; {
		case token.Type == html.TextToken && hidden == "":
			for part := range strings.Lines(token.Data) {
				if line.WriteString(part); preformatted > 0 && strings.HasSuffix(part, "\n") {
					endLine(true)
				}
			}
		case token.Type == html.TextToken, token.Type == html.CommentToken:
		case name == "style" || name == "script" || name == "title":
			if hidden = cmp.Or(hidden, name); step <= 0 {
				hidden = ""
			}
		case name == "br":
			endLine(true)
		case name == "td" || name == "th":
			line.WriteByte(' ')
		case slices.Contains(blocks, name):
			endLine(false)
			switch name {
			case "blockquote":
				quoted = max(0, quoted+step)
			case "pre":
				preformatted = max(0, preformatted+step)
			}
		}
	}
	endLine(false)
	return tidy(blankLines().ReplaceAllString(out.String(), "\n\n"))
}
