// Package buildkit reaches a BuildKit daemon and solves Dockerfiles on it.
package buildkit

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/containerd/log"
	"github.com/moby/buildkit/client"

	// These register the address schemes of their names.
	_ "github.com/moby/buildkit/client/connhelper/dockercontainer"
	_ "github.com/moby/buildkit/client/connhelper/kubepod"
	_ "github.com/moby/buildkit/client/connhelper/podmancontainer"
	_ "github.com/moby/buildkit/client/connhelper/ssh"
)

// DockerAddress is the address that stands for the BuildKit inside Docker's daemon.
const DockerAddress = "docker"

// answerWithin bounds the wait for a builder's first answer.
const answerWithin = 20 * time.Second

// Reach says which builder to use.
type Reach struct {
	Address string // "" looks for one
	TLSDir  string // holds ca.pem, and cert.pem and key.pem if the daemon asks for them

	Sockets  []string // where a running buildkitd may listen
	StateDir string   // where a private buildkitd keeps its cache
}

// UsualSockets are where buildkitd listens by default, for this user and for root.
func UsualSockets() []string {
	sockets := []string{"/run/buildkit/buildkitd.sock"}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		sockets = slices.Insert(sockets, 0, filepath.Join(dir, "buildkit/buildkitd.sock"))
	}
	return sockets
}

// Builder is a connection to BuildKit.
type Builder struct {
	Address string

	client *client.Client
	daemon *Daemon // set if it is ours to stop
}

// Connect reaches the builder at the address. With none it tries a running buildkitd, then Docker's own BuildKit,
// then starts a private buildkitd from PATH, which Close stops.
func Connect(ctx context.Context, reach Reach) (*Builder, error) {
	if reach.Address != "" {
		return dial(ctx, reach.Address, reach.TLSDir)
	}
	var candidates, passedOver []string
	for _, socket := range reach.Sockets {
		if _, err := os.Stat(socket); err == nil {
			candidates = append(candidates, "unix://"+socket)
		}
	}
	if _, err := exec.LookPath("docker"); err == nil {
		candidates = append(candidates, DockerAddress)
	}
	for _, address := range candidates {
		builder, err := dial(ctx, address, "")
		if err == nil {
			return builder, nil
		}
		log.G(ctx).Debugf("passing over a builder: %v", err)
		passedOver = append(passedOver, err.Error())
	}
	program, err := exec.LookPath("buildkitd")
	if err != nil {
		return nil, errors.New(strings.Join(append(passedOver,
			"no builder was found: start Docker 23 or later, put buildkitd and runc on PATH, or pass --builder ADDRESS"), "; "))
	}
	daemon, err := Start(ctx, program, reach.StateDir)
	if err != nil {
		return nil, err
	}
	builder, err := dial(ctx, daemon.Address, "")
	if err != nil {
		return nil, errors.Join(err, daemon.Stop())
	}
	builder.daemon = daemon
	return builder, nil
}

func dial(ctx context.Context, address, tlsDir string) (*Builder, error) {
	target, options := address, tlsOptions(address, tlsDir)
	var err error
	if address == DockerAddress {
		target = ""
		options, err = dockerOptions(ctx)
	}
	var connection *client.Client
	if err == nil {
		connection, err = client.New(ctx, target, options...)
	}
	if err == nil {
		asking, cancel := context.WithTimeout(ctx, answerWithin)
		defer cancel()
		if _, err = connection.ListWorkers(asking); err != nil {
			err = errors.Join(err, connection.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the builder %s: %w", address, err)
	}
	return &Builder{Address: address, client: connection}, nil
}

func tlsOptions(address, dir string) []client.ClientOpt {
	if dir == "" {
		return nil
	}
	host, _, _ := net.SplitHostPort(strings.TrimPrefix(address, "tcp://"))
	options := []client.ClientOpt{client.WithServerConfig(host, filepath.Join(dir, "ca.pem"))}
	if _, err := os.Stat(filepath.Join(dir, "cert.pem")); err == nil {
		options = append(options, client.WithCredentials(filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")))
	}
	return options
}

// Close ends the connection, and stops the daemon if Connect started it.
func (b *Builder) Close() error {
	err := b.client.Close()
	if b.daemon != nil {
		err = errors.Join(err, b.daemon.Stop())
	}
	return err
}
