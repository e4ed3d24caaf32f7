package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/config"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/version"
)

// parsed is a flag whose text is checked and stored by a function.
type parsed struct {
	kind string
	text string
	set  func(string) error
}

func (p *parsed) String() string        { return p.text }
func (p *parsed) Type() string          { return p.kind }
func (p *parsed) Set(text string) error { return p.set(text) }

func words[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

func oneOf[T ~string](text string, allowed []T) (T, error) {
	if !slices.Contains(allowed, T(text)) {
		return "", fmt.Errorf("use one of %s", strings.Join(words(allowed), ", "))
	}
	return T(text), nil
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// choiceFlag adds a flag that takes one of a few words.
func choiceFlag[T ~string](cmd *cobra.Command, target *T, name, short, usage string, allowed ...T) {
	cmd.Flags().VarP(&parsed{kind: strings.Join(words(allowed), "|"), text: string(*target), set: func(text string) (err error) {
		*target, err = oneOf(text, allowed)
		return err
	}}, name, short, usage)
	complete(cmd, name, words(allowed))
}

// listFlag adds a flag that may be repeated, or take several values with commas between them.
func listFlag[T comparable](cmd *cobra.Command, target *[]T, name, kind, usage string, parse func(string) (T, error)) {
	cmd.Flags().Var(&parsed{kind: kind, set: func(text string) error {
		for word := range strings.SplitSeq(text, ",") {
			value, err := parse(strings.TrimSpace(word))
			if err != nil {
				return err
			}
			if !slices.Contains(*target, value) {
				*target = append(*target, value)
			}
		}
		return nil
	}}, name, usage)
}

func versionFlag(cmd *cobra.Command, target *version.Version, name, usage string) {
	cmd.Flags().Var(&parsed{kind: "VERSION", set: func(text string) (err error) {
		*target, err = config.ParseVersion(text)
		return err
	}}, name, usage)
}

// settingFlag adds a repeatable NAME=VALUE flag. A type after the name, as in CMake's -DNAME:PATH=VALUE, is dropped.
func settingFlag(cmd *cobra.Command, target *[]string, name, short, usage string) {
	cmd.Flags().VarP(&parsed{kind: "NAME=VALUE", set: func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if name, _, _ = strings.Cut(name, ":"); !ok || name == "" {
			return fmt.Errorf("%q is not NAME=VALUE", text)
		}
		*target = append(*target, name+"="+value)
		return nil
	}}, name, short, usage)
}

// format is an output format.
type format string

const (
	asText       format = "text"
	asJSON       format = "json"
	asJUnit      format = "junit"
	asMarkdown   format = "markdown"
	asDockerfile format = "dockerfile"
	asCMake      format = "cmake"
	asLLB        format = "llb"
	asScript     format = "script"
)

// outputFlag adds -o. The first format is the default.
func outputFlag(cmd *cobra.Command, formats ...format) *format {
	chosen := formats[0]
	choiceFlag(cmd, &chosen, "output", "o", "what to print", formats...)
	return &chosen
}

// question is what the flags that every command shares say: which system to look at, and how.
type question struct {
	layout.Options

	platform     string
	env, defines []string
	search       []string
	buildDir     string
}

func (q *question) addSystemFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&q.platform, "platform", "", "the image's `platform`, such as linux/arm64")
	flags.StringVar(&q.CUDA, "cuda", "", "the CUDA to use, by `root` or version")
	flags.StringVar(&q.ROCm, "rocm", "", "the ROCm to use, by `root` or version")
	flags.StringArrayVar(&q.search, "search", nil, "for host:, one more `folder` to search for toolkits")
	settingFlag(cmd, &q.env, "env", "", "a variable on top of the image's")
	settingFlag(cmd, &q.defines, "define", "D", "a CMake option of yours")
	listFlag(cmd, &q.Archs, "arch", "ARCH", "GPU architectures, such as sm_90,gfx90a", tool.ParseArch)
	complete(cmd, "arch", words(tool.ReleaseOf(version.Version{tool.NewestClang}).Architectures()))
}

func (q *question) addFlags(cmd *cobra.Command) {
	q.addSystemFlags(cmd)
	cmd.Flags().StringVar(&q.buildDir, "build-dir", "", "a build `folder` whose CMakeCache.txt counts too")
	versionFlag(cmd, &q.CMake, "cmake", "predict for this CMake (default the image's own)")
	versionFlag(cmd, &q.Clang, "clang", "predict for this clang (default each of the image's)")
	versionFlag(cmd, &q.Driver, "driver", "NVIDIA's driver on the machines that will run it")
	listFlag(cmd, &q.Purposes, "for", "PURPOSE", "llvm-offload, cuda, hip or run (default what the image claims)",
		func(text string) (layout.Purpose, error) { return oneOf(text, layout.Purposes) })
	complete(cmd, "for", words(layout.Purposes))
}
