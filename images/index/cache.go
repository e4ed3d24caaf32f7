package index

import (
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// MaxCacheBytes bounds the cache. The entries that were used longest ago go first.
const MaxCacheBytes = 512 << 20

const (
	cacheFormat = "1"
	entrySuffix = ".index"
	tempSuffix  = ".partial"
	chunk       = 16384 // entries a gob message, so that a huge layer is never encoded whole
)

// Cache keeps layer indexes in a folder. It is disposable: a missing or damaged entry is a miss, never an error.
// The zero Cache keeps nothing.
type Cache struct {
	Dir string
}

// Key identifies the index of the layer with this digest, as this version of a distiller makes it.
func Key(digest, distillerVersion string) string {
	sum := sha256.Sum256([]byte(cacheFormat + " " + distillerVersion + " " + digest))
	return hex.EncodeToString(sum[:])
}

// header starts an entry, so that a file that was swapped or cut short is noticed.
type header struct {
	Key     string
	Entries int
}

func (c Cache) folder() string { return filepath.Join(c.Dir, "layers") }

// Load returns the index stored under key.
func (c Cache) Load(key string) (Layer, bool) {
	if c.Dir == "" {
		return nil, false
	}
	name := filepath.Join(c.folder(), key+entrySuffix)
	f, err := os.Open(name)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	layer, err := decode(f, key)
	if err != nil {
		return nil, false
	}
	_ = os.Chtimes(name, time.Time{}, time.Now()) // only the order of eviction depends on it
	return layer, true
}

func decode(r io.Reader, key string) (Layer, error) {
	unpacked, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	decoder := gob.NewDecoder(unpacked)
	var h header
	if err := decoder.Decode(&h); err != nil || h.Key != key || h.Entries < 0 || h.Entries > MaxEntries {
		return nil, cmp.Or(err, fs.ErrInvalid)
	}
	layer := make(Layer, 0, h.Entries)
	for len(layer) < h.Entries {
		var part Layer
		if err := decoder.Decode(&part); err != nil {
			return nil, err
		}
		layer = append(layer, part...)
	}
	_, err = io.Copy(io.Discard, unpacked) // the checksum comes last
	return layer, err
}

// Store writes an index under key, whole or not at all.
func (c Cache) Store(key string, layer Layer) error {
	if c.Dir == "" {
		return nil
	}
	if err := os.MkdirAll(c.folder(), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(c.folder(), "*"+tempSuffix)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(encode(f, key, layer), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), filepath.Join(c.folder(), key+entrySuffix)); err != nil {
		return err
	}
	_, err = c.Prune(MaxCacheBytes)
	return err
}

func encode(w io.Writer, key string, layer Layer) error {
	packed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	if err != nil {
		return err
	}
	encoder := gob.NewEncoder(packed)
	err = encoder.Encode(header{Key: key, Entries: len(layer)})
	for part := range slices.Chunk(layer, chunk) {
		err = cmp.Or(err, encoder.Encode(part))
	}
	return errors.Join(err, packed.Close())
}

// Usage is how much a cache holds.
type Usage struct {
	Layers int   `json:"layers"`
	Bytes  int64 `json:"bytes"`
}

// Prune removes entries until at most limit bytes are left, and what killed runs left behind. It returns what remains.
func (c Cache) Prune(limit int64) (Usage, error) {
	listing, err := os.ReadDir(c.folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Usage{}, err
	}
	var files []fs.FileInfo
	for _, entry := range listing {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var usage Usage
	for _, info := range files {
		isEntry := strings.HasSuffix(info.Name(), entrySuffix)
		abandoned := strings.HasSuffix(info.Name(), tempSuffix) && time.Since(info.ModTime()) > time.Hour
		if isEntry && usage.Bytes+info.Size() <= limit {
			usage.Layers++
			usage.Bytes += info.Size()
		} else if isEntry || abandoned {
			if err := os.Remove(filepath.Join(c.folder(), info.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return usage, err
			}
		}
	}
	return usage, nil
}
