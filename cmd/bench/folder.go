package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// expectedFile is written last, so a kept folder that has it is whole.
const expectedFile = "expected.json"

// statementFile is the busiest wallet's, in a kept folder that has imported it.
const statementFile = "statement.csv"

// folder is a data folder, with the history that is sent to it.
type folder struct {
	binary, dir string
	history     simulator.Options
	// size is about how many deliveries that has.
	size int
	want expected
}

// files is a folder for what goes with the ledger, such as its statements.
func (f *folder) files() string { return f.dir + "-files" }

// remove frees the disk before the section ends.
func (f *folder) remove() { stopOn(errors.Join(os.RemoveAll(f.dir), os.RemoveAll(f.files()))) }

func (f *folder) firstDay() string { return f.history.Start.Format(time.DateOnly) }

// emptyFolder makes a ledger with the default settings, but for a metrics port of its own.
func (b *bench) emptyFolder(history simulator.Options) *folder {
	config := history.Config() + "\n[metrics]\nlisten = \"127.0.0.1:0\"\n"
	f := &folder{binary: b.binary, dir: must(os.MkdirTemp(b.scratch, "data")), history: history, size: history.Deliveries}
	stopOn(os.WriteFile(filepath.Join(f.dir, "lastro.toml"), []byte(config), 0o600))
	return f
}

// The ledgers that several sections use. They have correct books, and their logs must not be added to.

// bare is a year's deliveries, one to a frame.
func (b *bench) bare(ctx context.Context, deliveries int) *folder {
	return b.delivered(ctx, "year", yearOf(b.seed, deliveries), deliveries)
}

// worked is that year with its statements, orders, decisions and closes.
func (b *bench) worked(ctx context.Context, deliveries int) *folder {
	return b.kept(ctx, "worked", yearOf(b.seed, deliveries), deliveries, func() *folder {
		f := b.copyOf(ctx, b.bare(ctx, deliveries))
		f.work(ctx)
		return f
	})
}

func (b *bench) delivered(ctx context.Context, name string, history simulator.Options, size int) *folder {
	return b.kept(ctx, name, history, size, func() *folder {
		f := b.emptyFolder(history)
		f.deliverSingly(ctx)
		return f
	})
}

// kept returns the ledger of a name and size, and has it made if there is none.
func (b *bench) kept(ctx context.Context, name string, history simulator.Options, size int, fill func() *folder) *folder {
	f := &folder{binary: b.binary, dir: filepath.Join(b.keep, fmt.Sprintf("%s-%d-seed-%d", name, size, b.seed)), history: history, size: size}
	path := filepath.Join(f.dir, expectedFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		b.say("  making the ledger %s", filepath.Base(f.dir))
		made := fill()
		stopOn(errors.Join(os.RemoveAll(f.dir), os.RemoveAll(filepath.Join(made.dir, expectedFile))))
		execute(ctx, "mv", made.dir, f.dir) // it may be on another disk
		stopOn(os.WriteFile(path, must(json.Marshal(made.want)), 0o600))
	}
	f.want = decode[expected](must(os.ReadFile(path)))
	f.check(ctx)
	return f
}

// copyOf returns a copy of a ledger, which may be added to.
func (b *bench) copyOf(ctx context.Context, original *folder) *folder {
	f := *original
	f.dir = must(os.MkdirTemp(b.scratch, "data"))
	execute(ctx, "cp", "-a", original.dir+"/.", f.dir)
	syscall.Sync() // or the next command's syncs would pay for the copy
	return &f
}

// run measures a command of Lastro on the ledger. The differences that reconcile finds are no failure: some are planted.
func (f *folder) run(ctx context.Context, stdout io.Writer, args ...string) usage {
	used, err := measure(ctx, stdout, f.binary, append([]string{"--data", f.dir}, args...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 3 && args[0] == "reconcile" {
		return used
	}
	return must(used, err)
}

// ask is run for a command whose JSON must pass a check.
func (f *folder) ask(ctx context.Context, check func([]byte), args ...string) usage {
	var printed bytes.Buffer
	used := f.run(ctx, &printed, append(args, "--format", "json")...)
	during(args[0], func() { check(printed.Bytes()) })
	return used
}

// answer is what a command prints as JSON, where its cost does not matter.
func (f *folder) answer(ctx context.Context, args ...string) (printed []byte) {
	f.ask(ctx, func(text []byte) { printed = text }, args...)
	return printed
}

func decode[T any](text []byte) (value T) {
	stopOn(json.Unmarshal(text, &value))
	return value
}

// check fails unless the books have every delivery, and the simulator's balances.
func (f *folder) check(ctx context.Context) {
	f.ask(ctx, f.want.Final.checkBalances, "balances")
	if booked := f.booked(ctx); booked != f.want.Deliveries {
		stopf("%d deliveries were acknowledged, but the books have %d", f.want.Deliveries, booked)
	}
}

// diskRow measures the blocks that the whole data folder takes.
func (f *folder) diskRow(when string) row {
	var total int64
	stopOn(filepath.Walk(f.dir, func(_ string, file fs.FileInfo, err error) error {
		if err == nil {
			total += file.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	}))
	each := int(total) / f.want.Deliveries
	return row{
		work: "Disk, log and books, " + when, figure: number(each) + " bytes a delivery",
		target: "under 1,000 bytes", result: judge(each < 1000),
	}
}
