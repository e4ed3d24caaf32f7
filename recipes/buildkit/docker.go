package buildkit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"

	"github.com/docker/cli/cli/connhelper/commandconn"
	"github.com/moby/buildkit/client"

	"github.com/gpuroot/gpuroot/layout/version"
)

// oldestDocker is the first release whose BuildKit reads the here-documents in a recipe.
const oldestDocker = 23

// dockerOptions reach the BuildKit inside Docker through the docker command, which knows the user's context.
func dockerOptions(ctx context.Context) ([]client.ClientOpt, error) {
	answer, err := exec.CommandContext(ctx, "docker", "version", "--format", "{{.Server.Version}}").CombinedOutput()
	if err != nil {
		return nil, errors.New(strings.TrimSpace(string(answer)))
	}
	if have := version.Find(string(answer)); !have.AtLeast(oldestDocker) {
		return nil, fmt.Errorf("its release %s is older than %d", have, oldestDocker)
	}
	return []client.ClientOpt{
		client.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return upgrade(ctx, "/grpc", "h2c", nil) }),
		client.WithSessionDialer(func(ctx context.Context, protocol string, header map[string][]string) (net.Conn, error) {
			return upgrade(ctx, "/session", protocol, header)
		}),
	}, nil
}

// upgrade turns one request to Docker's API into a raw connection.
func upgrade(ctx context.Context, path, protocol string, header http.Header) (net.Conn, error) {
	connection, err := commandconn.New(context.WithoutCancel(ctx), "docker", "system", "dial-stdio")
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://docker"+path, nil)
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	if header != nil {
		request.Header = header.Clone()
	}
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", protocol)
	if err := request.Write(connection); err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	reader := bufio.NewReader(connection)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the connection
	if err == nil && response.StatusCode != http.StatusSwitchingProtocols {
		err = fmt.Errorf("the Docker daemon answered %s", response.Status)
	}
	if err != nil {
		return nil, errors.Join(err, connection.Close())
	}
	return bufferedConn{Conn: connection, reader: reader}, nil
}

// bufferedConn keeps what was read past the response's header.
type bufferedConn struct {
	net.Conn

	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
