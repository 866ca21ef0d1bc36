//go:build linux

package faults

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/projector/books"
)

// folderTrial has the faults that befall a data folder while serve runs on it. The providers must see none of them.
type folderTrial struct {
	*trial
	*machine
	serve, follower *process
	imports         int
}

func (f *folderTrial) faults() []fault {
	quietly := func(inflict func()) func() { return func() { f.unnoticed(inflict) } }
	// Unlike serve, project --follow ends when it meets a damaged log.
	alone := func(inflict func()) func() {
		return func() {
			f.kill(f.follower)
			f.projectors = []*process{f.serve}
			inflict()
			f.follower.start()
			f.projectors = append(f.projectors, f.follower)
		}
	}
	return []fault{
		{name: "crash the books' process", times: 2, inflict: quietly(f.crashBooks)},
		{name: "kill serve while its second process is suspended", times: 1, inflict: f.orphanBooks},
		{name: "suspend an import as it writes", times: 1, slow: true, inflict: quietly(f.suspendImport)},
		{name: "suspend a rebuild", times: 1, slow: true, inflict: quietly(f.suspendRebuild)},
		{name: "replace log/", times: 1, inflict: alone(quietly(f.replaceLog))},
		{name: "remove run/, spool/ or the mark", times: 1, inflict: quietly(f.removeSomething)},
		{name: "damage the books", times: 1, slow: true, inflict: quietly(f.damageBooks)},
		{name: "damage the log and restore it", times: 1, slow: true, inflict: alone(f.damageAndRestore)},
		{name: "run commands as root", times: 1, needsUsers: true, inflict: quietly(f.runAsRoot)},
	}
}

// booksProcess returns the id of serve's one child.
func (p *process) booksProcess() (pid int) {
	await(p.t, "the books' process", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.running.Process.Pid))
		for _, thread := range threads {
			children, _ := os.ReadFile(thread)
			if id, err := strconv.Atoi(strings.TrimSpace(string(children))); err == nil {
				pid = id
			}
		}
		return pid != 0
	})
	return pid
}

// crashBooks ends it as a panic would, or as the kernel does when memory runs out.
func (f *folderTrial) crashBooks() {
	before := f.serve.booksProcess()
	require.NoError(f.t, syscall.Kill(before, pick(f.trial, []syscall.Signal{syscall.SIGABRT, syscall.SIGKILL})))
	f.kills["books"]++
	await(f.t, "another process for the books", func() bool { return f.serve.booksProcess() != before })
	f.awaitBooked()
}

// orphanBooks checks that it goes with serve, or it would keep the console's port from the next one.
func (f *folderTrial) orphanBooks() {
	orphan := f.serve.booksProcess()
	require.NoError(f.t, syscall.Kill(orphan, syscall.SIGSTOP))
	f.crash(f.serve)
	await(f.t, "the suspended process to end", func() bool {
		_, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", orphan))
		return err != nil
	})
}

// awaitBooked waits until the books, with no command's help, have come further.
func (f *folderTrial) awaitBooked() {
	position := func() uint64 {
		path, _ := books.Current(f.path("books"))
		summary, _ := books.ReadSummary(f.t.Context(), path) // zero between two sets of books
		return uint64(summary.Position)
	}
	var before uint64
	await(f.t, "the books to go on", func() bool {
		now := position()
		if before == 0 {
			before = now
		}
		return now > before
	})
}

// writesBooks reports whether a process has SQLite's write lock, which is byte 120 of the shared-memory file.
func (m *machine) writesBooks(pid int) bool {
	path, _ := books.Current(m.path("books"))
	file, err := os.Open(path + "-shm")
	if err != nil {
		return false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: 120, Len: 1}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK && int(lock.Pid) == pid
}

// suspendWhen suspends a command at a moment when the condition holds. It returns false if the command ended first.
func (p *process) suspendWhen(holds func() bool) bool {
	for {
		select {
		case <-p.exited:
			return false
		default:
		}
		if holds() && p.running.Process.Signal(syscall.SIGSTOP) == nil {
			if time.Sleep(20 * time.Millisecond); holds() {
				return true
			}
			_ = p.running.Process.Signal(syscall.SIGCONT) // it may have ended
		}
		time.Sleep(200 * time.Microsecond)
	}
}

func (f *folderTrial) suspendImport() {
	t, source := f.t, simulator.Sources()[0]
	for caught := false; !caught; {
		f.imports++
		var statement strings.Builder
		statement.WriteString("date,id,amount\n")
		for line := range 3000 {
			fmt.Fprintf(&statement, "2020-01-10,import-%d-line-%d,1.00\n", f.imports, line)
		}
		require.NoError(t, os.WriteFile(f.path("statement.csv"), []byte(statement.String()), 0o644))
		importing := f.launch("import", "statement", f.path("statement.csv"), "--source", source.Name, "--wallet", source.Wallets[0], "--new-wallet")
		if caught = importing.suspendWhen(func() bool { return f.writesBooks(importing.running.Process.Pid) }); caught {
			f.balances()
			f.awaitBooked()
			importing.signal(syscall.SIGCONT)
		}
		<-importing.exited
		require.Zero(t, importing.running.ProcessState.ExitCode(), importing.printed())
		require.NoError(t, os.Remove(f.path("statement.csv")))
	}
}

