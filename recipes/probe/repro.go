package probe

import (
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes"
)

// ForRepro writes the script that shows a reported failure in its reproduction: the probes of the consumers that do not work
// for the reporter, or all of them if each does. Where the reporter's tool is not there, the base's takes its place.
func ForRepro(report *layout.Report, reported, reproduced view.System, loaderDirs []string) (string, error) {
	v := view.New(reproduced)
	suite := Suite{Inventory: report.Inventory, Settings: report.Settings, Defines: reported.Cache.With(reported.Defines).Settings(), Kernels: true}
	for _, answer := range report.Consumers {
		if answer.Name.RunsInCMake() {
			answer.Tool = v.Which("cmake")
		} else if answer.Name.RunsInClang() && !v.IsProgram(answer.Tool) {
			answer.Tool = v.First(append([]string{v.Which("clang")}, v.Glob("/usr/bin/clang-[0-9]*")...)...)
		}
		if answer.Tool != "" && consumer.Concerns(answer.Name, report.Inventory) {
			suite.Answers = append(suite.Answers, answer)
		}
	}
	if failing := slices.DeleteFunc(slices.Clone(suite.Answers), consumer.Answer.Works); len(failing) > 0 {
		suite.Answers = failing
	}
	script, err := suite.Script()
	for _, dir := range loaderDirs {
		word, wordErr := recipes.ShellWord(dir)
		if wordErr != nil {
			return "", wordErr
		}
		script = strings.Replace(script, "\n", "\necho "+word+" >>/etc/ld.so.conf && /sbin/ldconfig -X # as the reporter's loader has it\n", 1)
	}
	return script, err
}
