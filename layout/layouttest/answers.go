package layouttest

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// RecordedCMakes are the CMake releases whose answers are recorded. They lie on either side of each change in its searches.
var RecordedCMakes = []string{"3.20.5", "3.22.3", "3.25.3", "3.28.4", "3.31.8", "4.2.3", "4.4.4"}

// Predict gives the answers of every consumer that has a toolkit to find, for each of these CMake releases.
func Predict(system view.System, cmakes ...string) ([]consumer.Answer, toolkit.Inventory) {
	inventory := toolkit.Discover(system)
	var answers []consumer.Answer
	for i, release := range cmakes {
		for _, answer := range consumer.Run(system, inventory, consumer.Settings{CMake: version.Find(release)}) {
			if consumer.Concerns(answer.Name, inventory) && (i == 0 || answer.Name.RunsInCMake()) {
				answers = append(answers, answer)
			}
		}
	}
	return answers, inventory
}

// Line is how one answer is recorded: the consumer, its tool, the verdict and the root.
func Line(question consumer.Answer, verdict consumer.Verdict, root string) string {
	tool := question.Tool
	if question.Name.RunsInCMake() {
		tool = question.Version.String()
	}
	return fmt.Sprintf("%s %s %s %s", question.Name, tool, verdict, cmp.Or(root, "-"))
}

func (f Fixture) answersPath() string { return strings.TrimSuffix(f.Path, ".snapshot") + ".answers" }

// Recorded returns what the real tools said, one [Line] each, sorted.
func (f Fixture) Recorded(t testing.TB) []string {
	t.Helper()
	text, err := os.ReadFile(f.answersPath())
	require.NoError(t, err, "make record writes it")
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// Record stores what the real tools said.
func (f Fixture) Record(t testing.TB, lines []string) {
	t.Helper()
	require.NoError(t, os.WriteFile(f.answersPath(), []byte(strings.Join(slices.Sorted(slices.Values(lines)), "\n")+"\n"), 0o644))
}
