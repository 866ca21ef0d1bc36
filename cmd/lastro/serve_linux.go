package main

import (
	"context"
	"os/exec"
	"syscall"
)

// thisProgram runs the very program that is running, even after an upgrade has replaced its file.
// The kernel kills it, suspended or not, when the thread that started it ends.
func thisProgram(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "/proc/self/exe", args...)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}
