package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/projector/feed"
	"github.com/lastro-ledger/lastro/projector/feed/producer"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// feedWait is how long a follower goes without looking at the spool, or for a restore.
const feedWait = 5 * time.Second

type feedOptions struct {
	after  string
	follow bool
	limit  int
}

func (a *app) feedCommand() *cobra.Command {
	var options feedOptions
	command := &cobra.Command{
		Use:   "feed",
		Short: "Print each change to an operation, for programs",
		Long: `Print each change to an operation, once and in order, as a JSON object a line: its state,
references, metadata and postings. Voids and other corrections are changes too.

Keep the cursor of the last line that you handled, and pass it as --after to go on from there.
It outlasts restarts and rebuilds. If what came before it has changed, the command fails and says so.
References are never masked, and no payer's name or document is printed.`,
		Example: "  lastro feed\n  lastro feed --after \"$(cat cursor)\" --follow",
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case command.Flags().Changed("format") && a.output.Format != sheet.JSON:
				return usagef("the feed is always JSON, an object a line")
			case !command.Flags().Changed("limit"):
				options.limit = math.MaxInt
			case options.limit < 1:
				return usagef("--limit must be 1 or more")
			}
			if options.follow {
				return a.followFeed(command.Context(), options)
			}
			ctx := command.Context()
			return a.withWorkspace(ctx, visiting, func(w *workspace) error { return a.printFeed(ctx, producer.New(w.projector, w.log), options) })
		},
	}
	command.Flags().StringVar(&options.after, "after", "", "begin after the change with this `cursor` (default: at the start)")
	command.Flags().BoolVar(&options.follow, "follow", false, "keep printing changes as they come, until stopped")
	command.Flags().IntVar(&options.limit, "limit", 0, "stop after this `number` of changes")
	return command
}

func (a *app) followFeed(ctx context.Context, options feedOptions) error {
	reading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if awaitHangUp(reading, a.stdout.to) {
			stop(syscall.EPIPE)
		}
	}()
	err := a.withWorkspace(reading, following, func(w *workspace) error { return a.printFeed(reading, w.feed(), options) })
	switch {
	case err != nil && errors.Is(context.Cause(reading), syscall.EPIPE):
		a.stdout.abandoned = true
	case ctx.Err() != nil:
		return nil // being told to stop is how it ends well
	}
	return err
}

// feed is for a process that stays.
func (w *workspace) feed() *producer.Producer {
	return producer.New(spooledBooks{w.projector, w}, w.log)
}

// printFeed writes each page once its snapshot is closed, so a slow reader holds nothing up. The next is read meanwhile.
func (a *app) printFeed(ctx context.Context, changes *producer.Producer, options feedOptions) error {
	defer collectLazily(128 << 20)()
	out, printing := bufio.NewWriterSize(a.stdout, 64<<10), new(errgroup.Group)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err := a.readFeed(ctx, changes, options, func(page feed.Page) error {
		err := printing.Wait()
		if err == nil {
			printing.Go(func() (err error) {
				if err = printChanges(out, page.Changes); err != nil {
					stop()
				}
				return err
			})
		}
		return err
	})
	return cmp.Or(printing.Wait(), err)
}

func printChanges(out *bufio.Writer, changes []feed.Change) error {
	for i := range changes {
		line, err := json.Marshal(&changes[i])
		if err != nil {
			return err
		}
		writeJSONLine(out, line)
	}
	return out.Flush()
}

func (a *app) readFeed(ctx context.Context, changes *producer.Producer, options feedOptions, use func(feed.Page) error) error {
	request := feed.Request{After: feed.Cursor(options.after), Limit: options.limit}
	if options.follow {
		request.Wait = feedWait
	}
	for warned := false; request.Limit > 0; {
		page, err := changes.Read(ctx, request)
		switch {
		case errors.Is(err, feed.ErrBadCursor):
			return usagef("--after: %w", err)
		case options.follow && ctx.Err() == nil && (errors.Is(err, eventlog.ErrUnavailable) || errors.Is(err, eventlog.ErrRestoreUnfinished)):
			if !warned {
				a.logger.Warn("the feed is waiting for the log", "error", err)
			}
			warned = true
			_ = disk.Pause(ctx, time.Second)
			continue
		case err != nil:
			return err
		}
		if err := use(page); err != nil || !page.More && !options.follow {
			return err
		}
		request.After, request.Limit, warned = page.Cursor, request.Limit-len(page.Changes), false
	}
	return nil
}

// awaitHangUp reports whether the reader of a pipe went away before ctx ended. Otherwise only the next change would show it.
func awaitHangUp(ctx context.Context, output io.Writer) bool {
	const pollMilliseconds = 1000
	file, isFile := output.(*os.File)
	for isFile && ctx.Err() == nil {
		watched := []unix.PollFd{{Fd: int32(file.Fd())}}
		if ready, err := unix.Poll(watched, pollMilliseconds); ready > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			return watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		}
	}
	return false
}
