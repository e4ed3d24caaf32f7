// Package sif reads Apptainer's and Singularity's image files in place.
package sif

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/sylabs/sif/v2/pkg/sif"
	"github.com/sylabs/squashfs"

	"github.com/gpuroot/gpuroot/images/index"
	"github.com/gpuroot/gpuroot/images/tree"
)

// Image is the root file system of a SIF file.
type Image struct {
	Tree         *tree.Tree
	Architecture string

	root *squashfs.FS
}

// Read lists the system partition. Files are distilled when they are asked for, so f must stay open.
func Read(f *os.File, distiller tree.Distiller) (_ *Image, err error) {
	defer recoverAs(&err)
	container, err := sif.LoadContainer(f, sif.OptLoadWithCloseOnUnload(false))
	if err != nil {
		return nil, err
	}
	partition, err := container.GetDescriptor(sif.WithPartitionType(sif.PartPrimSys))
	if err != nil {
		return nil, fmt.Errorf("it has no system partition; if it is an OCI-SIF, convert it with: singularity build --sandbox FOLDER FILE (%w)", err)
	}
	if _, err := container.GetDescriptor(sif.WithPartitionType(sif.PartOverlay)); err == nil {
		return nil, errors.New("it has an overlay partition, which is not read; convert it with: apptainer build --sandbox FOLDER FILE")
	}
	kind, _, architecture, err := partition.PartitionMetadata()
	if err != nil || kind != sif.FsSquash {
		return nil, errors.New("its system partition is encrypted or not squashfs; convert it with: apptainer build --sandbox FOLDER FILE")
	}
	if info, err := f.Stat(); err == nil && info.Size() < partition.Offset()+partition.Size() {
		return nil, fmt.Errorf("it is cut short: %d of %d bytes", info.Size(), partition.Offset()+partition.Size())
	}
	reader, err := squashfs.NewReader(io.NewSectionReader(f, partition.Offset(), partition.Size()))
	if err != nil {
		return nil, err
	}
	l := &lister{image: &Image{Architecture: architecture, root: reader.FS}, editor: tree.Empty().Edit(), distiller: distiller}
	if err := l.list(reader.FS, ""); err != nil {
		return nil, err
	}
	l.image.Tree = l.editor.Tree()
	return l.image, nil
}

// recoverAs turns the squashfs library's panic on a damaged file into an error.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("its squashfs is damaged: %v", cause)
	}
}

type lister struct {
	image     *Image
	editor    *tree.Editor
	distiller tree.Distiller
	entries   int
}

func (l *lister) list(dir *squashfs.FS, prefix string) error {
	entries, err := dir.File().ReadDir(-1)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := prefix + "/" + entry.Name()
		if l.entries++; l.entries > index.MaxEntries || len(name) > index.MaxPath {
			return fmt.Errorf("%w: more than %d entries, or a path longer than %d bytes", index.ErrRefused, index.MaxEntries, index.MaxPath)
		}
		if err := l.add(dir, entry, name); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) add(dir *squashfs.FS, entry fs.DirEntry, name string) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	meta := tree.Meta{Kind: tree.Special, Mode: info.Mode().Perm(), Size: info.Size()}
	if info.Mode().IsRegular() {
		_, err = l.editor.Put(name, tree.NewOnceFile(meta, func() ([]byte, error) { return l.distill(name, meta.Size) }))
		return err
	}
	opened, err := dir.Open(entry.Name())
	if err != nil {
		return err
	}
	file, _ := opened.(*squashfs.File)
	if file.IsSymlink() {
		meta.Kind, meta.Target = tree.Link, file.SymlinkPath()
	} else if file.IsDir() {
		meta.Kind = tree.Dir
	}
	if _, err := l.editor.Put(name, tree.New(meta)); err != nil || meta.Kind != tree.Dir {
		return err
	}
	below, err := file.FS()
	if err != nil {
		return err
	}
	return l.list(below, name)
}

func (l *lister) distill(name string, size int64) (content []byte, err error) {
	defer func() {
		if recover() != nil || content == nil || err != nil {
			content, err = nil, tree.ErrNotRecorded
		}
	}()
	f, err := l.image.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return l.distiller.Distill(name, size, f)
}

// Open reads the file at a link-free path.
func (i *Image) Open(name string) (_ io.ReadCloser, err error) {
	defer recoverAs(&err)
	return i.root.Open(name[1:])
}
