package distill

import (
	"io"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
)

const bitcodeMagic = "BC\xc0\xde"

// distillBitcode keeps the version of the LLVM that wrote a file, since an older LLVM cannot read it.
func distillBitcode(r io.Reader) ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(r, 256))
	return Binary{Machine: Bitcode, Version: version.Find(producer(head)).String()}.Encode(), err
}

// producer reads the string, such as "LLVM19.1.7", that opens the identification block.
// LLVM always writes that block first and with one abbreviation, so the string's length is at a fixed bit.
func producer(head []byte) string {
	const (
		blockStart = "\x35\x14\x00\x00"
		lengthBit  = 12*8 + 32
		char6      = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
	)
	if !strings.HasPrefix(string(head), bitcodeMagic+blockStart) {
		return ""
	}
	sixBits := func(at int) int {
		value := 0
		for i := range 6 {
			if bit := at + i; bit/8 < len(head) {
				value |= int(head[bit/8]>>(bit%8)&1) << i
			}
		}
		return value
	}
	var text strings.Builder
	for i := range sixBits(lengthBit) {
		text.WriteByte(char6[sixBits(lengthBit+6*(i+1))])
	}
	if !strings.HasPrefix(text.String(), "LLVM") {
		return ""
	}
	return text.String()
}
