package render

import (
	"cmp"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/recipes/probe"
)

// Verification is the real tools' answers beside the predictions.
type Verification struct {
	Schema  int             `json:"schema"`
	Image   ImageInfo       `json:"image"`
	Passed  bool            `json:"passed"`
	Results []probe.Result  `json:"results"`
	NotRun  []consumer.Name `json:"notRun"` // the image lacks their tool
}

// Verification writes one row for each probe.
func (t *Text) Verification(v Verification) {
	wrong, failing := 0, 0
	rows := [][]Cell{{{"", Plain}, {"predicted", Bold}, {"real", Bold}}}
	for _, result := range v.Results {
		actual := Cell{cmp.Or(result.Root, string(result.Verdict)), verdictColors[result.Verdict]}
		remark := Cell{}
		if result.Kernel != probe.NotTried {
			remark = Cell{"kernel " + string(result.Kernel), Faint}
		}
		if !result.Works() {
			failing++
		}
		if !result.Agrees() {
			wrong++
			remark = Cell{"WRONG PREDICTION", Red}
		}
		rows = append(rows, []Cell{{labelOf(result.Predicted), Plain}, resultOf(result.Predicted), actual, remark})
	}
	label := verdictOf(Inspection{Passed: v.Passed})
	label.Text += " "
	t.wrapped(label, v.Image.Source+": "+plural(len(v.Results), "probe")+", "+plural(failing, "failing tool")+", "+plural(wrong, "wrong prediction"), Plain)
	t.table(rows, func(row int) {
		if row > 0 && v.Results[row-1].Error != "" {
			t.Line(Cell{"    " + t.clipped(v.Results[row-1].Error, 4), Faint})
		}
	})
	if len(v.NotRun) > 0 {
		t.wrapped(Cell{Text: "  "}, "not run, since the image lacks the tool: "+join(v.NotRun, ", "), Faint)
	}
}
