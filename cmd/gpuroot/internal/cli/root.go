// Package cli is gpuroot's command line: flags, settings, progress and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/containerd/log"
	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/recipes/buildkit"
)

// App is one run of the command.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// BuilderSockets are where a running buildkitd is looked for.
	BuilderSockets []string

	verbose, quiet bool
	insecure       bool
	cacheDir       string
	bars           bars
}

// Main runs the command with the process's own arguments and streams, and returns its exit code.
func Main() int {
	logrus.SetLevel(logrus.ErrorLevel) // libraries warn of their own affairs through the standard logger
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	app := &App{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, BuilderSockets: buildkit.UsualSockets()}
	return app.Run(ctx, os.Args[1:])
}

// Run runs one command line and returns its exit code.
func (a *App) Run(ctx context.Context, args []string) int {
	root := a.Command()
	root.SetArgs(args)
	started := false
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		started = cmd.ValidateRequiredFlags() == nil && cmd.ValidateFlagGroups() == nil
		cmd.SetContext(log.WithLogger(cmd.Context(), logrus.NewEntry(a.logger())))
	}
	cmd, err := root.ExecuteContextC(ctx)
	a.bars.finish()
	if err != nil && !started {
		err = usagef("%v; see %s --help", err, cmd.CommandPath())
	}
	if ctx.Err() != nil && err != nil {
		err = errInterrupted
	}
	if _, silent := errors.AsType[exitStatus](err); err != nil && !silent {
		_, _ = fmt.Fprintln(a.Stderr, "gpuroot:", render.Safe(withNextStep(err))) // there is nowhere left to complain to
	}
	return int(statusOf(err))
}

// Command builds the tree of commands.
func (a *App) Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "gpuroot",
		Short: "Predict, repair and build on the CUDA and ROCm layouts of container images",
		Long: `gpuroot reads a container image without running it, predicts what CMake, clang and
LLVM's offload build will find there, repairs the layout, and builds LLVM offload on it.

SRC is a registry reference, an existing path, or one of registry:, docker:, podman:,
docker-archive:, oci-archive:, oci-dir:, sif:, dir:, snapshot: and host:.
DEST is a registry reference that names its host, docker:, podman:, docker-archive:,
oci-archive: or oci-dir:.

Exit codes: 0 done or passed; 1 the image fails; 2 wrong usage or a choice to make;
3 something could not be read, written or reached.`,
		SilenceErrors: true, SilenceUsage: true, DisableAutoGenTag: true,
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	flags := root.PersistentFlags()
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "show every trail and note, and log what is read")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "log only errors, and show no progress")
	flags.BoolVar(&a.insecure, "insecure", false, "allow plain HTTP and unverified TLS to any registry")
	flags.StringVar(&a.cacheDir, "cache-dir", "", "folder for layer indexes (default $GPUROOT_CACHE_DIR, or the user's cache)")
	root.AddCommand(
		a.inspectCommand(), a.checkCommand(), a.normalizeCommand(), a.recipeCommand(), a.buildCommand(), a.verifyCommand(),
		a.snapshotCommand(), a.reproCommand(), a.diffCommand(), a.explainCommand(), a.cacheCommand(), a.schemaCommand(), a.versionCommand(),
	)
	return root
}

func (a *App) logger() *logrus.Logger {
	logger := logrus.New()
	logger.SetOutput(a.Stderr)
	logger.SetFormatter(logFormat{})
	if a.quiet {
		logger.SetLevel(logrus.ErrorLevel)
	} else if a.verbose {
		logger.SetLevel(logrus.DebugLevel)
	}
	return logger
}

type logFormat struct{}

func (logFormat) Format(entry *logrus.Entry) ([]byte, error) {
	if entry.Level <= logrus.WarnLevel {
		return fmt.Appendf(nil, "%s: %s\n", entry.Level, render.Safe(entry.Message)), nil
	}
	return []byte(render.Safe(entry.Message) + "\n"), nil
}

// page fills a page of text and writes it to standard output.
func (a *App) page(fill func(*render.Text)) error {
	a.bars.finish()
	text := render.NewText(a.Stdout, a.verbose)
	fill(text)
	_, err := text.WriteTo(a.Stdout)
	return err
}

// print writes a file's text to standard output, unless making it failed.
func (a *App) print(text string, err error) error {
	if err == nil {
		a.bars.finish()
		_, err = io.WriteString(a.Stdout, text)
	}
	return err
}
