//go:build linux

package faults

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lastro-ledger/lastro/ingest/eventlog/clustertest"
)

var (
	long = flag.Bool("long", false, "run the long form: 1,000 faults, and a two-minute outage")
	seed = flag.Uint64("seed", 1, "decides the deliveries, the order of the faults and their victims")
)

// The tests run in a child process, which learns from these where the binary is and whether it has namespaces of its own.
const (
	binaryVariable   = "LASTRO_FAULTS_BINARY"
	isolatedVariable = "LASTRO_FAULTS_ISOLATED"
)

func TestMain(m *testing.M) {
	clustertest.Main()
	flag.Parse()
	var err error
	if os.Getenv(binaryVariable) == "" && !testing.Short() {
		err = supervise()
	} else if err = furnish(); err == nil {
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func isolated() bool { return os.Getenv(isolatedVariable) != "" }

// hasUsers reports whether commands can be run as another user.
var hasUsers = sync.OnceValue(func() bool {
	command := exec.Command(os.Getenv(binaryVariable), "version")
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: serviceUser, Gid: serviceUser}}
	return command.Run() == nil
})

const (
	serviceUser  = 4321
	noUsers      = "only root can run commands as two users"
	noNamespaces = "this machine does not allow the namespaces in which to mount a disk"
)

// supervise builds the binary and runs the tests, where it is allowed, in new namespaces.
// However they end, the kernel then removes every process and mount that they made.
func supervise() error {
	runtime.LockOSThread() // Pdeathsig follows the thread
	dir, err := os.MkdirTemp("", "faults")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	users := 1
	if os.Getuid() == 0 {
		users, err = 1<<16, os.Chmod(dir, 0o755)
	}
	if err != nil {
		return err
	}
	binary := filepath.Join(dir, "lastro")
	if output, err := exec.Command("go", "build", "-o", binary, "..").CombinedOutput(); err != nil {
		return fmt.Errorf("build the binary: %w\n%s", err, output)
	}

	child := func(isolate bool, args ...string) *exec.Cmd {
		command := exec.Command(os.Args[0], args...)
		command.Env = append(os.Environ(), binaryVariable+"="+binary, "TMPDIR="+dir)
		command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		if isolate {
			command.Env = append(command.Env, isolatedVariable+"=yes")
			command.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWNET
			command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: users}}
			command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: users}}
			command.SysProcAttr.GidMappingsEnableSetgroups = users > 1
		}
		return command
	}
	allowed := child(true, "-test.run=^$").Run() == nil
	tests := child(allowed, os.Args[1:]...)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

// furnish gives new namespaces their /proc and their loopback, where no other program can take a dead process's port.
func furnish() error {
	if !isolated() {
		return nil
	}
	socket, socketErr := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	loopback, nameErr := unix.NewIfreq("lo")
	if err := errors.Join(socketErr, nameErr); err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback.SetUint16(unix.IFF_UP)
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback), unix.Mount("proc", "/proc", "proc", 0, ""))
}

// begin starts a test. It lists the source folders, since go test would otherwise
// reuse a cached result after a change to code that only the binary imports.
func begin(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real processes for most of a minute")
	}
	t.Parallel()
	_ = filepath.WalkDir("../../..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), ".git") && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
}
