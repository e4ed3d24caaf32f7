package distill

import (
	"bytes"
	"encoding/json"
)

// Bitcode is the Machine of an LLVM bitcode file.
const Bitcode = "bitcode"

// Binary is what is kept of an ELF or bitcode file.
type Binary struct {
	Machine string   `json:"machine,omitempty"` // as Go names processors; empty means the image's own
	Version string   `json:"version,omitempty"` // of nvcc or CMake, or of the LLVM that wrote the bitcode
	Soname  string   `json:"soname,omitempty"`
	Needed  []string `json:"needed,omitempty"`
	RunPath string   `json:"runpath,omitempty"`
	RPath   string   `json:"rpath,omitempty"`
	Opaque  bool     `json:"opaque,omitempty"` // its dependencies could not be read
}

// binaryTag starts a distilled binary. Kept text never holds a NUL, so the two cannot be confused.
const binaryTag = "\x00"

// Encode gives the distilled form.
func (b Binary) Encode() []byte {
	encoded, _ := json.Marshal(b) //nolint:errchkjson // strings always encode
	return append([]byte(binaryTag), encoded...)
}

// AsBinary decodes distilled content. It reports false for text.
func AsBinary(content []byte) (Binary, bool) {
	var b Binary
	encoded, ok := bytes.CutPrefix(content, []byte(binaryTag))
	return b, ok && json.Unmarshal(encoded, &b) == nil
}
