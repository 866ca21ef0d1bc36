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

func (f *folder) firstDay() string { return f.history.Start.Format(time.DateOnly) }

// emptyFolder makes a ledger with the default settings, but for a metrics port of its own.
func (b *bench) emptyFolder(deliveries int) (*folder, error) {
	dir, err := os.MkdirTemp(b.scratch, "data")
	if err != nil {
		return nil, err
	}
	config := simulator.Config() + "\n[metrics]\nlisten = \"127.0.0.1:0\"\n"
	f := &folder{binary: b.binary, dir: dir, history: historyOf(b.seed, deliveries)}
	return f, os.WriteFile(filepath.Join(dir, "lastro.toml"), []byte(config), 0o600)
}

func (b *bench) keptDir(deliveries int) string {
	return filepath.Join(b.keep, fmt.Sprintf("seed-%d-deliveries-%d", b.seed, deliveries))
}

// filled returns a ledger of that size with correct books, and fills one if none is kept.
// Its log must not be added to.
func (b *bench) filled(ctx context.Context, deliveries int) (*folder, error) {
	f := &folder{binary: b.binary, dir: b.keptDir(deliveries), history: historyOf(b.seed, deliveries)}
	text, err := os.ReadFile(filepath.Join(f.dir, expectedFile))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := b.fill(ctx, deliveries); err != nil {
			return nil, err
		}
		return b.filled(ctx, deliveries)
	}
	if err = errors.Join(err, json.Unmarshal(text, &f.want)); err != nil {
		return nil, err
	}
	return f, f.check(ctx)
}

// fill sends a history to `lastro ingest`, checks the books that it gives, and keeps the ledger.
func (b *bench) fill(ctx context.Context, deliveries int) (result intake, err error) {
	b.say("  sending %s deliveries to lastro ingest", number(deliveries))
	f, err := b.emptyFolder(deliveries)
	if err != nil {
		return result, err
	}
	result.server, err = f.running(ctx, []string{"ingest"}, func(ctx context.Context, s server) error {
		return result.receive(ctx, f, s, func() error { return nil })
	})
	if err == nil {
		err = f.check(ctx)
	}
	kept := b.keptDir(deliveries)
	if err != nil {
		return result, err
	} else if err := os.RemoveAll(kept); err != nil {
		return result, err
	}
	if _, err := output(exec.CommandContext(ctx, "mv", f.dir, kept)); err != nil { // it may be on another disk
		return result, err
	}
	text, err := json.Marshal(f.want)
	return result, errors.Join(err, os.WriteFile(filepath.Join(kept, expectedFile), text, 0o600))
}

// copyOf returns a filled ledger that may be added to. The caller removes its folder.
func (b *bench) copyOf(ctx context.Context, deliveries int) (*folder, error) {
	f, err := b.filled(ctx, deliveries)
	if err != nil {
		return nil, err
	}
	kept := f.dir
	if f.dir, err = os.MkdirTemp(b.scratch, "data"); err != nil {
		return nil, err
	}
	_, err = output(exec.CommandContext(ctx, "cp", "-a", kept+"/.", f.dir))
	syscall.Sync() // or the next command's syncs would pay for the copy
	return f, err
}

// run measures a command of Lastro on the ledger.
func (f *folder) run(ctx context.Context, stdout io.Writer, args ...string) (usage, error) {
	return measure(ctx, stdout, f.binary, append([]string{"--data", f.dir}, args...)...)
}

// ask is run for a command whose JSON must pass a check.
func (f *folder) ask(ctx context.Context, check func([]byte) error, args ...string) (usage, error) {
	var printed bytes.Buffer
	used, err := f.run(ctx, &printed, append([]string{"--format", "json"}, args...)...)
	if err != nil && !foundDifferences(err) { // those are for the check to judge
		return used, err
	}
	return used, check(printed.Bytes())
}

func foundDifferences(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 3
}

// check fails unless the books have every delivery, and the simulator's balances.
func (f *folder) check(ctx context.Context) error {
	if _, err := f.ask(ctx, f.want.Final.checkBalances, "balances"); err != nil {
		return err
	}
	booked, err := f.booked(ctx)
	if err == nil && booked != f.want.Deliveries {
		err = fmt.Errorf("%d deliveries were acknowledged, but the books have %d", f.want.Deliveries, booked)
	}
	return err
}

// diskRow measures the blocks that the whole data folder takes.
func (f *folder) diskRow(when string) (row, error) {
	var total int64
	err := filepath.Walk(f.dir, func(_ string, file fs.FileInfo, err error) error {
		if err == nil {
			total += file.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	})
	each := int(total) / f.want.Deliveries
	return row{
		work: "Disk, log and books, " + when, figure: number(each) + " bytes a delivery",
		target: "under 1,000 bytes", result: judge(each < 1000),
	}, err
}
