package recipes

import (
	"cmp"
	"fmt"

	"github.com/gpuroot/gpuroot/layout/view"
)

// LocalBase is the name in FROM of a base that no registry has. A named context supplies it; the domain never resolves.
const LocalBase = "gpuroot.invalid/base"

// Base is the image that a recipe starts from.
type Base struct {
	System view.System
	User   string // as its configuration has it

	// At most one of these says where a builder gets it. With none, the user has to supply it.
	Reference string // in a registry, with its digest
	OCIDir    string // a folder that has Digest
	RootFS    string // a folder that is its root file system

	Digest string
	Name   string // as the user wrote it

	// Partial is set for a snapshot, which tells of a base but cannot be built on.
	Partial bool
}

// IsHost reports whether the base is a live machine and not an image.
func (b Base) IsHost() bool { return b.System.Search != nil }

func (b Base) from() string { return cmp.Or(b.Reference, LocalBase) }

// contextFlags are the options with which buildctl, and docker, get a local base.
func (b Base) contextFlags() (buildctl, docker []string) {
	const context = "context:" + LocalBase
	switch {
	case b.Reference != "":
		return nil, nil
	case b.RootFS != "":
		return []string{"--local", "base=" + b.RootFS, "--opt", context + "=local:base"}, []string{"--build-context", LocalBase + "=" + b.RootFS}
	}
	dir, digest := b.OCIDir, b.Digest
	if dir == "" {
		dir, digest = "FOLDER", "DIGEST"
	}
	return []string{"--oci-layout", "base=" + dir, "--opt", context + "=oci-layout://base@" + digest},
		[]string{"--build-context", fmt.Sprintf("%s=oci-layout://%s@%s", LocalBase, dir, digest)}
}

// howToBuild gives the commands that build a Dockerfile on this base, for its header.
func (b Base) howToBuild(context string) ([]string, error) {
	buildctl, docker := b.contextFlags()
	var lines []string
	if b.Reference+b.OCIDir+b.RootFS == "" {
		lines = append(lines, "First copy the image into an OCI FOLDER, as with skopeo, and take its DIGEST from index.json.")
	}
	for _, words := range [][]string{
		append([]string{"buildctl", "build", "--frontend", "dockerfile.v0", "--local", "dockerfile=.", "--local", "context=" + context, "--opt", "platform=" + b.System.Platform}, buildctl...),
		append(append([]string{"docker", "build", "--file", "Dockerfile", "--platform", b.System.Platform}, docker...), context),
	} {
		line, err := shellWords(words...)
		if err != nil {
			return nil, err
		}
		lines = append(lines, "  "+line)
	}
	return lines, nil
}

// IsImage reports whether the base is a whole image, and not a live machine or a snapshot of part of one.
func (b Base) IsImage() bool { return !b.IsHost() && !b.Partial }
