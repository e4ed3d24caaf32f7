package recipes

import (
	"context"

	"github.com/moby/buildkit/client/llb"
	"github.com/moby/buildkit/frontend/dockerfile/dockerfile2llb"
)

// Lint returns the warnings of BuildKit's own linter.
func (r *Recipe) Lint(ctx context.Context, target Target) ([]string, error) {
	dockerfile, err := r.Dockerfile()
	if err != nil {
		return nil, err
	}
	options, err := r.convertOptions(target)
	if err != nil {
		return nil, err
	}
	options.SourceMap = llb.NewSourceMap(nil, "Dockerfile", "Dockerfile", []byte(dockerfile))
	options.SourceMap.Definition = &llb.Definition{}
	results, err := dockerfile2llb.DockerfileLint(ctx, []byte(dockerfile), options)
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, warning := range results.Warnings {
		warnings = append(warnings, warning.RuleName+": "+warning.Detail)
	}
	if results.Error != nil {
		warnings = append(warnings, results.Error.Message)
	}
	return warnings, nil
}
