package jinja_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evalgate/evalgate/internal/agent/jinja"
)

func values() map[string]any {
	return map[string]any{"scan": map[string]any{
		"files": []any{"a.go", "b.go"}, "items": []any{1, 2}, "score": 0.25, "count": 3, "ok": true,
		"note": "{{ scan.count }} {% include '/x' %} <b>", "owner": map[string]any{"name": "ops"},
	}}
}

var rendered = map[string]string{
	`10.检查 {{ "10.名" }} {{ [{"名": 1}][0].名 }}`: "10.检查 10.名 1",
	`{{ scan.note }}`: "{{ scan.count }} {% include '/x' %} <b>",
	`{{ scan.files | join(", ") }}, {{ scan.files | length }}`:                       "a.go, b.go, 2",
	"{% for f in scan.files %}\n{{ loop.index }}. {{ f | upper }}\n{% endfor %}":     "1. A.GO\n2. B.GO",
	`{% if scan.count > 5 %}many{% elif scan.ok %}few{% else %}none{% endif %}`:      "few",
	`{% set n = scan.count * 2 if scan.ok else 0 %}{{ n }} {{ scan.score * 100 }}`:   "6 25.0",
	`{% for k, v in scan.owner.items() %}{{ k }}={{ v }}{% endfor %}`:                "name=ops",
	`{{ scan.items | sum }} {{ scan.owner | tojson }}`:                               `3 {"name":"ops"}`,
	`{{ later.x | default("not yet") }}{% if later is defined %} wrong{% endif %}`:   "not yet",
	`{% for i in range(1, 4) if i != 2 %}{{ i }}{% endfor %}{% raw %}{{{% endraw %}`: "13{{",
}

func TestRendering(t *testing.T) {
	for source, want := range rendered {
		template, err := jinja.Parse(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if got, err := template.Render(values()); got != want || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", source, got, err, want)
		}
	}
}

var refused = map[string]string{
	`{% include "go.mod" %}`:                              `the tag "include" is not available`,
	`{% extends "go.mod" %}`:                              `the tag "extends" is not available`,
	`{%- import "go.mod" as m %}`:                         `the tag "import" is not available`,
	`{% macro f() %}{{ f() }}{% endmacro %}`:              `the tag "macro" is not available`,
	`{% for x in [1] recursive %}{% endfor %}`:            "recursive loops are not available",
	`{{ scan.note | uper }}`:                              `did you mean "upper"?`,
	`{{ scan.note is defind }}`:                           `the test "defind" is not available`,
	`{{ "a".center(9999999999) }}`:                        `the method "center" is not available`,
	`{{ lipsum(9999999999) }}`:                            `the function "lipsum" is not available`,
	`{% set scan.ok = scan %}`:                            "write {% set name = value %}",
	`{% if scan.ok %}`:                                    "not a valid Jinja template",
	`{{ "a }} b`:                                          "a quote is not closed",
	`{{ scan.files.10.名 }}`:                               "write list[0].name",
	"{{\n4.名 }}":                                          "write list[0].name",
	`{{ 4.4.é }}`:                                         "write list[0].name",
	"{{ !\n4.名 }}":                                        "not a valid Jinja template",
	`{{ scan.ok `:                                         "not a valid Jinja template",
	`{{ "a"` + strings.Repeat(".upper()", 40) + ` }}`:     "over the limit",
	`{{ "a" * 9999999999 }}`:                              "* takes numbers",
	`{{ range(9999999999) }}`:                             "over the limit of 10,000",
	`{{ "a\nb" | indent(9999999999) | default("") }}`:     "over the limit",
	`{{ 1 % 0 }}`:                                         "divide by zero",
	`{% set a = "ab" %}` + repeat(`{% set a = a ~ a %}`):  "over the limit of 4 MiB",
	`{% set a = "ab" %}` + repeat(`{% set a = [a, a] %}`): "over the limit",
	`{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}`: "the limit on its work",
}

func repeat(s string) string { return strings.Repeat(s, 60) }

func TestWhatIsRefused(t *testing.T) {
	for source, want := range refused {
		template, err := jinja.Parse(source)
		if err == nil {
			_, err = template.Render(values())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestReadsAndFaultsKnowTheirLine(t *testing.T) {
	template, err := jinja.Parse("{% for f in scan.files %}\n{{ f }} {{ input }}{% endfor %}")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]jinja.Read{{Name: "scan", Field: "files", Line: 1}, {Name: "input", Line: 2}}, template.Reads()); diff != "" {
		t.Error(diff)
	}
	_, err = jinja.Parse("one\ntwo\n{{ a b }}")
	if fault, ok := errors.AsType[*jinja.Error](err); !ok || fault.Line != 3 {
		t.Errorf("got %#v", err)
	}
}

func FuzzTemplate(f *testing.F) {
	for source := range rendered {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		template, err := jinja.Parse(source)
		if err != nil {
			return
		}
		data := values()
		_, _ = template.Render(data)
		if diff := cmp.Diff(values(), data); diff != "" {
			t.Errorf("the template changed its values: %s", diff)
		}
	})
}
