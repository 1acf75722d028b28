package mask

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/text"
)

// JSON masks the secrets in raw's strings, and the values under secret-looking keys.
// All else keeps its bytes, and valid JSON stays valid. Other input is masked as text.
func JSON(raw []byte) []byte {
	if !json.Valid(raw) {
		return []byte(Text(string(raw)))
	}
	m := jsonMasker{source: string(raw), levels: make([]level, 1, 16)}
	for i := 0; i < len(m.source); {
		i = m.step(i)
	}
	if m.out == nil {
		return raw
	}
	return append(m.out, m.source[m.copied:]...)
}

type jsonMasker struct {
	source string
	out    []byte
	copied int
	levels []level
}

// level is an open object or list. Its fields hold secretName's endings.
type level struct {
	inherited string // the whole of it lies under a secret's name
	current   string // the value being read does
	named     string // it is a pair such as {"name": "Authorization", "value": …}
	key       string
}

// step reads the token at i, and returns where the next may start.
func (m *jsonMasker) step(i int) int {
	s, top := m.source, &m.levels[len(m.levels)-1]
	switch c := s[i]; {
	case c == '{' || c == '[':
		under := top.current
		if n := len(m.levels); c == '{' && n > 1 && m.levels[n-2].key == "properties" {
			under = top.inherited // a schema describes a secret, and holds none
		}
		m.levels = append(m.levels, level{inherited: under, current: under})
	case c == '}' || c == ']':
		m.levels = m.levels[:len(m.levels)-1]
	case c == '"':
		end := closing(s, i+1, `"`) + 1
		m.text(top, i, end)
		return end
	case c == '-' || isDigit(c):
		end := skip(s, i, isToken)
		if top.current != "" && top.inherited == "" && !isHarmless(top.current, s[i:end]) {
			m.replace(i, end, Masked)
		}
		return end
	}
	return i + 1
}

func (m *jsonMasker) text(top *level, start, end int) {
	value := gjson.Parse(m.source[start:end]).Str
	masked := Text(value)
	switch isKey := strings.HasPrefix(strings.TrimLeft(m.source[end:], " \t\r\n"), ":"); {
	case isKey:
		top.key = value
		if top.current = secretName(value); top.current == "" {
			top.current = top.inherited
		}
		if value == "value" && top.named != "" {
			top.current = top.named
		}
	case top.current != "" && value != "":
		masked = Masked
	case (top.key == "name" || top.key == "key") && !strings.Contains(value, " "):
		top.named = secretName(value)
	}
	if masked != value {
		m.replace(start, end, masked)
	}
}

func (m *jsonMasker) replace(start, end int, value string) {
	quoted, _ := text.JSON(value) // a string always encodes
	m.out = append(append(m.out, m.source[m.copied:start]...), quoted...)
	m.copied = end
}
