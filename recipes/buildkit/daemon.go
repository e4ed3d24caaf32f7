package buildkit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Daemon is a buildkitd that this process started. It listens on a socket that only this user can reach.
type Daemon struct {
	Address string

	process *os.Process
	runDir  string
	exited  chan struct{}
}

// Start runs a buildkitd with its cache in stateDir, and waits until it listens.
func Start(ctx context.Context, program, stateDir string, flags ...string) (*Daemon, error) {
	runDir, err := os.MkdirTemp("", "gpuroot-buildkit-")
	if err != nil {
		return nil, err
	}
	socket, logName := filepath.Join(runDir, "socket"), filepath.Join(runDir, "log")
	logFile, err := os.Create(logName)
	if err != nil {
		return nil, err
	}
	defer logFile.Close()
	d := &Daemon{Address: "unix://" + socket, runDir: runDir, exited: make(chan struct{})}
	args := append([]string{"--root", stateDir, "--addr", d.Address, "--containerd-worker=false", "--otel-socket-path", filepath.Join(runDir, "otel")}, flags...)
	command := exec.CommandContext(context.WithoutCancel(ctx), program, args...)
	command.Stdout, command.Stderr = logFile, logFile
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must reach the solve first, so that it ends cleanly
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(runDir))
	}
	d.process = command.Process
	go func() {
		_ = command.Wait() // the log has the reason
		close(d.exited)
	}()
	for deadline := time.After(time.Minute); ; {
		if text, _ := os.ReadFile(logName); strings.Contains(string(text), "running server on "+socket) {
			return d, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-ctx.Done():
		case <-deadline:
		case <-d.exited:
		}
		text, _ := os.ReadFile(logName)
		return nil, errors.Join(fmt.Errorf("%s did not start (it needs root and runc): %s", program, lastLine(string(text))), d.Stop())
	}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}

// Stop ends the daemon and removes its socket.
func (d *Daemon) Stop() error {
	_ = d.process.Signal(syscall.SIGTERM) // it may have ended already
	select {
	case <-d.exited:
	case <-time.After(15 * time.Second):
		_ = d.process.Kill()
		<-d.exited
	}
	return os.RemoveAll(d.runDir)
}
