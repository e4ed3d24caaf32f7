package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// patience is how long one look at the disk may take. A dead network mount would otherwise hang the reader.
const patience = 5 * time.Second

// Distiller reduces a file to the little that its readers need, so that no file has to be kept whole.
type Distiller interface {
	// Version changes whenever the output could.
	Version() string
	// Wants reports whether a file is worth distilling before anyone has asked for it.
	Wants(path string, mode fs.FileMode) bool
	// Distill reads as much of r as it needs. It returns nil for a file that it cannot represent.
	Distill(path string, size int64, r io.Reader) ([]byte, error)
}

// disk reads a folder of the host on demand. It is handed link-free paths only, so it never follows a link.
type disk struct {
	dir       string
	distiller Distiller
	nodes     sync.Map // path → func() (*Node, error)
	listings  sync.Map // path → func() ([]string, error)
	stalled   sync.Map // folders that ran out of patience
}

// FromDisk returns the tree under dir, read on demand. What cannot be read is not recorded.
func FromDisk(dir string, distiller Distiller) (*Tree, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	d := &disk{dir: dir, distiller: distiller}
	root, err := d.stat("/")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if _, err := root.Names(); err != nil {
		return nil, fmt.Errorf("%s is not a readable folder", dir)
	}
	return &Tree{root: root}, nil
}

func (d *disk) stat(name string) (*Node, error) {
	return once(&d.nodes, name, func() (*Node, error) {
		return patiently(d, filepath.Dir(name), func() (*Node, error) { return d.lstat(name) })
	})
}

func (d *disk) lstat(name string) (*Node, error) {
	info, err := os.Lstat(d.dir + name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EINVAL) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, ErrNotRecorded
	}
	meta := Meta{Kind: Special, Mode: info.Mode() &^ fs.ModeType}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		meta.UID, meta.GID = int(sys.Uid), int(sys.Gid)
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		meta.Kind = Dir
		return &Node{Meta: meta, folder: &folder{disk: d, path: name}}, nil
	case fs.ModeSymlink:
		meta.Kind = Link
		if meta.Target, err = os.Readlink(d.dir + name); err != nil {
			return nil, ErrNotRecorded
		}
	case 0:
		meta.Size = info.Size()
		return NewOnceFile(meta, func() ([]byte, error) { return d.read(name, meta.Size) }), nil
	}
	return New(meta), nil
}

func (d *disk) list(name string) ([]string, error) {
	return once(&d.listings, name, func() ([]string, error) {
		return patiently(d, name, func() ([]string, error) {
			f, err := os.Open(d.dir + name)
			if err != nil {
				return nil, ErrNotRecorded
			}
			defer f.Close()
			names, err := f.Readdirnames(0)
			if err != nil {
				return names, ErrNotRecorded
			}
			return names, nil
		})
	})
}

func (d *disk) read(name string, size int64) ([]byte, error) {
	f, err := os.OpenFile(d.dir+name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, ErrNotRecorded
	}
	defer f.Close()
	content, err := d.distiller.Distill(name, size, f)
	if err != nil || content == nil {
		return nil, ErrNotRecorded
	}
	return content, nil
}

// patiently runs look, and gives up on it, and on every later look into dir, if it does not return.
func patiently[T any](d *disk, dir string, look func() (T, error)) (T, error) {
	var value, zero T
	if _, stalled := d.stalled.Load(dir); stalled {
		return zero, ErrNotRecorded
	}
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = look()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-time.After(patience):
		if dir != "/" {
			d.stalled.Store(dir, true)
		}
		return zero, ErrNotRecorded
	}
}

func once[T any](memo *sync.Map, key string, compute func() (T, error)) (T, error) {
	stored, ok := memo.Load(key)
	if !ok {
		stored, _ = memo.LoadOrStore(key, sync.OnceValues(compute))
	}
	return stored.(func() (T, error))() //nolint:forcetypeassert // each map holds one type
}
