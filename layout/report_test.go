package layout_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

func eachFixture(t *testing.T, test func(*testing.T, layouttest.Fixture)) {
	t.Helper()
	for _, fixture := range layouttest.All(t) {
		t.Run(fixture.Name, func(t *testing.T) {
			t.Parallel()
			test(t, fixture)
		})
	}
}

func inspect(t testing.TB, system view.System, options layout.Options) *layout.Report {
	t.Helper()
	report, err := layout.Inspect(system, options)
	require.NoError(t, err)
	return report
}

func rulesOf(findings []*rules.Finding, severities ...rules.Severity) []string {
	var names []string
	for _, f := range findings {
		if slices.Contains(severities, f.Severity) && !slices.Contains(names, f.Rule) {
			names = append(names, f.Rule)
		}
	}
	return names
}

func TestPredictionsEqualTheRealToolsAnswers(t *testing.T) {
	var total, unknown atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d answers, %d unknown", total.Load(), unknown.Load())
		assert.LessOrEqual(t, unknown.Load(), total.Load()/50)
	})
	eachFixture(t, func(t *testing.T, fixture layouttest.Fixture) {
		t.Helper()
		if fixture.InLab() {
			answers, _ := layouttest.Predict(fixture.OnLab(t), layouttest.RecordedCMakes...)
			var lines []string
			for _, a := range answers {
				if total.Add(1); a.Verdict == consumer.Unknown {
					unknown.Add(1)
				} else {
					lines = append(lines, layouttest.Line(a, a.Verdict, a.Root))
				}
			}
			require.Len(t, fixture.Recorded(t), len(answers))
			require.Subset(t, fixture.Recorded(t), lines)
		}
	})
}

func TestFixturesHaveTheirToolkitsAndFindings(t *testing.T) {
	eachFixture(t, func(t *testing.T, fixture layouttest.Fixture) {
		t.Helper()
		report := inspect(t, fixture.OnLab(t), layout.Options{})
		var toolkits []string
		for _, kit := range report.Toolkits {
			if kit.Kind != toolkit.LLVM {
				toolkits = append(toolkits, fmt.Sprintf("%s,%s,%s,%s", kit.Kind, kit.Flavor, kit.Version, kit.Root))
			}
		}
		has, _ := fixture.Says("has")
		assert.ElementsMatch(t, has, toolkits)
		finds, said := fixture.Says("finds")
		require.True(t, said)
		assert.Subset(t, finds, rulesOf(report.Findings, rules.Error, rules.Warning))
		assert.Subset(t, rulesOf(report.Findings, rules.Error, rules.Warning, rules.Note), finds)
	})
}

func TestEveryRuleHasAFixture(t *testing.T) {
	// These need an option, or a system that is no layout. The tests below have them.
	shown := []string{"no-toolkit", "arch-unsupported", "driver-too-old", "cmake-too-old", "cmake-package-too-old", "host-compiler-missing", "consumer-fails"}
	for _, fixture := range layouttest.All(t) {
		finds, _ := fixture.Says("finds")
		shown = append(shown, finds...)
	}
	for _, name := range rules.Names() {
		assert.True(t, slices.Contains(shown, name), name)
	}
}

func TestHealthyVendorImagesRaiseNoAlarm(t *testing.T) {
	for _, name := range []string{
		"cuda-vendor-base-11", "cuda-vendor-runtime", "cuda-vendor-devel", "cuda-vendor-devel-13", "cuda-ngc", "cuda-sbsa", "cuda-jetson",
		"cuda-pip-12-runtime", "rocm-7-vendor", "rocm-runtime-only",
	} {
		fixture := layouttest.Named(t, name)
		if !strings.Contains(fixture.Text, "/usr/bin/g++") {
			fixture.Text += "elf /usr/bin/make\nelf /usr/lib/gcc/x86_64-linux-gnu/12/cc1plus\nelf /usr/bin/gcc-12\nelf /usr/bin/g++-12\nlink /usr/bin/gcc -> gcc-12\nlink /usr/bin/g++ -> g++-12\n"
		}
		report := inspect(t, fixture.Alone(t), layout.Options{})
		assert.Empty(t, rulesOf(report.Findings, rules.Error, rules.Warning), name)
		assert.Empty(t, layout.Gate{}.Judge(report), name)
	}
}

func TestOptionsBringOutFindings(t *testing.T) {
	for _, c := range []struct {
		fixture string
		options layout.Options
		errors  string
	}{
		{"cuda-vendor-runtime", layout.Options{Purposes: []layout.Purpose{layout.ForCUDA}}, "toolkit-part-missing"},
		{"cuda-vendor-runtime", layout.Options{Purposes: []layout.Purpose{layout.ForHIP}}, "no-toolkit"},
		{"cuda-vendor-devel-13", layout.Options{Archs: []tool.Arch{"sm_70"}}, "arch-unsupported"},
		{"cuda-vendor-devel-13", layout.Options{Archs: []tool.Arch{"sm_90"}}, ""},
		{"cuda-vendor-devel-13", layout.Options{Driver: version.Find("470.82")}, "driver-too-old"},
		{"cuda-vendor-devel-13", layout.Options{Driver: version.Find("580.65.06")}, ""},
		{"rocm-7-on-path", layout.Options{CMake: version.Find("3.20.5")}, "cmake-too-old"},
		{"rocm-package-for-old-cmake", layout.Options{CMake: version.Find("4.2.3")}, "cmake-package-too-old"},
		{"rocm-7-vendor", layout.Options{Purposes: []layout.Purpose{layout.ForHIP}}, "hip-compiler-not-found rocm-not-discoverable"},
	} {
		report := inspect(t, layouttest.Named(t, c.fixture).Alone(t), c.options)
		assert.ElementsMatch(t, strings.Fields(c.errors), rulesOf(report.Findings, rules.Error), "%s %+v", c.fixture, c.options)
	}
}

func TestNvccWithNoCompilerIsNamed(t *testing.T) {
	report := inspect(t, layouttest.Named(t, "cuda-vendor-devel").Alone(t), layout.Options{})
	assert.Equal(t, []string{"host-compiler-missing"}, rulesOf(report.Findings, rules.Error, rules.Warning))
}

func TestBothOfAOMPsWrongPathsAreReported(t *testing.T) {
	var messages string
	for _, f := range inspect(t, layouttest.Named(t, "aomp-14").OnLab(t), layout.Options{}).Findings {
		messages += f.Message + "\n"
	}
	assert.Contains(t, messages, "/usr/lib/aomp_14.0-0/../include")
	assert.Contains(t, messages, "libclang_rt.builtins")
}

func TestWhatTheEvaluatorCannotFollowIsUnknown(t *testing.T) {
	fixture := layouttest.Named(t, "rocm-7-on-path")
	fixture.Text = strings.Replace(fixture.Text, "/hip-config.cmake\n", "/hip-config.cmake\n  | try_run(a b c d)\n", 1)
	report := inspect(t, fixture.OnLab(t), layout.Options{})
	require.Len(t, report.Undecided(), 1)
	assert.Contains(t, report.Undecided()[0].Error, "try_run")
	assert.NotEmpty(t, layout.Gate{}.Judge(report))
	assert.Empty(t, layout.Gate{AllowUnknown: true}.Judge(report))
}

func BenchmarkInspect(b *testing.B) {
	for _, name := range []string{"cuda-opt", "aomp-two-versions", "rocm-spack"} {
		system := layouttest.Named(b, name).OnLab(b)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				inspect(b, system, layout.Options{})
			}
		})
	}
}
