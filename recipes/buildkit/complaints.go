package buildkit

import (
	"regexp"
	"strings"

	"github.com/moby/buildkit/client"
	"github.com/opencontainers/go-digest"
)

// complaints follows a build's logs for the line that says why it failed. BuildKit's own error only quotes the script.
type complaints struct {
	last       map[digest.Digest]string
	cause      string
	stepFailed bool
}

var complaint = regexp.MustCompile(`(?m)^(error: .*|E: .*|CMake Error.*(\n  .*){0,3}|.*: (fatal )?error: .*)$`)

func (c *complaints) read(status *client.SolveStatus) {
	for _, entry := range status.Logs {
		if lines := complaint.FindAll(entry.Data, -1); len(lines) > 0 {
			if c.last == nil {
				c.last = map[digest.Digest]string{}
			}
			c.last[entry.Vertex] = strings.TrimPrefix(strings.ReplaceAll(string(lines[len(lines)-1]), "\n ", ""), "error: ")
		}
	}
	for _, vertex := range status.Vertexes {
		if strings.Contains(vertex.Error, "did not complete successfully: exit code") && !c.stepFailed {
			c.stepFailed, c.cause = true, c.last[vertex.Digest]
		}
	}
}

func firstLine(text string) string {
	const most = 200
	line, _, _ := strings.Cut(text, "\n")
	return line[:min(len(line), most)]
}
