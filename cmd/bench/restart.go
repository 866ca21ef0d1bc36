package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

// restart starts serve on a ledger as a crash and a reboot leave it.
func (b *bench) restart(ctx context.Context) error {
	for _, deliveries := range b.sizes() {
		f, err := b.copyOf(ctx, deliveries)
		if err != nil {
			return err
		}
		defer os.RemoveAll(f.dir)
		source := simulator.Sources()[0]
		first := simulator.Delivery{Source: source.Name, Provider: source.Provider, Secret: source.Secrets[0], Body: []byte("{}")}
		// A crash leaves no note of a clean stop, and an index that is of no use.
		index := filepath.Join(f.dir, "log/jetstream/$G/streams/LASTRO/msgs/index.db")
		if err := errors.Join(os.RemoveAll(filepath.Join(f.dir, "run")), os.Remove(index), uncache(f.dir)); err != nil {
			return err
		}
		var answered, booked time.Duration
		began := time.Now()
		_, err = f.running(ctx, []string{"serve", "--console", "off"}, func(ctx context.Context, s server) error {
			if _, err := send(ctx, s.webhooks, [][]byte{request(first, time.Now())}, 0); err != nil {
				return err
			}
			answered = time.Since(began)
			f.want.Deliveries++
			err := f.check(ctx)
			booked = time.Since(began)
			return err
		})
		if err != nil {
			return err
		}
		work := fmt.Sprintf("`serve` after a crash, %s: ", number(deliveries))
		b.add(
			row{work: work + "the first 200", figure: duration(answered), target: "under 2 s", result: judge(answered < 2*time.Second)},
			row{work: work + "a command that sees it", figure: duration(booked)},
		)
	}
	return nil
}

// uncache has a folder's files read from the disk again, as after a reboot.
func uncache(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
	})
}
