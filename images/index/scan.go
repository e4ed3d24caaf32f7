// Package index reads a layer once, as a stream, into a list of its entries, caches that list, and merges lists into a tree.
package index

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/containerd/containerd/v2/pkg/archive/compression"

	"github.com/gpuroot/gpuroot/images/tree"
)

// Limits on one layer. A 60 GB image of two million files is far below them.
const (
	MaxEntries   = 8_000_000
	MaxPath      = 4096
	MaxKept      = 1 << 30   // names and distilled content together
	MaxUnpacked  = 512 << 30 // whatever the compressed size
	MaxExpansion = 200       // times the compressed size, on top of FreeUnpacked
	FreeUnpacked = 2 << 30
)

// ErrRefused marks a layer that is past a limit or malformed in a way that reading it again cannot cure.
var ErrRefused = errors.New("refused")

// Entry is one member of a layer's archive.
type Entry struct {
	tree.Meta

	Path     string
	HardLink bool // Target names an earlier entry
	Kept     bool
	Content  []byte
}

// Layer is a layer's entries in archive order.
type Layer []Entry

// Scan reads a whole layer, compressed or not, and distils the files that wants picks by position and entry.
// It reads r to its end, so that a reader that verifies a digest has the last word.
func Scan(r io.Reader, size int64, distiller tree.Distiller, wants func(position int, e *Entry) bool) (Layer, error) {
	unpacked, err := compression.DecompressStream(r)
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	stream := &stream{Reader: bufio.NewReaderSize(unpacked, 256<<10), left: min(MaxUnpacked, FreeUnpacked+MaxExpansion*size)}
	layer, err := scanArchive(stream, distiller, wants)
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, r)
	return layer, err
}

func scanArchive(stream *stream, distiller tree.Distiller, wants func(int, *Entry) bool) (Layer, error) {
	var layer Layer
	kept := 0
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return layer, nil
		case errors.Is(err, tar.ErrFieldTooLong):
			return nil, fmt.Errorf("%w: a header is larger than 1 MiB", ErrRefused)
		case err != nil:
			return nil, err
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		case len(layer) == MaxEntries:
			return nil, fmt.Errorf("%w: more than %d entries", ErrRefused, MaxEntries)
		case header.Size > stream.left && !isSparse(header):
			return nil, errExpansion
		}
		entry, err := entryOf(header)
		if err != nil {
			return nil, err
		}
		layer = append(layer, entry)
		e := &layer[len(layer)-1]
		if e.Kind == tree.File && !e.HardLink && wants(len(layer)-1, e) {
			if e.Content, err = distiller.Distill(e.Path, e.Size, archive); err != nil {
				return nil, fmt.Errorf("%q: %w", e.Path, err)
			}
			e.Kept = e.Content != nil
		}
		if kept += len(e.Path) + len(e.Target) + len(e.Content); kept > MaxKept {
			return nil, fmt.Errorf("%w: names and kept text exceed %d MiB", ErrRefused, MaxKept>>20)
		}
	}
}

func entryOf(header *tar.Header) (Entry, error) {
	if len(header.Name) > MaxPath || len(header.Linkname) > MaxPath {
		return Entry{}, fmt.Errorf("%w: %.60q... has a name or target longer than %d bytes", ErrRefused, header.Name, MaxPath)
	}
	if name := strings.TrimLeft(header.Name, "/"); name != "" && !filepath.IsLocal(name) {
		return Entry{}, fmt.Errorf("%w: the entry %q leaves the image's root", ErrRefused, header.Name)
	}
	e := Entry{
		Path: path.Join("/", header.Name),
		Meta: tree.Meta{Mode: header.FileInfo().Mode() &^ fs.ModeType, UID: header.Uid, GID: header.Gid},
	}
	switch header.Typeflag {
	case tar.TypeDir:
		e.Kind = tree.Dir
	case tar.TypeReg, tar.TypeGNUSparse:
		e.Kind, e.Size = tree.File, header.Size
	case tar.TypeLink:
		e.Kind, e.HardLink, e.Target = tree.File, true, header.Linkname
	case tar.TypeSymlink:
		e.Kind, e.Mode, e.Target = tree.Link, 0o777, header.Linkname
	default:
		e.Kind = tree.Special
	}
	return e, nil
}

// isSparse reports whether an entry's size counts holes that the archive does not hold.
func isSparse(header *tar.Header) bool {
	return header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"]+header.PAXRecords["GNU.sparse.map"] != ""
}

var errExpansion = fmt.Errorf("%w: it unpacks to more than %d GiB plus %d times its size, or to more than %d GiB",
	ErrRefused, FreeUnpacked>>30, MaxExpansion, MaxUnpacked>>30)

// stream bounds an unpacked layer. It seeks forward so that archive/tar skips unwanted files without copying them.
type stream struct {
	*bufio.Reader

	left int64
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if s.left -= int64(n); s.left < 0 {
		return n, errExpansion
	}
	return n, err
}

// WriteTo hides bufio's, which would bypass the bound.
func (s *stream) WriteTo(w io.Writer) (int64, error) {
	return io.Copy(w, struct{ io.Reader }{s})
}

func (s *stream) Seek(offset int64, whence int) (int64, error) {
	if whence != io.SeekCurrent || offset < 0 {
		return 0, errors.ErrUnsupported
	}
	if s.left -= offset; s.left < 0 {
		return 0, errExpansion
	}
	n, err := s.Discard(int(offset))
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return int64(n), err
}
