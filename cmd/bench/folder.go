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

// folder is a data folder, with the history that is sent to it.
type folder struct {
	binary, dir string
	history     simulator.Options
	want        expected
}

// files is a folder for what goes with the ledger, such as its statements.
func (f *folder) files() string { return f.dir + "-files" }

// remove frees the disk before the section ends.
func (f *folder) remove() { stopOn(errors.Join(os.RemoveAll(f.dir), os.RemoveAll(f.files()))) }

func (f *folder) firstDay() string { return f.history.Start.Format(time.DateOnly) }

// emptyFolder makes a ledger with the default settings, but for a metrics port of its own.
func (b *bench) emptyFolder(deliveries int) *folder {
	config := simulator.Config() + "\n[metrics]\nlisten = \"127.0.0.1:0\"\n"
	f := &folder{binary: b.binary, dir: must(os.MkdirTemp(b.scratch, "data")), history: historyOf(b.seed, deliveries)}
	stopOn(os.WriteFile(filepath.Join(f.dir, "lastro.toml"), []byte(config), 0o600))
	return f
}

func (b *bench) keptDir(deliveries int) string {
	return filepath.Join(b.keep, fmt.Sprintf("seed-%d-deliveries-%d", b.seed, deliveries))
}

// filled returns a ledger of that size with correct books, and fills one if none is kept.
// Its log must not be added to.
func (b *bench) filled(ctx context.Context, deliveries int) *folder {
	f := &folder{binary: b.binary, dir: b.keptDir(deliveries), history: historyOf(b.seed, deliveries)}
	path := filepath.Join(f.dir, expectedFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		b.fill(ctx, deliveries)
	}
	f.want = decode[expected](must(os.ReadFile(path)))
	f.check(ctx)
	return f
}

// fill sends a history to `lastro ingest`, checks the books that it gives, and keeps the ledger.
func (b *bench) fill(ctx context.Context, deliveries int) (result intake) {
	b.say("  sending %s deliveries to lastro ingest", number(deliveries))
	f, kept := b.emptyFolder(deliveries), b.keptDir(deliveries)
	result.server = f.running(ctx, []string{"ingest"}, func(ctx context.Context, s server) { result.receive(ctx, f, s, func() {}) })
	f.check(ctx)
	stopOn(os.RemoveAll(kept))
	execute(ctx, "mv", f.dir, kept) // it may be on another disk
	stopOn(os.WriteFile(filepath.Join(kept, expectedFile), must(json.Marshal(f.want)), 0o600))
	return result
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
