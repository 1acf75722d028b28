package workflow

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

type blockKind int

const (
	heading blockKind = iota
	item              // of a list, at any depth
	plain             // one line outside any list or fence
	fence
	rule
)

// block is a piece of Markdown as written: its inline marks stay, since * and _ matter in an expression.
type block struct {
	kind     blockKind
	text     string
	line     int  // of a fence, the one after its opening
	level    int  // of a heading
	unclosed bool // a fence or comment that swallowed the rest of the file
}

// splitter flattens a document into blocks.
type splitter struct {
	source []byte
	starts []int // of the lines
	blocks []block
}

func split(source []byte) []block {
	s := &splitter{source: source, starts: []int{0}}
	for i, c := range source {
		if c == '\n' {
			s.starts = append(s.starts, i+1)
		}
	}
	s.walk(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(mdtext.NewReader(source)))
	return s.blocks
}

func (s *splitter) walk(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Heading:
			s.addHeading(n)
		case *ast.FencedCodeBlock:
			s.addFence(n)
		case *ast.ThematicBreak:
			s.blocks = append(s.blocks, block{kind: rule})
		case *ast.HTMLBlock:
			if lines := s.lines(n); n.HTMLBlockType != ast.HTMLBlockType2 {
				s.blocks = append(s.blocks, lines...)
			} else if !n.HasClosure() && len(lines) > 0 && !strings.Contains(lines[0].text, "-->") {
				s.blocks = append(s.blocks, block{kind: fence, line: lines[0].line + 1, unclosed: true})
			}
		case *ast.Paragraph, *ast.TextBlock, *ast.CodeBlock:
			s.addLines(s.lines(n), parent.Kind() == ast.KindListItem && node == parent.FirstChild())
		default:
			s.walk(node)
		}
	}
}

func (s *splitter) addHeading(n *ast.Heading) {
	lines := s.lines(n)
	if len(lines) == 0 {
		return
	}
	// Lines with --- right under them are a heading to Markdown, but not to their author.
	if !bytes.HasPrefix(bytes.TrimLeft(s.source[s.starts[lines[0].line-1]:], " >"), []byte("#")) {
		s.addLines(lines, false)
		s.blocks = append(s.blocks, block{kind: rule})
		return
	}
	s.blocks = append(s.blocks, block{kind: heading, text: lines[0].text, line: lines[0].line, level: n.Level})
}

func (s *splitter) addFence(n *ast.FencedCodeBlock) {
	lines := n.Lines()
	if lines.Len() == 0 {
		return
	}
	after := bytes.TrimLeft(s.source[lines.At(lines.Len()-1).Stop:], " \t>")
	s.blocks = append(s.blocks, block{
		kind: fence, text: string(lines.Value(s.source)), line: s.lineAt(lines.At(0).Start),
		unclosed: !bytes.HasPrefix(after, []byte("```")) && !bytes.HasPrefix(after, []byte("~~~")),
	})
}

// addLines joins the lines of a list's item, unless one is a label or has a bullet of its own.
func (s *splitter) addLines(lines []block, isItem bool) {
	for len(lines) > 0 {
		b := lines[0]
		lines = lines[1:]
		if rest, bulleted := cutBullet(b.text); bulleted {
			b.kind, b.text = item, rest
		} else if isItem {
			b.kind = item
		}
		if b.kind == item {
			parts := []string{b.text}
			for ; len(lines) > 0 && continues(lines[0]); lines = lines[1:] {
				parts = append(parts, lines[0].text)
			}
			b.text = strings.Join(parts, " ")
		}
		s.blocks, isItem = append(s.blocks, b), false
	}
}

func continues(line block) bool {
	_, bulleted := cutBullet(line.text)
	return !bulleted && readLabel(line).keyword == ""
}

// cutBullet also knows the bullets that Markdown does not: a word processor's, and a dash with no space.
func cutBullet(line string) (string, bool) {
	for _, bullet := range []string{"- ", "* ", "+ ", "•", "◦", "– ", "-result"} {
		if strings.HasPrefix(line, bullet) {
			return strings.TrimSpace(strings.TrimPrefix(line, strings.TrimSuffix(bullet, "result"))), true
		}
	}
	return line, false
}

func (s *splitter) lines(n ast.Node) []block {
	var lines []block
	for i := range n.Lines().Len() {
		segment := n.Lines().At(i)
		if line := strings.TrimSpace(string(segment.Value(s.source))); line != "" {
			lines = append(lines, block{kind: plain, text: line, line: s.lineAt(segment.Start)})
		}
	}
	return lines
}

func (s *splitter) lineAt(offset int) int {
	line, _ := slices.BinarySearch(s.starts, offset+1)
	return line
}
