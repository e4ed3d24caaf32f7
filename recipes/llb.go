package recipes

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/containerd/platforms"
	"github.com/distribution/reference"
	"github.com/moby/buildkit/client/llb"
	"github.com/moby/buildkit/client/llb/sourceresolver"
	"github.com/moby/buildkit/frontend/dockerfile/dockerfile2llb"
	"github.com/moby/buildkit/frontend/dockerui"
	"github.com/moby/buildkit/solver/pb"
	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// WriteLLB writes a target as BuildKit's own converter gives it, for "buildctl build" to read from standard input.
// LLB carries no image configuration, so the result has no ENV.
func (r *Recipe) WriteLLB(ctx context.Context, w io.Writer, target Target) error {
	if r.Base.Reference == "" {
		return refuse("-o llb needs a base in a registry; use -o dockerfile")
	}
	dockerfile, err := r.Dockerfile()
	if err != nil {
		return err
	}
	options, err := r.convertOptions(target)
	if err != nil {
		return err
	}
	result, err := dockerfile2llb.Dockerfile2LLB(ctx, []byte(dockerfile), options)
	if err != nil {
		return err
	}
	definition, err := result.State.Marshal(ctx, llb.LocalUniqueID("gpuroot")) // a fixed one, so that the output is the same each time
	if err != nil {
		return err
	}
	return llb.WriteTo(definition, w)
}

func (r *Recipe) convertOptions(target Target) (dockerfile2llb.ConvertOpt, error) {
	platform, err := platforms.Parse(r.Base.System.Platform)
	caps := pb.Caps.CapSet(pb.Caps.All())
	known := knownImages{r.Base}
	if r.ClangFrom != nil {
		known = append(known, *r.ClangFrom)
	}
	return dockerfile2llb.ConvertOpt{
		Config:         dockerui.Config{Target: string(target), BuildPlatforms: []ocispec.Platform{platform}},
		TargetPlatform: &platform, MetaResolver: known, LLBCaps: &caps,
	}, err
}

// knownImages answers the converter from what has been read already, so that it reaches no registry.
type knownImages []Base

func (k knownImages) ResolveImageConfig(_ context.Context, name string, _ sourceresolver.Opt) (string, digest.Digest, []byte, error) {
	for _, base := range k {
		named, err := reference.ParseNormalizedNamed(base.from())
		if err != nil || reference.TagNameOnly(named).String() != name {
			continue
		}
		platform, err := platforms.Parse(base.System.Platform)
		if err != nil {
			return "", "", nil, err
		}
		config, err := json.Marshal(ocispec.Image{
			Platform: platform, Config: ocispec.ImageConfig{Env: base.System.Env.Settings(), User: base.User},
			RootFS: ocispec.RootFS{Type: "layers", DiffIDs: []digest.Digest{digest.FromString(name)}}, // with none it is taken for scratch
		})
		return name, digest.Digest(base.Digest), config, err
	}
	return "", "", nil, fmt.Errorf("the recipe needs %s, which has not been read", name)
}
