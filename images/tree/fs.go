package tree

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"time"
)

var _ fs.ReadLinkFS = (*Tree)(nil)

// Open implements [fs.FS]. Reading a file gives its distilled content, or [ErrNotRecorded].
func (t *Tree) Open(name string) (fs.File, error) {
	info, err := t.info("open", name, true)
	if err != nil {
		return nil, err
	}
	return &handle{info: info}, nil
}

// Lstat implements [fs.ReadLinkFS].
func (t *Tree) Lstat(name string) (fs.FileInfo, error) {
	return t.info("lstat", name, false)
}

// ReadLink implements [fs.ReadLinkFS].
func (t *Tree) ReadLink(name string) (string, error) {
	info, err := t.info("readlink", name, false)
	if err != nil {
		return "", err
	}
	if info.node.Kind != Link {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	return info.node.Target, nil
}

func (t *Tree) info(op, name string, follow bool) (fileInfo, error) {
	if !fs.ValidPath(name) {
		return fileInfo{}, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	found, err := t.Trace(name, follow, nil)
	if err != nil {
		return fileInfo{}, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return fileInfo{name: path.Base(name), node: found.Node}, nil
}

type fileInfo struct {
	name string
	node *Node
}

var typeBits = [...]fs.FileMode{Dir: fs.ModeDir, File: 0, Link: fs.ModeSymlink, Special: fs.ModeIrregular}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.node.Size }
func (i fileInfo) Mode() fs.FileMode  { return i.node.Mode | typeBits[i.node.Kind] }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) IsDir() bool        { return i.node.Kind == Dir }
func (i fileInfo) Sys() any           { return i.node.Meta }

// handle is an open file or folder.
type handle struct {
	info   fileInfo
	reader *bytes.Reader
	listed int
}

func (h *handle) Stat() (fs.FileInfo, error) { return h.info, nil }
func (h *handle) Close() error               { return nil }

func (h *handle) Read(p []byte) (int, error) {
	if h.reader == nil {
		content, err := h.info.node.Content()
		if err != nil {
			return 0, &fs.PathError{Op: "read", Path: h.info.name, Err: err}
		}
		h.reader = bytes.NewReader(content)
	}
	return h.reader.Read(p)
}

func (h *handle) ReadDir(n int) ([]fs.DirEntry, error) {
	names, err := h.info.node.Names()
	names = names[h.listed:]
	if n > 0 && len(names) == 0 && err == nil {
		return nil, io.EOF
	}
	if n > 0 && len(names) > n {
		names, err = names[:n], nil
	}
	h.listed += len(names)
	entries := make([]fs.DirEntry, 0, len(names))
	for _, name := range names {
		child, err := h.info.node.Child(name)
		if err != nil {
			return entries, err
		}
		entries = append(entries, fs.FileInfoToDirEntry(fileInfo{name: name, node: child}))
	}
	return entries, err
}

// Info presents a node's attributes as those of a file with this name.
func (m Meta) Info(name string) fs.FileInfo {
	return fileInfo{name: name, node: &Node{Meta: m}}
}
