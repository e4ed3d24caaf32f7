// Package registry reaches image registries: logins, the rule on plain HTTP, retries, and downloads that resume.
package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// Patience bounds the wait for a registry that does not answer properly.
type Patience struct {
	Stall   time.Duration // with no byte received
	Backoff time.Duration // before the first retry; it doubles each time
}

// DefaultPatience gives up on a failing request after about 8 s of waiting, and on a silent one after 30 s.
var DefaultPatience = Patience{Stall: 30 * time.Second, Backoff: 500 * time.Millisecond}

const attempts = 5

var retriedStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// Client is a logged-in connection to one repository.
type Client struct {
	Ref name.Reference

	patience  Patience
	logins    *Logins
	plain     http.RoundTripper
	transport http.RoundTripper
}

// New prepares a client for a reference. It sends nothing.
// Only loopback registries may use plain HTTP, unless insecure is set, which also accepts any certificate.
func New(reference string, insecure bool, patience Patience) (*Client, error) {
	ref, err := name.ParseReference(reference)
	if err == nil && (insecure || IsLoopback(ref.Context().RegistryStr())) {
		ref, err = name.ParseReference(reference, name.Insecure)
	}
	if err != nil {
		return nil, err
	}
	base := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: patience.Stall}).DialContext,
		TLSHandshakeTimeout:   patience.Stall,
		ResponseHeaderTimeout: 10 * patience.Stall,                       // a registry may hash a large upload before it answers
		TLSClientConfig:       &tls.Config{InsecureSkipVerify: insecure}, //nolint:gosec // the user asked for it
		ForceAttemptHTTP2:     true,
		MaxIdleConnsPerHost:   8,
		IdleConnTimeout:       time.Minute,
	}
	plain := guard{next: base, insecure: insecure, stall: patience.Stall}
	return &Client{Ref: ref, patience: patience, logins: NewLogins(), plain: plain}, nil
}

// IsLoopback reports whether a host, with or without a port, is this machine.
func IsLoopback(host string) bool {
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || err == nil && address.IsLoopback()
}

func (c *Client) backoff() remote.Backoff {
	return remote.Backoff{Duration: c.patience.Backoff, Factor: 2, Jitter: 0.1, Steps: attempts}
}

// Get fetches the reference's manifest, and keeps the login for [Client.Blob].
func (c *Client) Get(ctx context.Context) (*remote.Descriptor, error) {
	repository := c.Ref.Context()
	login, err := authn.Resolve(ctx, c.logins, repository)
	if err != nil {
		return nil, err
	}
	retrying := transport.NewRetry(c.plain, transport.WithRetryBackoff(c.backoff()), transport.WithRetryStatusCodes(retriedStatuses...))
	c.transport, err = transport.NewWithContext(ctx, repository.Registry, login, retrying, []string{repository.Scope(transport.PullScope)})
	if err != nil {
		return nil, c.explain(err)
	}
	descriptor, err := remote.Get(c.Ref, remote.WithContext(ctx), remote.WithTransport(c.transport))
	return descriptor, c.explain(err)
}

// CheckPush finds out whether the repository takes uploads, without adding to it.
func (c *Client) CheckPush(ctx context.Context) error {
	return c.explain(remote.CheckPushPermission(c.Ref, c.logins, bound{next: c.plain, rebind: func(r *http.Request) *http.Request {
		return r.WithContext(ctx)
	}}))
}

// Push uploads an image or index. Blobs that the registry has elsewhere are mounted, not sent.
func (c *Client) Push(ctx context.Context, artifact remote.Taggable) error {
	return c.explain(remote.Push(c.Ref, artifact, remote.WithContext(ctx), remote.WithTransport(c.plain),
		remote.WithAuthFromKeychain(c.logins), remote.WithRetryBackoff(c.backoff())))
}

// explain adds the next step to a refused login.
func (c *Client) explain(err error) error {
	var refusal *transport.Error
	if errors.As(err, &refusal) && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden) {
		host := c.Ref.Context().RegistryStr()
		return fmt.Errorf("%w; %s; check the name, or run: docker login %s", err, c.logins.describe(host), host)
	}
	return err
}

// bound gives a context to the requests of a library call that takes none.
type bound struct {
	next   http.RoundTripper
	rebind func(*http.Request) *http.Request
}

func (b bound) RoundTrip(r *http.Request) (*http.Response, error) {
	return b.next.RoundTrip(b.rebind(r))
}
