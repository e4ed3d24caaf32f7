package layout_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/view"
)

// eachLayout runs a test on the fixtures and on some generated layouts.
func eachLayout(t *testing.T, test func(*testing.T, layouttest.Fixture)) {
	t.Helper()
	eachFixture(t, test)
	fixtures := layouttest.All(t)
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			test(t, layouttest.Generate(t, fixtures, seed))
		})
	}
}

func TestPlansKeepTheRulesForRepairs(t *testing.T) {
	eachLayout(t, func(t *testing.T, fixture layouttest.Fixture) {
		t.Helper()
		base := fixture.OnLab(t)
		plan, options := layouttest.Normalize(t, base, fixture.Choice())
		working := map[consumer.Name]bool{}
		allWorked := true
		for i, after := range plan.After {
			if consumer.Concerns(after.Name, plan.Inventory) {
				working[after.Name] = working[after.Name] || after.Works()
				allWorked = allWorked && plan.Before[i].Works()
				assert.False(t, plan.Before[i].Works() && !after.Works(), "%s\n%s is broken", fixture.About(), after.Key())
			}
		}
		if unfixed, _ := fixture.Says("unfixed"); fixture.Path != "" {
			for name, works := range working {
				assert.Equal(t, !slices.Contains(unfixed, string(name)), works, name)
			}
		}
		if allWorked && options.CUDA+options.ROCm == "" {
			assert.Empty(t, plan.Repairs, fixture.About())
		}
		base.Tree.Walk("/", func(before tree.Found) bool {
			if after, err := plan.Repaired.Tree.Lookup(before.Path); view.New(base).Exists(before.Path) {
				require.NoError(t, err)
				assert.Equal(t, before.Meta, after.Meta, before.Path)
			}
			return true
		})
		assert.Subset(t, plan.Repaired.Env.Names(), base.Env.Names())
		again, _ := layouttest.Normalize(t, plan.Repaired, options)
		assert.Empty(t, again.Repairs, fixture.About())
	})
}

func TestASnapshotOfALayoutGivesItsReport(t *testing.T) {
	eachLayout(t, func(t *testing.T, fixture layouttest.Fixture) {
		t.Helper()
		system := fixture.OnLab(t)
		taken, err := layout.Capture(system, layout.Options{}, "test")
		require.NoError(t, err)
		var text strings.Builder
		require.NoError(t, taken.Write(&text))
		read, err := snapshot.Read(strings.NewReader(text.String()))
		require.NoError(t, err)
		changes, err := layout.Diff(system, read.System, layout.Options{})
		require.NoError(t, err)
		assert.Empty(t, slices.DeleteFunc(changes, func(c layout.Change) bool { return c.Aspect == layout.OfVariable }), fixture.About())
	})
}

func TestNoToolkitIsGuessedBetweenTwo(t *testing.T) {
	system := layouttest.Named(t, "cuda-two-no-preference").OnLab(t)
	_, err := layout.Normalize(system, layout.Options{})
	_, mustChoose := errors.AsType[layout.ChoiceError](err)
	require.True(t, mustChoose)
	require.ErrorContains(t, err, "--cuda")

	plan, err := layout.Normalize(system, layout.Options{CUDA: "12.4"})
	require.NoError(t, err)
	assert.Equal(t, "/usr/local/cuda-12.4", view.New(plan.Repaired).Real("/usr/local/cuda"))
}

func TestARepairWithoutRootStaysInItsFolder(t *testing.T) {
	for _, name := range []string{"cuda-opt", "cuda-conda", "aomp-14", "rocm-debian-12"} {
		plan, err := layout.Normalize(layouttest.Named(t, name).OnLab(t), layout.Options{Within: "/home/me/links"})
		require.NoError(t, err)
		for _, file := range plan.Files() {
			assert.True(t, view.Under(file.Name, "/home/me/links"), file.Name)
		}
		assert.True(t, plan.Answer(consumer.CMakeCUDALanguage).Works() || plan.Answer(consumer.CMakeHIPLanguage).Works(), name)
	}
}