func (f *folderTrial) suspendRebuild() {
	first := f.launch("rebuild")
	databases := func() int {
		found, _ := filepath.Glob(f.path("books/*.db"))
		return len(found)
	}
	if first.suspendWhen(func() bool { return databases() > 1 }) {
		f.expect(0, "rebuild")
		first.signal(syscall.SIGCONT)
	}
	<-first.exited
	f.awaitBooked()
}

// replaceLog puts nothing or an old copy in the place of log/, and later the real one back.
func (f *folderTrial) replaceLog() {
	t := f.t
	stale := f.random.IntN(2) == 0
	if stale {
		require.NoError(t, os.CopyFS(f.path("copy"), os.DirFS(f.path("log"))))
		f.handOver(f.path("copy"))
		f.awaitService()
	}
	require.NoError(t, os.Rename(f.path("log"), f.path("real")))
	if stale {
		require.NoError(t, os.Rename(f.path("copy"), f.path("log")))
	}
	f.awaitLog(false)
	f.awaitService()
	if stale {
		require.NoError(t, os.Rename(f.path("log"), f.path("copy")))
	}
	require.NoError(t, os.Rename(f.path("real"), f.path("log")))
	require.NoError(t, os.RemoveAll(f.path("copy")))
	f.awaitLog(true)
}

func (f *folderTrial) removeSomething() {
	if err := os.Rename(f.path(pick(f.trial, []string{"run", "spool", "log.mark"})), f.path("old")); !errors.Is(err, fs.ErrNotExist) {
		require.NoError(f.t, err)
	}
	require.NoError(f.t, os.RemoveAll(f.path("old")))
	await(f.t, "the mark to be back", func() bool {
		info, err := os.Stat(f.path("log.mark"))
		return err == nil && info.Size() > 0
	})
	f.balances()
}

func (f *folderTrial) damageBooks() {
	t := f.t
	f.expect(0, "rebuild")
	path, err := books.Current(f.path("books"))
	require.NoError(t, err)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	info, err := file.Stat()
	require.NoError(t, err)
	_, err = file.WriteAt(make([]byte, info.Size()/2/pageBytes*pageBytes), info.Size()/4/pageBytes*pageBytes)
	require.NoError(t, err)
	f.expect(0, "journal", "--format", "csv")
	after, err := books.Current(f.path("books"))
	require.NoError(t, err)
	require.NotEqual(t, path, after, "the books were rebuilt")
}

// damageAndRestore spoils what a backup has, while later deliveries are only in the damaged log. Half the restores are killed and run again.
func (f *folderTrial) damageAndRestore() {
	t := f.t
	f.expect(0, "backup", f.path("backup"))
	f.awaitService()
	file, err := os.OpenFile(f.path(blockFile), os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteAt(make([]byte, 512), f.random.Int64N(4096))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	if f.random.IntN(2) == 0 {
		f.crash(f.serve)
		f.awaitService()
	}
	f.unnoticed(func() {
		restoring := f.launch("restore", f.path("backup"))
		if f.random.IntN(2) == 0 {
			f.linger(time.Second)
			_ = restoring.running.Process.Kill() // it may have finished
		}
		if <-restoring.exited; restoring.running.ProcessState.ExitCode() != 0 {
			again := f.try("restore", f.path("backup"))
			require.True(t, again.status == 0 || strings.Contains(again.stderr, "already holds records"), again.stderr)
		}
		f.awaitLog(true)
		f.balances()
	})
	kept, _ := filepath.Glob(f.path("log/before-restore-*"))
	require.Len(t, kept, 1)
	require.NoError(t, os.RemoveAll(kept[0]))
	require.NoError(t, os.Remove(f.path("backup")))
}

func (f *folderTrial) runAsRoot() {
	root := *f.machine
	root.user = 0
	root.expect(0, pick(f.trial, []string{"status", "checkpoint", "project"}))
	f.requireOwned()
}

// requireOwned fails if the data folder holds anything that is not its user's.
func (m *machine) requireOwned() {
	require.NoError(m.t, filepath.WalkDir(m.dir, func(path string, _ fs.DirEntry, _ error) error {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil && stat.Uid != m.user { // one that has just gone is nobody's
			return fmt.Errorf("%s belongs to user %d", path, stat.Uid)
		}
		return nil
	}))
}
