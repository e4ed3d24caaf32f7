//go:build real

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/recipes/buildkit/buildkittest"
)

// rig is a real buildkitd and a real registry.
type rig struct {
	builder, registry string
}

func newRig(t testing.TB) rig {
	t.Helper()
	return rig{builder: buildkittest.Shared(t), registry: imagestest.RealRegistry(t)}
}

// push puts a real test image in the registry.
func (r rig) push(t testing.TB, name string) string {
	t.Helper()
	return imagestest.Copy(t, "oci-dir:"+imagestest.Real(t, name), r.registry+"/"+name+":base")
}

// buildctl builds a Dockerfile without gpuroot.
func (r rig) buildctl(t testing.TB, dockerfile string, args ...string) {
	t.Helper()
	dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "Dockerfile"), dockerfile))
	imagestest.Run(t, "buildctl", append([]string{
		"--addr", r.builder, "build", "--frontend", "dockerfile.v0", "--local", "dockerfile=" + dir, "--local", "context=" + dir,
	}, args...)...)
}

// shell runs a script in an image of the registry, with no network, and returns what it printed. It fails the test if the script does.
func (r rig) shell(t testing.TB, image, script string) string {
	t.Helper()
	return r.shellWith(t, image, "", script)
}

// shellWith is shell with mounts for the script, and the options that give buildctl their sources.
func (r rig) shellWith(t testing.TB, image, mounts, script string, options ...string) string {
	t.Helper()
	out := t.TempDir()
	r.buildctl(t, fmt.Sprintf(`FROM %s AS run
RUN --network=none %s <<'SCRIPT'
cd "$(mktemp -d)"
(
set -e
%s
) >/tmp/printed 2>&1
status=$?
cat /tmp/printed
exit $status
SCRIPT
FROM scratch
COPY --from=run /tmp/printed /
`, image, mounts, script), append(options, "--output", "type=local,dest="+out)...)
	printed, err := os.ReadFile(filepath.Join(out, "printed"))
	require.NoError(t, err)
	return string(printed)
}

// verification is the part of verify's JSON that the tests read.
type verification struct {
	Results []struct {
		Predicted             struct{ Name, Verdict, Root string }
		Verdict, Root, Kernel string
		Error                 string
	}
}

// verify holds the real tools against the predictions, which must all be right and none unknown.
// It returns each consumer's real answer as "VERDICT ROOT KERNEL", and its error under "NAME error".
func (r rig) verify(t testing.TB, status int, args ...string) map[string]string {
	t.Helper()
	got := exits(t, status, append([]string{"verify", "--builder", r.builder, "-o", "json"}, args...)...)
	answers := map[string]string{}
	for _, result := range decode[verification](t, got.stdout).Results {
		p := result.Predicted
		require.Equal(t, result.Verdict+" "+result.Root, p.Verdict+" "+p.Root, "%s: %s", p.Name, result.Error)
		answers[p.Name], answers[p.Name+" error"] = fmt.Sprint(result.Verdict, " ", result.Root, " ", result.Kernel), result.Error
	}
	return answers
}

// reduction prints its sum, and whether the loop ran on the host.
const reduction = `cat >sum.c <<'C'
#include <omp.h>
#include <stdio.h>
int main(void) {
  long sum = 0;
  int on_host = -1;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : on_host)
  for (int i = 1; i <= 100000; i++) {
    sum += i;
    if (i == 1) on_host = omp_is_initial_device();
  }
  printf("sum=%ld on_host=%d devices=%d\n", sum, on_host, omp_get_num_devices());
}
C
`
