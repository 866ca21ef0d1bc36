package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// launchArgument makes this program run another and report its usage. Linux starts a child's
// peak memory at its parent's, and the benchmark holds a million requests. So a fresh, small
// copy of the benchmark is the parent of whatever is measured.
const launchArgument = "launch-and-measure"

// usage is what one run of a program cost.
type usage struct {
	Wall, CPU time.Duration
	PeakBytes int64
}

func (u usage) String() string { return duration(u.Wall) + ", " + size(u.PeakBytes) }

// plus is the cost of one run after another.
func (u usage) plus(next usage) usage {
	return usage{u.Wall + next.Wall, u.CPU + next.CPU, max(u.PeakBytes, next.PeakBytes)}
}

// launchIfAsked does not return if this process is a launcher.
func launchIfAsked() {
	if len(os.Args) < 3 || os.Args[1] != launchArgument {
		return
	}
	const reportDescriptor = 3
	syscall.CloseOnExec(reportDescriptor)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	child := stoppable(ctx, os.Args[2], os.Args[3:]...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	began := time.Now()
	err := child.Run()
	wall := time.Since(began)
	stop()
	state := child.ProcessState
	if state == nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	used := usage{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}
	_ = json.NewEncoder(os.NewFile(reportDescriptor, "usage")).Encode(used) // the parent notices if it is missing
	os.Exit(state.ExitCode())
}

// stoppable returns a command that is asked to stop, not killed, when ctx ends.
func stoppable(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// launch runs a program until it ends, or stops it when ctx does.
func launch(ctx context.Context, stdout, stderr io.Writer, program string, args ...string) (used usage, err error) {
	self, err := os.Executable()
	if err != nil {
		return used, err
	}
	report, reporting, err := os.Pipe()
	if err != nil {
		return used, err
	}
	defer report.Close()
	launcher := stoppable(ctx, self, append([]string{launchArgument, program}, args...)...)
	launcher.Stdout, launcher.Stderr, launcher.ExtraFiles = stdout, stderr, []*os.File{reporting}
	err = launcher.Run()
	reporting.Close()
	if unread := json.NewDecoder(report).Decode(&used); err == nil {
		err = unread
	}
	return used, err
}

// measure runs a program to its end. A nil stdout discards what it prints.
func measure(ctx context.Context, stdout io.Writer, program string, args ...string) (usage, error) {
	var stderr bytes.Buffer
	used, err := launch(ctx, stdout, &stderr, program, args...)
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return used, err
}

// output runs a program that is not being measured, and returns what it prints.
func output(command *exec.Cmd) (string, error) {
	printed, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", filepath.Base(command.Path), err, bytes.TrimSpace(exit.Stderr))
	}
	return string(bytes.TrimSpace(printed)), err
}

// execute is output for a program that must succeed.
func execute(ctx context.Context, program string, args ...string) string {
	return must(output(exec.CommandContext(ctx, program, args...)))
}

// find returns a pattern's group at its first match, or nothing.
func find(pattern string, text []byte) string {
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// findIn is find in a file. One that cannot be read has nothing.
func findIn(path, pattern string) string {
	text, _ := os.ReadFile(path)
	return find(pattern, text)
}
