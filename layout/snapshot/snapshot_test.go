package snapshot_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/view"
)

// clean has every keyword and option of format 1, as it is written.
const clean = `gpuroot snapshot 1
from host:
platform linux/arm64
env PATH="/a b:/bin"
define CUDAToolkit_ROOT=/opt/cuda
cache CUDA_CUDART=/gone

dir / partial
  listed *.so
  absent etc usr
link /bin -> usr/bin
special /null
dir /opt mode=700
file /opt/empty empty
elf /opt/lib.so layer=2 machine=aarch64 version=1.2 soname=lib.so.1 runpath=$ORIGIN rpath=/r needs=a.so needs=b.so
bitcode /opt/ocml.bc version=19
elf /opt/packed opaque
program /opt/run
  | #!/bin/sh
  |
  |   exec x
  = "no end"
file /opt/unread
end
`

func rewritten(t require.TestingT, text string) string {
	read, err := snapshot.Read(strings.NewReader(text))
	require.NoError(t, err, text)
	var out strings.Builder
	require.NoError(t, read.Write(&out))
	return out.String()
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":           clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          utf16,
		"trailing spaces": strings.ReplaceAll(clean, "\n", " \t\n"),
		"blank lines":     strings.ReplaceAll(clean, "\n", "\n\n"),
		"indented":        strings.ReplaceAll(clean, "\n", "\n    "),
		"no last newline": strings.TrimSpace(clean),
		"in a report":     "Here it is:\n```text\n" + clean + "```\nThanks!\n",
	} {
		assert.Equal(t, clean, rewritten(t, text), name)
	}
}

func TestAMistakeGetsItsLineAndCause(t *testing.T) {
	const start = "gpuroot snapshot 1\n"
	for text, message := range map[string]string{
		"file /a":                          "it is not a snapshot",
		"gpuroot snapshot 2":               "line 1: format version 2 is newer",
		start + "flie /a":                  `line 2: "flie" is not a keyword`,
		start + "file a":                   "line 2: file takes a path that starts with /",
		start + "file /my file":            "put a path that has spaces in double quotes",
		start + "link /a /b":               "line 2: a link is written",
		start + "env A=“b”":                "line 2: “ is a typographic quote",
		start + "file /a\nfile /a":         `line 3: "/a" is on line 2 too`,
		start + "file /a\nfile /a/b":       "line 3: ",
		start + "| text":                   "line 2: text must follow",
		strings.TrimSuffix(clean, "end\n"): "it is cut short",
	} {
		_, err := snapshot.Read(strings.NewReader(text))
		require.ErrorContains(t, err, message)
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	awkward := rapid.StringOfN(rapid.RuneFrom([]rune("ab \t\r\n\"'#|=\\$;`~\x1b\u00a0“é")), 1, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		name, target, text := "/"+awkward.Draw(t, "name"), awkward.Draw(t, "target"), awkward.Draw(t, "text")
		binary := distill.Binary{Soname: awkward.Draw(t, "soname"), Needed: rapid.SliceOfN(awkward, 1, 3).Draw(t, "needs")}
		editor := tree.Empty().Edit()
		for suffix, node := range map[string]*tree.Node{
			"/text": tree.NewFile(tree.Meta{Kind: tree.File, Mode: 0o644}, []byte(text)),
			"/elf":  tree.NewFile(tree.Meta{Kind: tree.File, Mode: 0o755}, binary.Encode()),
			"/link": tree.NewLink(target),
		} {
			_, err := editor.Put(name+suffix, node)
			require.NoError(t, err)
		}
		env := view.Env{"A": awkward.Draw(t, "value")}
		var out strings.Builder
		require.NoError(t, (&snapshot.Snapshot{System: view.System{Tree: editor.Tree(), Env: env, Platform: "linux/amd64"}}).Write(&out))
		read, err := snapshot.Read(strings.NewReader(out.String()))
		require.NoError(t, err)
		v := view.New(read.System)
		link, _ := v.Lstat(name + "/link")
		facts, _ := v.Binary(name + "/elf")
		require.Equal(t, []string{text, target, env["A"]}, []string{v.Text(name + "/text"), link.Target, v.Getenv("A")})
		require.Equal(t, binary, facts)
	})
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := snapshot.Read(strings.NewReader(text)); err == nil {
			once := rewritten(t, text)
			require.Equal(t, once, rewritten(t, once))
		}
	})
}
