package distill

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
)

// glibc's ld.so.cache: a header, then entries of flags, name offset, path offset and hardware needs, then strings.
const (
	cacheMagic     = "glibc-ld.so.cache1.1"
	cacheHeader    = 48
	cacheEntry     = 24
	cacheWordSize  = 0xff00 // flags that only 64-bit libraries have
	maxLoaderCache = 16 << 20
)

// listLoaderCache turns ld.so.cache into lines of "NAME => PATH", as "ldconfig -p" shows them, in the loader's order.
func listLoaderCache(r io.Reader) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxLoaderCache))
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(raw, 0) < 0 {
		return raw, nil
	}
	start := bytes.Index(raw, []byte(cacheMagic)) // an older table may come first
	if start < 0 || len(raw)-start < cacheHeader {
		return nil, nil
	}
	cache := raw[start:]
	text := func(offset uint32) []byte {
		value, _, _ := bytes.Cut(cache[min(int(offset), len(cache)):], []byte{0})
		return value
	}
	count := int(binary.LittleEndian.Uint32(cache[len(cacheMagic):]))
	if count > (len(cache)-cacheHeader)/cacheEntry {
		return nil, nil
	}
	listing := []byte{}
	for i := range count {
		entry := cache[cacheHeader+i*cacheEntry:]
		if binary.LittleEndian.Uint32(entry)&cacheWordSize != 0 && binary.LittleEndian.Uint64(entry[16:]) == 0 {
			listing = fmt.Appendf(listing, "%s => %s\n", text(binary.LittleEndian.Uint32(entry[4:])), text(binary.LittleEndian.Uint32(entry[8:])))
		}
		if len(listing) > maxLoaderCache {
			return nil, nil
		}
	}
	return listing, nil
}
