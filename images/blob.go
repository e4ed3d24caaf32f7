package images

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// blobOpener gives the stored bytes of a blob, unchecked.
type blobOpener func(context.Context, v1.Descriptor) (io.ReadCloser, error)

// openVerified opens a blob whose reader ends in an error, not io.EOF, unless size and digest are right.
func openVerified(ctx context.Context, open blobOpener, want v1.Descriptor) (io.ReadCloser, error) {
	hasher, err := v1.Hasher(want.Digest.Algorithm)
	if err != nil {
		return nil, err
	}
	blob, err := open(ctx, want)
	if err != nil {
		return nil, err
	}
	return &verifier{ReadCloser: blob, cancelled: ctx.Err, want: want, hasher: hasher}, nil
}

type verifier struct {
	io.ReadCloser

	cancelled func() error
	want      v1.Descriptor
	hasher    hash.Hash
	read      int64
}

func (v *verifier) Read(p []byte) (int, error) {
	if err := v.cancelled(); err != nil {
		return 0, err
	}
	n, err := v.ReadCloser.Read(p)
	v.hasher.Write(p[:n])
	v.read += int64(n)
	switch {
	case v.read > v.want.Size:
		return n, fmt.Errorf("the blob is longer than the %d bytes that its manifest gives", v.want.Size)
	case !errors.Is(err, io.EOF):
		return n, err
	case v.read < v.want.Size:
		return n, fmt.Errorf("the blob is cut short: %d of %d bytes", v.read, v.want.Size)
	}
	if got := hex.EncodeToString(v.hasher.Sum(nil)); got != v.want.Digest.Hex {
		return n, fmt.Errorf("the blob does not match its digest: its content is %s:%.12s", v.want.Digest.Algorithm, got)
	}
	return n, io.EOF
}
