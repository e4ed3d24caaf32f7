package images

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/containerd/containerd/v2/pkg/archive/compression"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/gpuroot/gpuroot/images/index"
)

// maxMembers bounds the files of an image archive, which has a handful for each layer.
const maxMembers = 100_000

// openArchive reads Docker's and OCI's archives alike, since either prefix is often put before the other kind.
func openArchive(ctx context.Context, location Location, options Options) (content, error) {
	if location.Name == Stdin {
		if options.Stdin == nil {
			return content{}, usagef("standard input is not available")
		}
		return openStream(ctx, options.Stdin, location, options)
	}
	f, err := os.Open(location.Name)
	if err != nil {
		return content{}, err
	}
	head := make([]byte, SniffLength)
	if _, err := f.ReadAt(head, 0); err == nil && compression.DetectCompression(head) == compression.Uncompressed {
		return openArchiveFile(ctx, f, location)
	}
	defer f.Close()
	return openStream(ctx, f, location, options)
}

// openStream spools an archive that cannot be read out of order: its table of contents comes last.
func openStream(ctx context.Context, r io.Reader, location Location, options Options) (content, error) {
	watched := options.watch("archive", 0, r)
	defer watched.Close()
	unpacked, err := compression.DecompressStream(watched)
	if err != nil {
		return content{}, err
	}
	defer unpacked.Close()
	f, err := spool(ctx, func(w io.Writer) error {
		_, err := io.Copy(w, unpacked)
		return err
	})
	if err != nil {
		return content{}, err
	}
	return openArchiveFile(ctx, f, location)
}

// spool fills a temporary file that has no name, so that nothing is left behind however the process ends.
func spool(ctx context.Context, fill func(io.Writer) error) (*os.File, error) {
	f, err := os.CreateTemp("", "gpuroot-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(f.Name()); err == nil {
		err = fill(bounded(ctx, f))
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// bounded stops a long write when the context ends or it passes all reason.
func bounded(ctx context.Context, w io.Writer) io.Writer {
	return &boundedWriter{Writer: w, cancelled: ctx.Err, left: index.MaxUnpacked}
}

type boundedWriter struct {
	io.Writer

	cancelled func() error
	left      int64
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	if w.left -= int64(len(p)); w.left < 0 {
		return 0, fmt.Errorf("the archive is larger than %d GiB", index.MaxUnpacked>>30)
	}
	if err := w.cancelled(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

func openArchiveFile(ctx context.Context, f *os.File, location Location) (content, error) {
	opened, err := readArchive(ctx, f, location)
	if err != nil {
		return content{}, errors.Join(err, f.Close())
	}
	opened.closers = []io.Closer{f}
	return opened, nil
}

func readArchive(ctx context.Context, f *os.File, location Location) (content, error) {
	files, err := listMembers(f)
	if err != nil {
		return content{}, fmt.Errorf("it is not a whole tar archive: %w", err)
	}
	// Where both exist Docker's list wins: Docker 25 has written OCI manifests with no layers,
	// and an OCI index from the containerd store names platforms that the archive lacks.
	switch {
	case files[dockerManifest] != nil:
		return openDockerSave(ctx, files, location)
	case files[ocispec.ImageIndexFile] != nil:
		return openLayout(ctx, files.open, location)
	}
	return content{}, errors.New("it has neither manifest.json nor index.json; if it is a root file system, unpack it and pass dir:FOLDER")
}

// members are an archive's files, by name.
type members map[string]*io.SectionReader

func listMembers(f *os.File) (members, error) {
	files, links := members{}, map[string]string{}
	whole := io.NewSectionReader(f, 0, index.MaxUnpacked)
	archive := tar.NewReader(whole)
	for range maxMembers {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			for name, target := range links {
				files[name] = files[target]
			}
			return files, nil
		} else if err != nil {
			return nil, err
		}
		switch name := path.Clean(header.Name); header.Typeflag {
		case tar.TypeReg:
			offset, _ := whole.Seek(0, io.SeekCurrent) // cannot fail
			files[name] = io.NewSectionReader(f, offset, header.Size)
		case tar.TypeSymlink: // Docker stores a repeated layer once
			links[name] = path.Join(path.Dir(name), header.Linkname)
		case tar.TypeLink:
			links[name] = path.Clean(header.Linkname)
		}
	}
	return nil, fmt.Errorf("it has more than %d files; if it is a root file system, unpack it and pass dir:FOLDER", maxMembers)
}

func (m members) section(name string) (*io.SectionReader, error) {
	file := m[path.Clean(name)]
	if file == nil {
		return nil, fmt.Errorf("%q is not in the archive: %w", name, fs.ErrNotExist)
	}
	return io.NewSectionReader(file, 0, file.Size()), nil
}

func (m members) open(name string) (io.ReadCloser, error) {
	section, err := m.section(name)
	return io.NopCloser(section), err
}
