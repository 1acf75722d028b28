package history

import (
	_ "embed"
	"encoding/xml"
	"io"
	"math"
	"strings"
	"text/template"
	"time"
)

//go:embed chart.svg.tmpl
var chartSource string

// The layout of a panel, in pixels.
const (
	panelHeight, headingHeight = 230, 48
	plotLeft, plotRight        = 70, 850
	plotTop, plotBottom        = 70, 190
)

type panel struct {
	Y              int
	Title, Summary string
	Levels         []mark // the value axis
	Commits        []mark
}

type mark struct {
	X, Y                  int
	Label, Tip            string
	Dropped, TestsChanged bool
}

// Chart draws each trend that moved, and gives the others a line, as an SVG file that needs no other.
func Chart(w io.Writer, trends []Trend) error {
	chart, err := template.New("chart").Funcs(template.FuncMap{"xml": escapeXML}).Parse(chartSource)
	if err != nil {
		return err
	}
	var panels []panel
	y := 0
	for _, t := range trends {
		p := t.panel()
		if p.Y = y; t.Moved() {
			y += panelHeight
		} else {
			y += headingHeight
		}
		panels = append(panels, p)
	}
	return chart.Execute(w, struct {
		Panels                      []panel
		Legend, Height, Left, Right int
	}{panels, y + 20, y + 36, plotLeft, plotRight})
}

func (t Trend) panel() panel {
	p := panel{Title: oneLine(t.Suite, 80), Summary: oneLine(t.Summary(), 160)}
	if !t.Moved() {
		return p
	}
	low, high := t.bounds()
	y := func(value float64) int {
		if high == low {
			return (plotTop + plotBottom) / 2
		}
		return plotBottom - int(math.Round((value-low)/(high-low)*(plotBottom-plotTop)))
	}
	lowLabel, highLabel := t.Metric.Unit.FormatPair(low, high)
	if p.Levels = []mark{{Y: y(low), Label: lowLabel}}; high > low {
		p.Levels = append(p.Levels, mark{Y: y(high), Label: highLabel})
	}
	const mostLabels = 7
	last := len(t.Points) - 1
	for i, point := range t.Points {
		m := mark{X: plotRight - (last-i)*(plotRight-plotLeft)/max(1, last), Y: y(point.Value)}
		tip := []string{point.Short() + ", " + point.Date.Format(time.DateOnly) + ": " + t.Metric.Unit.Format(point.Value), point.Title}
		if i > 0 {
			m.Dropped, m.TestsChanged, tip = len(point.AcceptedDrops) > 0, len(point.TestChanges) > 0, append(tip, point.notes()...)
		}
		if (last-i)%(last/mostLabels+1) == 0 {
			m.Label = point.Short()
		}
		for _, line := range tip {
			m.Tip += oneLine(line, 300) + "\n"
		}
		p.Commits = append(p.Commits, m)
	}
	return p
}

// escapeXML also replaces the characters that XML cannot hold.
func escapeXML(s string) (string, error) {
	var b strings.Builder
	err := xml.EscapeText(&b, []byte(strings.TrimSpace(s)))
	return b.String(), err
}
