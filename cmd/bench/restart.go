package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// restart starts serve on a ledger as a crash and a reboot leave it.
func (b *bench) restart(ctx context.Context) {
	for _, deliveries := range b.sizes() {
		f := b.copyOf(ctx, b.bare(ctx, deliveries))
		// A crash leaves no note of a clean stop, and an index that is of no use.
		stopOn(os.RemoveAll(filepath.Join(f.dir, "run")))
		stopOn(os.Remove(filepath.Join(f.dir, "log/jetstream/$G/streams/LASTRO/msgs/index.db")))
		stopOn(filepath.WalkDir(f.dir, uncache))
		var answered, booked time.Duration
		began := time.Now()
		f.running(ctx, []string{"serve", "--console", "off"}, func(ctx context.Context, s server) {
			s.post(ctx, "", "{}")
			answered = time.Since(began)
			f.want.Deliveries++
			f.check(ctx)
			booked = time.Since(began)
		})
		work := fmt.Sprintf("`serve` after a crash, %s: ", number(deliveries))
		b.add(
			row{work: work + "the first 200", figure: duration(answered), target: "under 2 s", result: judge(answered < 2*time.Second)},
			row{work: work + "a command that sees it", figure: duration(booked)},
		)
	}
}

// uncache has a file read from the disk again, as after a reboot.
func uncache(path string, entry fs.DirEntry, err error) error {
	if err != nil || !entry.Type().IsRegular() {
		return err
	}
	file := must(os.Open(path))
	defer file.Close()
	return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
}
