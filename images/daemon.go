package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Docker and Podman are reached through their own commands, which know the user's contexts, sockets and storage.

func openDaemon(ctx context.Context, location Location, options Options) (content, error) {
	saved, writer := io.Pipe()
	defer saved.Close()
	go func() {
		writer.CloseWithError(runEngine(ctx, location.Scheme, nil, writer, "image", "save", location.Name))
	}()
	return openStream(ctx, saved, Location{}, options)
}

type daemonDest struct {
	engine Scheme
	tag    name.Tag
}

func newDaemonDest(location Location) (destination, error) {
	tag, err := name.NewTag(location.Name)
	if err != nil {
		return nil, usagef("%q is not a name and tag", location.Name)
	}
	return daemonDest{engine: location.Scheme, tag: tag}, nil
}

func (d daemonDest) check(ctx context.Context) error {
	return runEngine(ctx, d.engine, nil, io.Discard, "version")
}

func (d daemonDest) write(ctx context.Context, artifact Artifact) error {
	image, err := artifact.single()
	if err != nil {
		return err
	}
	archive, writer := io.Pipe()
	defer archive.Close()
	go func() { writer.CloseWithError(tarball.Write(d.tag, image, writer)) }()
	return runEngine(ctx, d.engine, archive, io.Discard, "image", "load")
}

func runEngine(ctx context.Context, engine Scheme, stdin io.Reader, stdout io.Writer, args ...string) error {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, string(engine), args...)
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, &complaint
	err := command.Run()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("the %s command is not on PATH; install it, or use an archive instead", engine)
	case err != nil:
		return fmt.Errorf("%s %s: %s (%w)", engine, strings.Join(args, " "), strings.TrimSpace(complaint.String()), err)
	}
	return nil
}
