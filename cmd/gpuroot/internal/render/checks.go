package render

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// Checks writes each image's verdict and findings, and for several images a table that sums them up.
func (t *Text) Checks(checks Checks) {
	var rows [][]Cell
	for i, in := range checks.Reports {
		if i > 0 {
			t.Line()
		}
		t.Verdict(in)
		if in.Report != nil {
			t.Findings(in.Findings)
			for _, failure := range otherFailures(in) {
				t.wrapped(Cell{"  error   ", Red}, failure, Plain)
			}
		}
		rows = append(rows, []Cell{verdictOf(in), {in.Image.Source, Plain}, {t.clipped(gist(in), len(in.Image.Source)+11), Faint}})
	}
	if len(rows) > 1 {
		t.heading("Summary")
		t.table(rows, nil)
	}
}

// otherFailures are the reasons for failing that are no finding.
func otherFailures(in Inspection) []string {
	return slices.DeleteFunc(slices.Clone(in.Failures), func(failure string) bool {
		return slices.ContainsFunc(in.Findings, func(f *rules.Finding) bool { return strings.HasPrefix(failure, f.Rule+": ") })
	})
}

func gist(in Inspection) string {
	if in.Report == nil {
		return "not read"
	}
	var parts []string
	for _, kit := range in.Toolkits {
		if kit.Kind != toolkit.LLVM {
			parts = append(parts, kit.Kind.Title()+" "+kit.Version.String())
		}
	}
	return strings.Join(append(parts, counts(in.Report)), ", ")
}

var markdownSpecial = regexp.MustCompile("[\\\\`*_{}\\[\\]<>()#!|&~$@:]")

func markdown(text string) string { return markdownSpecial.ReplaceAllString(Safe(text), `\$0`) }

// Markdown writes checks for a job summary or a comment.
func Markdown(w io.Writer, checks Checks) error {
	var out strings.Builder
	out.WriteString("| Result | Image | Summary |\n|---|---|---|\n")
	for _, in := range checks.Reports {
		fmt.Fprintf(&out, "| %s | %s | %s |\n", verdictOf(in).Text, markdown(in.Image.Source), markdown(gist(in)))
	}
	for _, in := range checks.Reports {
		var items []string
		if in.Report == nil {
			items = append(items, markdown(in.Error))
		} else {
			for _, f := range in.Findings {
				if f.Severity != rules.Note && f.Ignored == "" {
					items = append(items, fmt.Sprintf("**%s** `%s`: %s", f.Severity, f.Rule, markdown(f.Message)))
				}
			}
			for _, failure := range otherFailures(in) {
				items = append(items, "**error** "+markdown(failure))
			}
		}
		if len(items) > 0 {
			fmt.Fprintf(&out, "\n### %s\n\n- %s\n", markdown(in.Image.Source), strings.Join(items, "\n- "))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

type junitSuites struct {
	XMLName xml.Name     `xml:"testsuites"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

// JUnit writes one suite for each image: a failed case for each reason that it fails, and a passed one for each required consumer that works.
func JUnit(w io.Writer, checks Checks) error {
	var document junitSuites
	for _, in := range checks.Reports {
		source := Safe(in.Image.Source)
		suite := junitSuite{Name: source, Failures: len(in.Failures), Cases: []junitCase{{Name: "read", Class: source}}}
		if in.Report == nil {
			suite.Errors, suite.Cases[0].Error = 1, &junitMessage{Safe(in.Error)}
		} else {
			for _, answer := range in.Consumers {
				if answer.Verdict == consumer.OK && slices.Contains(in.Required, answer.Name) {
					suite.Cases = append(suite.Cases, junitCase{Name: labelOf(answer), Class: source})
				}
			}
		}
		for _, failure := range in.Failures {
			suite.Cases = append(suite.Cases, junitCase{Name: Safe(failure), Class: source, Failure: &junitMessage{Safe(failure)}})
		}
		suite.Tests = len(suite.Cases)
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
