package distill

import (
	"bufio"
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

const elfMagic = elf.ELFMAG

// A stream cannot go back, and the dynamic section names its string table only once it has been passed.
// Linkers put that table near the start; patchelf moves it next to the dynamic section. So those two places are kept.
const (
	maxHead       = 24 << 20
	maxNear       = 8 << 20
	maxDynamic    = 1 << 20
	maxStringSpan = 24 << 20
)

var machines = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64", elf.EM_PPC64: "ppc64le", elf.EM_RISCV: "riscv64"}

var errMalformed = errors.New("malformed ELF")

func distillELF(r *bufio.Reader, newFinder func() *versionFinder) ([]byte, error) {
	var source io.Reader = r
	var finder *versionFinder
	if newFinder != nil {
		finder = newFinder()
		source = io.TeeReader(io.LimitReader(r, maxScan), finder)
	}
	file := &forwardFile{r: source}
	defer file.release()
	facts, err := readELF(file)
	if errors.Is(err, errMalformed) {
		facts.Opaque, err = true, nil
	}
	if err == nil && finder != nil {
		_, err = io.Copy(io.Discard, source)
		facts.Version = finder.version()
	}
	return facts.Encode(), err
}

func readELF(file *forwardFile) (Binary, error) {
	var facts Binary
	var header elf.Header64
	if err := decodeAt(file, 0, &header); err != nil {
		return facts, err
	}
	if elf.Class(header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(header.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return Binary{Machine: "other"}, nil
	}
	facts.Machine = cmp.Or(machines[elf.Machine(header.Machine)], "other")
	if header.Phoff > maxHead {
		return facts, errMalformed
	}
	segments := make([]elf.Prog64, header.Phnum)
	if err := decodeAt(file, header.Phoff, segments); err != nil {
		return facts, err
	}
	for _, segment := range segments {
		if elf.ProgType(segment.Type) == elf.PT_DYNAMIC && segment.Filesz > 0 {
			err := readDynamic(file, segments, segment, &facts)
			return facts, err
		}
	}
	return facts, nil
}

func readDynamic(file *forwardFile, segments []elf.Prog64, dynamic elf.Prog64, facts *Binary) error {
	first, _ := loadAt(segments, func(s elf.Prog64) bool { return s.Off == 0 })
	if _, err := file.keep(0, min(first.Filesz, dynamic.Off, maxHead)); err != nil {
		return err
	}
	holder, _ := loadAt(segments, func(s elf.Prog64) bool { return s.Off <= dynamic.Off && dynamic.Off-s.Off < s.Filesz })
	near := max(holder.Off, dynamic.Off-min(dynamic.Off, maxNear), file.offset)
	if near < dynamic.Off {
		if _, err := file.keep(near, dynamic.Off-near); err != nil {
			return err
		}
	}
	entries := make([]elf.Dyn64, min(dynamic.Filesz, maxDynamic)/16)
	if err := decodeAt(file, dynamic.Off, entries); err != nil {
		return err
	}
	table, err := stringTable(file, segments, entries)
	if err != nil {
		return err
	}
	kept := 0
	for _, entry := range entries {
		tag := elf.DynTag(entry.Tag)
		if tag == elf.DT_NULL {
			break
		} else if tag != elf.DT_NEEDED && tag != elf.DT_SONAME && tag != elf.DT_RUNPATH && tag != elf.DT_RPATH {
			continue
		}
		text, _, ended := bytes.Cut(table[min(entry.Val, uint64(len(table))):], []byte{0})
		if kept += len(text); !ended || kept > MaxText {
			return errMalformed
		}
		switch tag {
		case elf.DT_NEEDED:
			facts.Needed = append(facts.Needed, string(text))
		case elf.DT_SONAME:
			facts.Soname = string(text)
		case elf.DT_RUNPATH:
			facts.RunPath = string(text)
		default:
			facts.RPath = string(text)
		}
	}
	return nil
}

func stringTable(file *forwardFile, segments []elf.Prog64, entries []elf.Dyn64) ([]byte, error) {
	var address, size uint64
	for _, entry := range entries {
		if tag := elf.DynTag(entry.Tag); tag == elf.DT_STRTAB && address == 0 {
			address = entry.Val
		} else if tag == elf.DT_STRSZ && size == 0 {
			size = entry.Val
		}
	}
	segment, ok := loadAt(segments, func(s elf.Prog64) bool { return s.Vaddr <= address && address-s.Vaddr < s.Filesz })
	if !ok {
		return nil, errMalformed
	}
	return file.keep(segment.Off+address-segment.Vaddr, min(size, maxStringSpan))
}

func loadAt(segments []elf.Prog64, matches func(elf.Prog64) bool) (elf.Prog64, bool) {
	for _, segment := range segments {
		if elf.ProgType(segment.Type) == elf.PT_LOAD && matches(segment) {
			return segment, true
		}
	}
	return elf.Prog64{}, false
}

func decodeAt[T any](file *forwardFile, offset uint64, into T) error {
	raw, err := file.keep(offset, uint64(binary.Size(into)))
	if err == nil {
		_, err = binary.Decode(raw, binary.LittleEndian, into)
	}
	return err
}

// forwardFile gives random access to the parts of a stream that it was told to keep.
type forwardFile struct {
	r      io.Reader
	offset uint64
	spans  []span
}

type span struct {
	start uint64
	data  *bytes.Buffer
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// keep returns length bytes from start, which must be ahead or in a kept span. They are valid until the next call.
func (f *forwardFile) keep(start, length uint64) ([]byte, error) {
	if start > 1<<50 {
		return nil, errMalformed
	}
	if start > f.offset || len(f.spans) == 0 {
		if err := f.advance(io.Discard, start); err != nil {
			return nil, err
		}
		data, _ := buffers.Get().(*bytes.Buffer)
		f.spans = append(f.spans, span{start: start, data: data})
	}
	if last := f.spans[len(f.spans)-1]; start >= last.start && start+length > f.offset {
		last.data.Grow(int(start+length-f.offset) + bytes.MinRead)
		if err := f.advance(last.data, start+length); err != nil {
			return nil, err
		}
	}
	for _, s := range f.spans {
		if s.start <= start && start+length <= s.start+uint64(s.data.Len()) {
			return s.data.Bytes()[start-s.start:][:length], nil
		}
	}
	return nil, errMalformed
}

func (f *forwardFile) advance(w io.Writer, to uint64) error {
	n, err := io.CopyN(w, f.r, int64(to-f.offset))
	f.offset += uint64(n)
	if errors.Is(err, io.EOF) {
		return errMalformed
	}
	return err
}

func (f *forwardFile) release() {
	for _, s := range f.spans {
		s.data.Reset()
		buffers.Put(s.data)
	}
}
