package cli

import (
	"cmp"
	"math"
	"reflect"
	"runtime"
	"runtime/debug"

	"github.com/invopop/jsonschema"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/config"
	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images/index"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/version"
)

func (a *App) cacheCommand() *cobra.Command {
	show := func(limit int64) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			if a.cacheFolder() == "" {
				return usagef("there is no cache folder; pass --cache-dir")
			}
			usage, err := index.Cache{Dir: a.cacheFolder()}.Prune(limit)
			if err != nil {
				return err
			}
			return a.page(func(t *render.Text) {
				t.Printf("%s: %d layer indexes, %.1f of %d MiB", a.cacheFolder(), usage.Layers, float64(usage.Bytes)/(1<<20), index.MaxCacheBytes>>20)
			})
		}
	}
	cmd := &cobra.Command{Use: "cache", Short: "Show the cache of layer indexes", Example: "  gpuroot cache", Args: cobra.NoArgs, RunE: show(math.MaxInt64)}
	cmd.AddCommand(&cobra.Command{Use: "prune", Short: "Empty the cache of layer indexes", Example: "  gpuroot cache prune", Args: cobra.NoArgs, RunE: show(0)})
	return cmd
}

// Version is set by the linker for a release.
var Version string

func (a *App) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  gpuroot version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			module := ""
			if info, ok := debug.ReadBuildInfo(); ok {
				module = info.Main.Version
			}
			return a.page(func(t *render.Text) {
				t.Printf("gpuroot %s %s/%s", cmp.Or(Version, module, "(devel)"), runtime.GOOS, runtime.GOARCH)
			})
		},
	}
}

func (a *App) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema report|check|policy|project", Short: "Print the JSON Schema of a report or a settings file", Example: "  gpuroot schema policy",
		Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"report", "check", "policy", "project"},
		RunE: func(_ *cobra.Command, args []string) error { return printJSON(a, schemaOf(args[0])) },
	}
}

func schemaOf(name string) *jsonschema.Schema {
	settings := &jsonschema.Reflector{FieldNameTag: "yaml", Anonymous: true}
	reports := &jsonschema.Reflector{AllowAdditionalProperties: true, Anonymous: true} // fields may be added
	reports.Mapper = func(t reflect.Type) *jsonschema.Schema {
		switch t {
		case reflect.TypeFor[version.Version]():
			return &jsonschema.Schema{Type: "string"}
		case reflect.TypeFor[repair.Step]():
			step := (&jsonschema.Reflector{AllowAdditionalProperties: true, Anonymous: true, DoNotReference: true}).Reflect(repair.StepJSON{})
			step.Version = ""
			return step
		}
		return nil
	}
	switch name {
	case "policy":
		return settings.Reflect(config.PolicyFile{})
	case "project":
		return settings.Reflect(config.ProjectFile{})
	case "report":
		return reports.Reflect(render.Inspection{})
	}
	schema := reports.Reflect(render.Checks{})
	schema.Definitions["Inspection"].Required = []string{"schema", "image", "passed", "failures"} // an image that was not read has no more
	return schema
}
