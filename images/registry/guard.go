package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"time"
)

// errStalled is not a timeout to the retrying transport, so that a silent registry costs one wait and not five.
var errStalled = errors.New("the registry stalled")

// guard sits under every request, redirects included. It enforces the rule on plain HTTP and ends stalled reads.
type guard struct {
	next     http.RoundTripper
	insecure bool
	stall    time.Duration
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "http" && !g.insecure && !IsLoopback(request.URL.Host) {
		return nil, fmt.Errorf("%s would be reached over plain HTTP; pass --insecure to allow that", request.URL.Host)
	}
	if address, err := netip.ParseAddr(request.URL.Hostname()); err == nil && address.IsLinkLocalUnicast() {
		return nil, fmt.Errorf("%s is a link-local address, not a registry", request.URL.Host)
	}
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		return g.next.RoundTrip(request)
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(g.stall, func() { cancel(fmt.Errorf("%w: nothing arrived for %v", errStalled, g.stall)) })
	response, err := g.next.RoundTrip(request.WithContext(ctx))
	timer.Stop()
	if err != nil {
		cancel(err)
		return nil, context.Cause(ctx)
	}
	response.Body = &watchedBody{ReadCloser: response.Body, timer: timer, stall: g.stall, cancel: cancel}
	return response, nil
}

// watchedBody counts only the time spent waiting in Read, so a slow consumer is not taken for a stall.
type watchedBody struct {
	io.ReadCloser

	timer  *time.Timer
	stall  time.Duration
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.stall)
	defer b.timer.Stop()
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
