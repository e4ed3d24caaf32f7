//go:build real

package probe_test

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes/probe"
	"github.com/gpuroot/gpuroot/recipes/probe/probetest"
)

var (
	record    = flag.Bool("record", false, "write the real tools' answers beside the fixtures")
	every     = flag.Int("every", 16, "take one fixture in this many")
	generated = flag.Int("generated", 12, "how many generated layouts to try")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first generated layout")
)

// allCMakes adds the releases that differ from their neighbours in some corner.
var allCMakes = slices.Concat(layouttest.RecordedCMakes, []string{"3.26.4", "3.30.5", "4.1.3"})

func sample(t *testing.T) []layouttest.Fixture {
	t.Helper()
	var fixtures []layouttest.Fixture
	for i, fixture := range slices.DeleteFunc(layouttest.All(t), func(f layouttest.Fixture) bool { return !f.InLab() }) {
		if i%*every == 0 {
			fixtures = append(fixtures, fixture)
		}
	}
	return fixtures
}

// tally counts answers over parallel subtests, and logs the totals when they have all ended.
type tally struct {
	mu               sync.Mutex
	answers, unknown int
}

func newTally(t *testing.T) *tally {
	t.Helper()
	count := &tally{}
	t.Cleanup(func() {
		t.Logf("%d answers, %d unknown", count.answers, count.unknown)
		assert.LessOrEqual(t, count.unknown, max(1, count.answers/50))
	})
	return count
}

func (c *tally) check(t *testing.T, fixture layouttest.Fixture, results []probe.Result) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range results {
		if c.answers++; r.Predicted.Verdict == consumer.Unknown {
			c.unknown++
			t.Logf("%s is unknown: %s", r.Predicted.Name, r.Predicted.Error)
		}
		if !r.Agrees() {
			t.Errorf("%s\npredicted: %s (%s)\nreal:      %s %s (%s)", fixture.About(), layouttest.Line(r.Predicted, r.Predicted.Verdict, r.Predicted.Root),
				r.Predicted.Error, layouttest.Line(r.Predicted, r.Verdict, r.Root), r.Kernel, r.Error)
		}
	}
}

func TestRealToolsAgreeOnFixtures(t *testing.T) {
	lab, count := probetest.New(t), newTally(t)
	for _, fixture := range sample(t) {
		t.Run(fixture.Name, func(t *testing.T) {
			t.Parallel()
			system := fixture.OnLab(t)
			answers, inventory := layouttest.Predict(system, layouttest.RecordedCMakes...)
			results := lab.Ask(t, system, probe.Suite{Answers: answers, Inventory: inventory})
			var lines []string
			for _, r := range results {
				lines = append(lines, layouttest.Line(r.Predicted, r.Verdict, r.Root))
			}
			if *record {
				fixture.Record(t, lines)
			}
			count.check(t, fixture, results)
			require.ElementsMatch(t, fixture.Recorded(t), lines)
		})
	}
}

// repairs requires that the real tools do after a plan what it says, through to a linked kernel,
// and that none which worked before is broken.
func repairs(t *testing.T, lab *probetest.Lab, count *tally, fixture layouttest.Fixture, cmake string) {
	t.Helper()
	system, options := fixture.OnLab(t), fixture.Choice()
	options.CMake = version.Find(cmake)
	plan, _ := layouttest.Normalize(t, system, options)
	ask := func(system view.System, kernels bool) []probe.Result {
		answers, inventory := layouttest.Predict(system, cmake)
		return lab.Ask(t, system, probe.Suite{Answers: answers, Inventory: inventory, Kernels: kernels})
	}
	after := ask(plan.Repaired, true)
	count.check(t, fixture, after)
	if len(plan.Repairs) == 0 {
		return
	}
	before := ask(system, false)
	require.Len(t, after, len(before))
	for i, r := range before {
		assert.False(t, r.Works() && r.Predicted.Works() && !after[i].Works(), "%s\n%s was broken: %s", fixture.About(), r.Predicted.Key(), after[i].Error)
	}
	for _, r := range after {
		promised := slices.ContainsFunc(plan.After, func(a consumer.Answer) bool { return a.Key() == r.Predicted.Key() && a.Works() })
		assert.False(t, promised && !r.Works(), "%s\n%s was not cured: %s", fixture.About(), r.Predicted.Key(), r.Error)
	}
}

func TestRealToolsPassAfterRepairOfFixtures(t *testing.T) {
	lab, count := probetest.New(t), newTally(t)
	for i, fixture := range sample(t) {
		t.Run(fixture.Name, func(t *testing.T) {
			t.Parallel()
			repairs(t, lab, count, fixture, layouttest.RecordedCMakes[1+i%(len(layouttest.RecordedCMakes)-1)])
		})
	}
}

func TestRealToolsPassAfterRepairOfGeneratedLayouts(t *testing.T) {
	lab, count := probetest.New(t), newTally(t)
	eachGenerated(t, func(t *testing.T, fixture layouttest.Fixture, cmake string) {
		t.Helper()
		repairs(t, lab, count, fixture, cmake)
	})
}

func eachGenerated(t *testing.T, test func(t *testing.T, fixture layouttest.Fixture, cmake string)) {
	t.Helper()
	fixtures := layouttest.All(t)
	for seed := *firstSeed; seed < *firstSeed+uint64(*generated); seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			test(t, layouttest.Generate(t, fixtures, seed), allCMakes[seed%uint64(len(allCMakes))])
		})
	}
}

func TestRealToolsAgreeOnGeneratedLayouts(t *testing.T) {
	lab, count := probetest.New(t), newTally(t)
	eachGenerated(t, func(t *testing.T, fixture layouttest.Fixture, cmake string) {
		t.Helper()
		system := fixture.OnLab(t)
		answers, inventory := layouttest.Predict(system, cmake)
		count.check(t, fixture, lab.Ask(t, system, probe.Suite{Answers: answers, Inventory: inventory}))
	})
}
