package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joshdk/go-junit"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestExitCodes(t *testing.T) {
	good, bad := fixture("cuda-vendor-runtime"), fixture("demo")
	empty := write(t, filepath.Join(t.TempDir(), "empty"), "gpuroot snapshot 1\ndir /usr\n")
	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{"inspect", bad}},
		{0, []string{"check", good}},
		{1, []string{"check", bad}},
		{1, []string{"check", empty}},
		{1, []string{"check", good, "--for", "cuda"}},
		{1, []string{"check", good, "--fail-on", "note"}},
		{1, []string{"check", good, bad}},
		{2, []string{"check"}},
		{2, []string{"check", good, "--arch", "hopper"}},
		{2, []string{"inspect", good, "--cuda", "9.9"}},
		{2, []string{"normalize", fixture("cuda-two-no-preference")}},
		{2, []string{"normalize", bad, "--to", "name:tag"}},
		{2, []string{"recipe", good, "--arch", "sm_90"}},
		{2, []string{"explain", "no-such-rule"}},
		{3, []string{"inspect", "./missing"}},
		{3, []string{"check", bad, "oci-dir:missing", good}},
	} {
		exits(t, c.status, c.args...)
	}
}

const policy = `# Ours.
for: run
toolkits:
  cuda: ">=12.4, <13"
driver: 550.54
ignore:
  - rule: runtime-not-on-loader-path
    reason: our launcher sets the path
`

func TestPolicies(t *testing.T) {
	for text, want := range map[string]struct {
		status int
		says   string
	}{
		policy: {0, "PASS"},
		"\ufeff" + strings.ReplaceAll(policy, "\n", "\r\n"): {0, "PASS"},
		"toolkits: {cuda: 12.4}":                            {0, "PASS"},
		"toolkits: {cuda: 12.40}":                           {1, "12.40"},
		"toolkits: {rocm: '*'}":                             {1, "ROCm"},
		"driver: 470.57":                                    {1, "driver-too-old"},
		"consumers: [clang-cuda]":                           {1, "clang-cuda"},
		"for: run\ntoolkit:\n  cuda: 12":                    {2, `line 2: unknown key "toolkit"; the nearest is "toolkits"`},
		"toolkits:\ncuda: 12":                               {2, "line 1: a value is missing"},
		"toolkits:\n  cuda: >=12":                           {2, "in quotes"},
		"ignore:\n- rule: thrust-moved":                     {2, "needs a rule and a reason"},
		"for: run\nfor: cuda":                               {2, "already defined"},
		"version: 2":                                        {2, "upgrade gpuroot"},
	} {
		got := exits(t, want.status, "check", fixture("cuda-vendor-runtime"), "--policy", write(t, filepath.Join(t.TempDir(), "policy.yaml"), text))
		assert.Contains(t, got.stdout+got.stderr, want.says, text)
	}
}

func TestOneCheckWritesEveryFormat(t *testing.T) {
	dir := t.TempDir()
	got := exits(t, 3, "check", fixture("demo"), "oci-dir:<missing>|&", fixture("cuda-vendor-runtime"),
		"-o", "junit="+dir+"/xml", "-o", "markdown="+dir+"/md", "-o", "json="+dir+"/json")
	assert.Regexp(t, `(?s)FAIL.*demo.*PASS.*cuda-vendor-runtime`, got.stdout)

	suites, err := junit.IngestFile(dir + "/xml")
	require.NoError(t, err)
	require.Len(t, suites, 3)
	assert.Positive(t, suites[0].Totals.Failed)
	assert.Equal(t, 1, suites[1].Totals.Error)
	assert.Zero(t, suites[2].Totals.Failed+suites[2].Totals.Error)

	markdown, err := os.ReadFile(dir + "/md")
	require.NoError(t, err)
	assert.NotContains(t, string(markdown), "<missing>|")

	document, err := os.ReadFile(dir + "/json")
	require.NoError(t, err)
	require.NoError(t, validate(t, "check", string(document)))
}

func validate(t testing.TB, schema, document string) error {
	t.Helper()
	parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(exits(t, 0, "schema", schema).stdout))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", parsed))
	compiled, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	var value map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(document), &value))
	return compiled.Validate(value)
}

func TestSchemasHoldForRealDocuments(t *testing.T) {
	for _, name := range []string{"demo", "aomp-14", "rocm-debian-12", "cuda-vendor-runtime"} {
		require.NoError(t, validate(t, "report", exits(t, 0, "inspect", "-o", "json", fixture(name)).stdout))
	}
	require.NoError(t, validate(t, "policy", policy))
	require.NoError(t, validate(t, "project", project))
	require.Error(t, validate(t, "policy", "toolkit: {}"))
	require.Error(t, validate(t, "report", "schema: 1"))
}
