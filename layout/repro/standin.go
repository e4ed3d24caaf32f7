package repro

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/view"
)

// standIn is the text of a file that no donor has. A program answers for its version and paths, and otherwise says what it is.
func standIn(reported view.View, entry tree.Found) []byte {
	name := path.Base(entry.Path)
	if !entry.Executable() || strings.Contains(name, ".so") {
		return []byte("/* A gpuroot stand-in, not the real file. */\n")
	}
	answers := ""
	switch stem(name) {
	case "nvcc":
		answers = nvccAnswers(reported, entry.Path)
	case "hipconfig":
		config, _ := tool.RunHipconfig(reported, entry.Path)
		for _, answer := range [][2]string{{"--platform", config.Platform}, {"--rocmpath", config.ROCmPath}, {"--hipclangpath", config.ClangPath}} {
			answers += fmt.Sprintf("%s) printf %%s %s; exit ;;\n", answer[0], quoted(answer[1]))
		}
	case "clang":
		answers = fmt.Sprintf("--version) echo 'clang version %s (gpuroot stand-in)'; exit ;;\n", wantedVersion(reported, entry.Path))
	}
	return fmt.Appendf(nil, `#!/bin/sh
for argument; do case $argument in
%s--version) echo "$0: a gpuroot stand-in"; exit ;;
esac; done
echo "$0: this is a gpuroot stand-in and does no work; pass --from IMAGE to gpuroot repro for the real program" >&2
exit 1
`, answers)
}

// nvccAnswers prints what the reported profile gives, and like nvcc does so only where it has that profile beside it.
func nvccAnswers(reported view.View, file string) string {
	nvcc, _ := tool.RunNvcc(reported, file, "")
	settings := ""
	for _, name := range []string{"TOP", "NVVMIR_LIBRARY_DIR", "INCLUDES", "LIBRARIES"} {
		if value := nvcc.Var(name); value != "" {
			pieces := strings.Split("#$ "+name+"="+value, path.Dir(file)+"/..")
			for i := range pieces {
				pieces[i] = quoted(pieces[i])
			}
			settings += " " + strings.Join(pieces, `"${0%/*}/.."`)
		}
	}
	return fmt.Sprintf(`--version) echo 'nvcc: NVIDIA (R) Cuda compiler driver (gpuroot stand-in)'; echo 'Cuda compilation tools, release %s, V%s'; exit ;;
-v) [ -e "${0%%/*}/nvcc.profile" ] && printf '%%s\n' %s >&2 ;;
`, nvcc.Version.Cut(2), nvcc.Version, cmp.Or(settings, "''"))
}

func quoted(text string) string {
	word, err := syntax.Quote(text, syntax.LangPOSIX)
	if err != nil {
		return "''"
	}
	return word
}
