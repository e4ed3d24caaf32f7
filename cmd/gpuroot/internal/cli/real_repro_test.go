//go:build real

package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRealReproductions(t *testing.T) {
	rig := newRig(t)
	base := rig.push(t, "tools")
	for name, text := range map[string]string{
		"aomp-14":  `includes non-existent path "/usr/lib/aomp_14.0-0/../include"`,
		"opt-cuda": "Could not find nvcc",
	} {
		t.Run(name, func(t *testing.T) {
			donor, dest := rig.push(t, name), rig.registry+"/repro:"+name
			taken := write(t, t.TempDir()+"/taken", exits(t, 0, "snapshot", donor).stdout)
			assert.Contains(t, exits(t, 0, "repro", taken, "--base", base, "--from", donor, "--to", dest).stdout, "gpuroot-repro")
			assert.Contains(t, rig.shell(t, dest, "! gpuroot-repro"), text)
			exits(t, 0, "normalize", dest, "--to", dest+"-fixed")
			rig.verify(t, 0, dest+"-fixed")

			dockerfile := exits(t, 0, "repro", taken, "--base", base, "-o", "dockerfile").stdout
			rig.buildctl(t, dockerfile, "--output", "type=image,push=true,name="+dest+"-stand-ins")
			assert.Contains(t, rig.shell(t, dest+"-stand-ins", "! gpuroot-repro"), text)
		})
	}
}
