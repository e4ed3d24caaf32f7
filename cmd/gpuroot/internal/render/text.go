// Package render writes reports, plans and results for terminals and for machines.
package render

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"
)

// Color is an ANSI style.
type Color string

// The styles in use.
const (
	Plain  Color = ""
	Bold   Color = "1"
	Faint  Color = "2"
	Red    Color = "1;31"
	Green  Color = "32"
	Yellow Color = "33"
)

const (
	defaultWidth = 80
	maxWidth     = 120
)

// Text is a page of terminal output. Everything that it is given is shown as text, never as a terminal command.
type Text struct {
	Verbose bool

	out     strings.Builder
	width   int
	colored bool
}

// IsTerminal reports whether w is a terminal that takes colour and bars.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// NewText starts a page that suits w.
func NewText(w io.Writer, verbose bool) *Text {
	t := &Text{Verbose: verbose, width: defaultWidth, colored: IsTerminal(w) && os.Getenv("NO_COLOR") == ""}
	if f, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width >= 40 {
			t.width = min(width, maxWidth)
		}
	}
	return t
}

// WriteTo writes the page.
func (t *Text) WriteTo(w io.Writer) (int64, error) {
	n, err := io.WriteString(w, t.out.String())
	return int64(n), err
}

// Safe spells out the characters that a terminal would act on, or that do not show.
func Safe(text string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\ufffd") {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Cell is a piece of a line.
type Cell struct {
	Text  string
	Color Color
}

func cell(color Color, format string, args ...any) Cell {
	return Cell{Text: fmt.Sprintf(format, args...), Color: color}
}

func (t *Text) paint(color Color, text string) string {
	if !t.colored || color == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}

// Line writes cells one after another.
func (t *Text) Line(cells ...Cell) {
	for _, c := range cells {
		t.out.WriteString(t.paint(c.Color, Safe(c.Text)))
	}
	t.out.WriteString("\n")
}

// Printf writes one plain line.
func (t *Text) Printf(format string, args ...any) { t.Line(cell(Plain, format, args...)) }

func (t *Text) heading(title string) {
	if t.out.Len() > 0 {
		t.Line()
	}
	t.Line(Cell{title, Bold})
}

// wrapped writes a label and text. Lines that the text runs on to are indented.
func (t *Text) wrapped(label Cell, text string, color Color) {
	indent := utf8.RuneCountInString(label.Text)
	for i, line := range strings.Split(wordwrap.WrapString(Safe(text), uint(max(20, t.width-indent))), "\n") {
		if i > 0 {
			label = Cell{Text: strings.Repeat(" ", indent)}
		}
		t.Line(label, Cell{line, color})
	}
}

// clipped is text cut to fit beside used columns. A verbose page cuts nothing.
func (t *Text) clipped(text string, used int) string {
	runes := []rune(Safe(text))
	if room := max(20, t.width-used); !t.Verbose && len(runes) > room {
		return string(runes[:room-1]) + "…"
	}
	return string(runes)
}

// table writes rows in aligned columns. If below is set, it is called after each row.
func (t *Text) table(rows [][]Cell, below func(row int)) {
	var widths []int
	for _, row := range rows {
		for i, c := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(Safe(c.Text)))
		}
	}
	for n, row := range rows {
		for len(row) > 0 && row[len(row)-1].Text == "" {
			row = row[:len(row)-1]
		}
		var cells []Cell
		for i, c := range row {
			cells = append(cells, Cell{Text: "  "}, c)
			if i < len(row)-1 {
				cells = append(cells, Cell{Text: strings.Repeat(" ", widths[i]-utf8.RuneCountInString(Safe(c.Text)))})
			}
		}
		t.Line(cells...)
		if below != nil {
			below(n)
		}
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func join[T ~string](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, separator)
}
