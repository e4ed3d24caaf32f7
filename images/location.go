// Package images reads container images into file trees without running or unpacking them,
// and writes them back with one more layer. It knows nothing of GPUs.
package images

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/containerd/containerd/v2/pkg/archive/compression"
	"github.com/google/go-containerregistry/pkg/name"
)

// UsageError is a request that cannot be met as it was made, or that leaves a choice open.
type UsageError string

func (e UsageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }

// Scheme is the kind of place that a [Location] names.
type Scheme string

// The schemes. Snapshot is parsed here but read by the layout package.
const (
	Registry      Scheme = "registry"
	Docker        Scheme = "docker"
	Podman        Scheme = "podman"
	DockerArchive Scheme = "docker-archive"
	OCIArchive    Scheme = "oci-archive"
	OCIDir        Scheme = "oci-dir"
	SIF           Scheme = "sif"
	Dir           Scheme = "dir"
	Snapshot      Scheme = "snapshot"
	Host          Scheme = "host"
)

var (
	sourceSchemes = []Scheme{Registry, Docker, Podman, DockerArchive, OCIArchive, OCIDir, SIF, Dir, Snapshot, Host}
	destSchemes   = []Scheme{Registry, Docker, Podman, DockerArchive, OCIArchive, OCIDir}
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Location is where an image is read from or written to.
type Location struct {
	Scheme Scheme
	Name   string // a reference, or a path
	Tag    string // picks or names one image of an archive or OCI folder
}

func (l Location) String() string {
	switch {
	case l.Scheme == Registry:
		return l.Name
	case l.Tag != "":
		return fmt.Sprintf("%s:%s:%s", l.Scheme, l.Name, l.Tag)
	}
	return fmt.Sprintf("%s:%s", l.Scheme, l.Name)
}

// ParseSource reads a source such as "nvidia/cuda:12.9.1-devel-ubuntu24.04" or "oci-dir:images:base".
// An existing path with no prefix is recognised by its content.
func ParseSource(text string) (Location, error) {
	location, prefixed, err := cutScheme(text)
	switch {
	case prefixed || err != nil:
		return location, err
	case text == Stdin:
		return Location{Scheme: OCIArchive, Name: Stdin}, nil
	}
	if _, err := os.Stat(text); err == nil || looksLikePath(text) {
		scheme, err := sniff(text)
		return Location{Scheme: scheme, Name: text}, err
	}
	return Location{Scheme: Registry, Name: text}, checkReference(text)
}

// ParseDest reads a destination. A registry reference must name its host, so that nothing is published by accident.
func ParseDest(text string) (Location, error) {
	location, prefixed, err := cutScheme(text)
	if !prefixed {
		location, err = Location{Scheme: Registry, Name: text}, checkReference(text)
	}
	if err != nil {
		return location, err
	}
	if !slices.Contains(destSchemes, location.Scheme) || location.Name == Stdin {
		return location, usagef("an image cannot be written to %q; use a registry reference, docker:, docker-archive:, oci-archive: or oci-dir:", text)
	}
	if location.Scheme != Registry {
		return location, nil
	}
	if ref, err := name.ParseReference(location.Name, name.WithDefaultRegistry("")); err != nil || ref.Context().RegistryStr() == "" || looksLikePath(text) {
		return location, usagef("%q names no registry; write REGISTRY/%[1]s to push it, docker:%[1]s for the local daemon, or oci-dir:FOLDER", location.Name)
	}
	if strings.Contains(location.Name, "@") {
		return location, usagef("%q: a destination takes a tag, not a digest", text)
	}
	return location, nil
}

func cutScheme(text string) (location Location, prefixed bool, err error) {
	prefix, rest, found := strings.Cut(text, ":")
	location = Location{Scheme: Scheme(prefix), Name: rest}
	if !found || !slices.Contains(sourceSchemes, location.Scheme) {
		return Location{}, false, nil
	}
	switch {
	case location.Scheme == Host && rest != "":
		err = usagef("host: takes nothing after it; for a registry on that machine write registry:%s", text)
	case location.Scheme != Host && rest == "":
		err = usagef("%s needs a name after it", text)
	case location.Scheme == Docker && strings.HasPrefix(rest, "//"):
		err = usagef("%s is a registry to some tools and the daemon to others; write registry:%s or docker:%[2]s", text, rest[2:])
	case location.Scheme == Registry:
		err = checkReference(rest)
	case (location.Scheme == Docker || location.Scheme == Podman) && strings.HasPrefix(rest, "-"):
		err = usagef("%q is not an image name", rest)
	case location.Scheme == OCIDir || location.Scheme == OCIArchive || location.Scheme == DockerArchive:
		if _, err := os.Stat(rest); err != nil {
			location.Name, location.Tag, _ = strings.Cut(rest, ":")
		}
	}
	return location, true, err
}

func checkReference(text string) error {
	if _, err := name.ParseReference(text); err != nil {
		return usagef("%q is neither an existing path nor an image reference", text)
	}
	return nil
}

func looksLikePath(text string) bool {
	return strings.HasPrefix(text, "/") || strings.HasPrefix(text, ".") ||
		slices.Contains([]string{".tar", ".tgz", ".gz", ".zst", ".sif", ".snapshot", ".txt"}, filepath.Ext(text))
}

func sniff(path string) (Scheme, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		if _, err := os.Stat(filepath.Join(path, "oci-layout")); err == nil {
			return OCIDir, nil
		}
		return Dir, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return "", usagef("%s can be read only once; put snapshot: or oci-archive: before it", path)
	}
	head, err := io.ReadAll(io.LimitReader(f, SniffLength))
	return Sniff(head), err
}

// SniffLength is how many bytes [Sniff] needs.
const SniffLength = 512

// Sniff tells the kind of a file from its first bytes. Docker's and OCI's archives have one reader, so both are OCIArchive.
func Sniff(head []byte) Scheme {
	at := func(offset int, magic string) bool {
		return len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case at(32, "SIF_MAGIC"):
		return SIF
	case at(257, "ustar") || compression.DetectCompression(head) != compression.Uncompressed:
		return OCIArchive
	}
	return Snapshot
}
