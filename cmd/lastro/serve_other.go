//go:build !linux

package main

import (
	"context"
	"os"
	"os/exec"
)

func thisProgram(ctx context.Context, args ...string) *exec.Cmd {
	program, _ := os.Executable() // without it, the start fails
	return exec.CommandContext(ctx, program, args...)
}
