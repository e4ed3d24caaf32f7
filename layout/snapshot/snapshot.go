// Package snapshot reads and writes a layout as a small text file. docs/snapshots.md gives the format.
package snapshot

import (
	"io/fs"

	"github.com/gpuroot/gpuroot/layout/view"
)

// Version is the format version that is written. Every earlier one is still read.
const Version = 1

// MaxSize is the largest snapshot that is read.
const MaxSize = 16 << 20

const signature = "gpuroot snapshot"

// Snapshot is a system as a reporter or a test describes it.
type Snapshot struct {
	view.System

	// From names what it was taken of. It is empty for one that was typed.
	From string
}

// keyword starts a line.
type keyword string

const (
	kwFrom     keyword = "from"
	kwPlatform keyword = "platform"
	kwEnv      keyword = "env"
	kwDefine   keyword = "define"
	kwCache    keyword = "cache"
	kwDir      keyword = "dir"
	kwLink     keyword = "link"
	kwFile     keyword = "file"
	kwProgram  keyword = "program"
	kwELF      keyword = "elf"
	kwBitcode  keyword = "bitcode"
	kwSpecial  keyword = "special"
	kwAbsent   keyword = "absent"
	kwListed   keyword = "listed"
	kwEnd      keyword = "end"
)

// defaultModes are the modes that need not be written. Every kind of entry has one.
var defaultModes = map[keyword]fs.FileMode{
	kwDir: 0o755, kwLink: 0o777, kwFile: 0o644, kwProgram: 0o755, kwELF: 0o755, kwBitcode: 0o644, kwSpecial: 0o644,
}
