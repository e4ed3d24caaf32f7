package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"syscall"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/config"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/recipes"
	"github.com/gpuroot/gpuroot/recipes/buildkit"
)

// exitStatus is an exit code. As an error it ends a command whose output has said why.
type exitStatus int

const (
	statusOK exitStatus = iota
	statusFails
	statusUsage
	statusUnreadable

	statusInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func (s exitStatus) asError() error {
	if s == statusOK {
		return nil
	}
	return s
}

var errInterrupted = errors.New("interrupted")

type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

func statusOf(err error) exitStatus {
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return status
	}
	switch {
	case errors.Is(err, errInterrupted):
		return statusInterrupted
	case is[usageError](err), is[images.UsageError](err), is[layout.ChoiceError](err), is[recipes.Refusal](err), is[*config.Error](err):
		return statusUsage
	case is[*buildkit.StepFailure](err):
		return statusFails
	}
	return statusUnreadable
}

// withNextStep ends an error from the system, which cannot know it, with what to do.
func withNextStep(err error) string {
	text := strings.ReplaceAll(err.Error(), "\n", "; ")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return text + "; check the path"
	case errors.Is(err, fs.ErrPermission):
		return text + "; check who owns it"
	case errors.Is(err, syscall.ENOSPC):
		return text + "; free some space, or point TMPDIR at a larger disk"
	case is[*net.OpError](err), is[*net.DNSError](err):
		return text + "; check the name, the network and HTTPS_PROXY"
	case strings.Contains(text, "_UNKNOWN: "):
		return text + "; check the image's name and tag"
	}
	return text
}
