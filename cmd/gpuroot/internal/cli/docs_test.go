package cli_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/cli"
	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/config"
	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images/imagestest"
)

var update = flag.Bool("update", false, "write the generated pages")

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func TestGeneratedPages(t *testing.T) {
	commands := "# Commands\n\nGenerated from the command's help by `make docs`.\n\n```text\n" + exits(t, 0, "--help").stdout + "```\n"
	for _, command := range new(cli.App).Command().Commands() {
		assert.NotEmpty(t, command.Example, command.Name())
		help, _, _ := strings.Cut(exits(t, 0, command.Name(), "--help").stdout, "\nGlobal Flags:")
		commands += fmt.Sprintf("\n## %s\n\n```text\n%s```\n", command.Name(), help)
	}
	for name, text := range map[string]string{"commands.md": commands, "rules.md": render.RulesPage()} {
		name = imagestest.Testdata("../docs/" + name)
		if *update {
			write(t, name, text)
		}
		assert.Equal(t, text, readPage(t, name), "run make docs")
	}
}

var fenced = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// A console block is run, and must print the lines that it shows. A shell block needs images or daemons, so its flags are only parsed.
func TestCommandsAndFilesInTheDocs(t *testing.T) {
	t.Chdir(imagestest.Testdata(".."))
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "README.md") {
		for _, block := range fenced.FindAllStringSubmatch(readPage(t, page), -1) {
			switch kind, text := block[1], block[2]; {
			case kind == "console":
				checkTranscript(t, text)
			case strings.HasPrefix(text, "bases:"):
				_, err := config.LoadProject(write(t, t.TempDir()+"/file", text))
				require.NoError(t, err)
			case strings.HasPrefix(text, "for:"):
				_, err := config.LoadPolicy(write(t, t.TempDir()+"/file", text))
				require.NoError(t, err)
			case kind != "text":
				for _, command := range regexp.MustCompile(`\bgpuroot ([^#>\n]+)`).FindAllStringSubmatch(text, -1) {
					exits(t, 0, append(strings.Fields(command[1]), "--help")...)
				}
			}
		}
	}
}

func checkTranscript(t *testing.T, text string) {
	t.Helper()
	printed := ""
	for line := range strings.Lines(text) {
		if command, ok := strings.CutPrefix(line, "$ gpuroot "); ok {
			printed = exits(t, 0, strings.Fields(command)...).stdout
		} else {
			assert.Contains(t, printed, strings.TrimSuffix(line, "\n"))
		}
	}
}
