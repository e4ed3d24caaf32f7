package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/containerd/log"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// A download is given up after this many breaks in a row with less than realProgress between them.
const (
	maxBreaks    = 3
	realProgress = 64 << 10
)

// Blob downloads a blob of the repository, after [Client.Get]. A broken download goes on where it stopped.
// The caller checks the digest.
func (c *Client) Blob(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error) {
	repository := c.Ref.Context()
	address := url.URL{
		Scheme: "https", // the transport switches to whatever the registry answered on
		Host:   repository.RegistryStr(),
		Path:   fmt.Sprintf("/v2/%s/blobs/%s", repository.RepositoryStr(), blob.Digest),
	}
	d := &download{open: func(offset int64) (io.ReadCloser, error) {
		if offset > 0 {
			log.G(ctx).Debugf("resuming %s at byte %d", blob.Digest, offset)
		}
		body, err := c.fetchFrom(ctx, address.String(), offset)
		return body, c.explain(err)
	}}
	var err error
	if d.body, err = d.open(0); err != nil {
		return nil, err
	}
	return d, nil
}

func (c *Client) fetchFrom(ctx context.Context, address string, offset int64) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := (&http.Client{Transport: c.transport}).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // the address may be a signed one
	} else if err != nil {
		return nil, err
	}
	err = transport.CheckError(response, http.StatusOK, http.StatusPartialContent)
	switch given := response.Header.Get("Content-Range"); {
	case err != nil:
	case response.StatusCode == http.StatusOK: // the registry ignores ranges
		_, err = io.CopyN(io.Discard, response.Body, offset)
	case !strings.HasPrefix(given, fmt.Sprintf("bytes %d-", offset)):
		err = fmt.Errorf("asked for byte %d on, the registry sent %q", offset, given)
	}
	if err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response.Body, nil
}

type download struct {
	open      func(offset int64) (io.ReadCloser, error)
	body      io.ReadCloser
	offset    int64
	lastBreak int64
	breaks    int
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	d.offset += int64(n)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if d.offset-d.lastBreak >= realProgress {
		d.breaks = 0
	}
	d.lastBreak = d.offset
	if d.breaks++; d.breaks == maxBreaks {
		return n, fmt.Errorf("the download broke off %d times near byte %d: %w", maxBreaks, d.offset, err)
	}
	resumed, resumeErr := d.open(d.offset)
	if resumeErr != nil {
		return n, fmt.Errorf("the download broke off at byte %d and could not go on: %w", d.offset, resumeErr)
	}
	_ = d.body.Close() // it has failed already
	d.body = resumed
	return n, nil
}

func (d *download) Close() error { return d.body.Close() }
