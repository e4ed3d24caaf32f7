package cli_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/layout/version"
)

func fixture(name string) string { return it.Testdata("layouts/" + name + ".snapshot") }

// entriesOf lists a fixture as the entries of a layer. Its programs are ELF headers, and need no library.
func entriesOf(t testing.TB, f layouttest.Fixture) []it.Entry {
	t.Helper()
	var program bytes.Buffer
	require.NoError(t, binary.Write(&program, binary.LittleEndian, elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_X86_64), Version: 1, Phoff: 64, Phentsize: 56,
	}))
	var entries []it.Entry
	f.Alone(t).Tree.Walk("/", func(found tree.Found) bool {
		content, _ := found.Content()
		if facts, isBinary := distill.AsBinary(content); isBinary { // with a version as CMake holds its own
			content = fmt.Appendf(slices.Clone(program.Bytes()), "/cmake-%s\x00%s\x00", version.Find(facts.Version).Cut(2), facts.Version)
		}
		entry := map[tree.Kind]it.Entry{
			tree.Dir: it.Dir(found.Path), tree.Link: it.Symlink(found.Path, found.Target), tree.File: it.File(found.Path, string(content)),
		}[found.Kind]
		entry.Mode = int64(found.Mode)
		entries = append(entries, entry)
		return true
	})
	return entries
}

// imageOf makes an image of the demo layout, with more entries in a second layer.
func imageOf(t testing.TB, architecture string, config v1.Config, more ...it.Entry) v1.Image {
	t.Helper()
	return it.ImageFor(t, architecture, config, it.LayerOf(t, it.Tar(t, entriesOf(t, layouttest.Named(t, "demo"))...)), it.LayerOf(t, it.Tar(t, more...)))
}
