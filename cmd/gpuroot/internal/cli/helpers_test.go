package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/cli"
)

// result is what one run of the command left.
type result struct {
	status         int
	stdout, stderr string
}

type lockedBuilder struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuilder) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// runWith runs the command in this process. It looks for a builder at no socket of the machine.
func runWith(ctx context.Context, stdin io.Reader, args ...string) result {
	var stdout, stderr lockedBuilder
	app := &cli.App{Stdin: stdin, Stdout: &stdout, Stderr: &stderr}
	status := app.Run(ctx, args)
	return result{status, stdout.text.String(), stderr.text.String()}
}

// exits runs the command and requires an exit code.
func exits(t testing.TB, status int, args ...string) result {
	t.Helper()
	got := runWith(t.Context(), strings.NewReader(""), args...)
	require.Equal(t, status, got.status, "gpuroot %s\n%s\n%s", strings.Join(args, " "), got.stdout, got.stderr[max(0, len(got.stderr)-6000):])
	return got
}

func decode[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func write(t testing.TB, name, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	return name
}

// report is the documented part of inspect's JSON, declared here so that a renamed field fails the tests.
type report struct {
	Schema   int
	Image    struct{ Source, Digest, Platform string }
	Toolkits []struct {
		Kind, Flavor, Root, Version string
		Layer                       int
	}
	Consumers []struct {
		Name, Tool, Version, Verdict, Root string
		Trail                              []string
	}
	Findings []struct {
		Rule, Severity, Message string
		Paths                   []string
		Fix                     []struct{ Link, Target, File, Env, Value string }
	}
}

func inspected(t testing.TB, args ...string) report {
	t.Helper()
	return decode[report](t, exits(t, 0, append([]string{"inspect", "-o", "json"}, args...)...).stdout)
}

func (r report) rules(severities ...string) []string {
	var names []string
	for _, f := range r.Findings {
		for _, severity := range severities {
			if f.Severity == severity {
				names = append(names, f.Rule)
			}
		}
	}
	return names
}
