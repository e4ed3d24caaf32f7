package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"github.com/gpuroot/gpuroot/layout"
)

// Schema is the version of every JSON document. Fields may be added within one version.
const Schema = 1

// ImageInfo says what was read.
type ImageInfo struct {
	Source   string `json:"source"`
	Digest   string `json:"digest"` // empty where the source has none of its own
	Platform string `json:"platform"`
}

// Inspection is the report on one image.
type Inspection struct {
	Schema int       `json:"schema"`
	Image  ImageInfo `json:"image"`
	*layout.Report

	Passed   bool     `json:"passed"`
	Failures []string `json:"failures"`        // why it did not pass
	Error    string   `json:"error,omitempty"` // why it could not be read
}

// Checks is the result of checking several images.
type Checks struct {
	Schema  int          `json:"schema"`
	Reports []Inspection `json:"reports"`
}

// Normalization is the plan for one platform.
type Normalization struct {
	Schema int       `json:"schema"`
	Image  ImageInfo `json:"image"`
	*layout.Plan
}

// terminalCommands are the characters that JSON may hold as they are, but that a terminal acts on.
var terminalCommands = regexp.MustCompile(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// JSON writes a document.
func JSON[T any](w io.Writer, document T) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := w.Write(terminalCommands.ReplaceAllFunc(buffer.Bytes(), func(character []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(character)[0])
	}))
	return err
}

// Judge records why the image does not pass, if it does not.
func (in *Inspection) Judge(failures []string) {
	in.Passed, in.Failures = len(failures) == 0, append([]string{}, failures...)
}
