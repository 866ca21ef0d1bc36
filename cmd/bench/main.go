// Command bench builds Lastro and measures it beside PostgreSQL and ledger, on Linux.
// It prints Markdown to stdout and its progress to stderr. It fails if a result is wrong;
// a target that is missed only shows in the table.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

const million = 1_000_000

type options struct {
	deliveries int
	seed       uint64
	only       []string
	keep       string
	noPeers    bool
}

// bench is one run.
type bench struct {
	options
	progress io.Writer
	binary   string
	// scratch is removed when the section ends.
	scratch string
	// passedOver are the errors that the section has carried on past.
	passedOver error

	// A peer is measured once, when first needed. Zero means that it was skipped.
	peerRates  func() peerRates
	ledgerTime func() time.Duration

	report report
}

type section struct {
	name string
	run  func(*bench, context.Context)
}

func sections() []section {
	return []section{
		{"ingest", (*bench).ingest},
		{"serve", (*bench).serve},
		{"restart", (*bench).restart},
		{"rebuild", (*bench).rebuild},
		{"verify", (*bench).verify},
		{"queries", (*bench).queries},
		{"find", (*bench).find},
		{"reconcile", (*bench).reconcile},
		{"audit", (*bench).audit},
		{"restore", (*bench).restore},
		{"commands", (*bench).commands},
		{"console", (*bench).console},
		{"growth", (*bench).growth},
		{"wallets", (*bench).wallets},
	}
}

func main() {
	launchIfAsked()
	beRivalIfAsked()
	debug.SetGCPercent(25) // the heap is mostly requests waiting to be sent
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	var o options
	var names []string
	for _, s := range sections() {
		names = append(names, s.name)
	}
	command := &cobra.Command{
		Use:   "bench",
		Short: "Measure Lastro beside PostgreSQL and ledger",
		Long: `Build Lastro and measure it beside PostgreSQL and ledger. Run it in the repository, on an idle machine.
Everything is written under TMPDIR, which must be on the disk to be measured.

The main ledger is a year of deliveries, one to a frame, with a wallet for each 200 of them up to 5,000.
Above a million, ledger would not fit in memory, so it still runs on a million, and Lastro is measured at both sizes.`,
		Example:      "  go run ./cmd/bench\n  go run ./cmd/bench --only rebuild,queries --keep /var/tmp/ledgers --no-peers",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(command *cobra.Command, _ []string) error {
			if o.deliveries < 1000 {
				return errors.New("--deliveries must be 1000 or more")
			}
			for _, name := range o.only {
				if !slices.Contains(names, name) {
					return fmt.Errorf("there is no section %q; choose from %s", name, strings.Join(names, ", "))
				}
			}
			b := &bench{options: o, progress: command.ErrOrStderr()}
			return attempt(func() { b.run(command.Context(), command.OutOrStdout()) })
		},
	}
	flags := command.Flags()
	flags.IntVar(&o.deliveries, "deliveries", million, "the `number` of deliveries")
	flags.Uint64Var(&o.seed, "seed", 0, "the `number` that decides the traffic (default a new one, or the one last used with --keep)")
	flags.StringSliceVar(&o.only, "only", names, "the `sections` to run")
	flags.StringVar(&o.keep, "keep", "", "keep the filled ledgers in this `folder`, and use those already there")
	flags.BoolVar(&o.noPeers, "no-peers", false, "skip PostgreSQL and ledger")
	return command
}

func (b *bench) run(ctx context.Context, out io.Writer) {
	dir := must(os.MkdirTemp("", "lastro-bench"))
	defer os.RemoveAll(dir)
	b.keep = cmp.Or(b.keep, filepath.Join(dir, "kept"))
	b.binary, b.scratch = filepath.Join(dir, "lastro"), filepath.Join(dir, "scratch")
	b.chooseSeed()
	b.say("seed %d; building lastro", b.seed)
	must(measure(ctx, nil, "go", "build", "-o", b.binary, "github.com/lastro-ledger/lastro/cmd/lastro"))
	b.peerRates = sync.OnceValue(func() peerRates { return b.measurePeers(ctx) })
	b.ledgerTime = sync.OnceValue(func() time.Duration { return b.measureLedger(ctx) })
	b.report.heading = fmt.Sprintf("`go run ./cmd/bench --deliveries %d --seed %d` on %s.", b.deliveries, b.seed, hardware(ctx, dir))

	var failures error
	for _, s := range sections() {
		if !slices.Contains(b.only, s.name) || ctx.Err() != nil {
			continue
		}
		b.say("section %s", s.name)
		if err := b.runSection(ctx, s); err != nil {
			b.add(row{work: s.name, result: failed})
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	_, err := io.WriteString(out, b.report.markdown())
	stopOn(errors.Join(failures, ctx.Err(), err))
}

func (b *bench) runSection(ctx context.Context, s section) error {
	defer os.RemoveAll(b.scratch)
	b.passedOver = nil
	err := attempt(func() {
		stopOn(os.MkdirAll(b.scratch, 0o700))
		s.run(b, ctx)
	})
	return errors.Join(b.passedOver, err)
}

// chooseSeed remembers the seed beside the kept ledgers, which are of use only with it.
func (b *bench) chooseSeed() {
	path := filepath.Join(b.keep, "seed")
	if text, err := os.ReadFile(path); err == nil && b.seed == 0 {
		b.seed = must(strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64))
		return
	}
	b.seed = cmp.Or(b.seed, 1+rand.Uint64N(million))
	stopOn(os.MkdirAll(b.keep, 0o700))
	stopOn(os.WriteFile(path, fmt.Appendln(nil, b.seed), 0o600))
}

// base is the size at which Lastro is compared with ledger.
func (b *bench) base() int { return min(b.deliveries, million) }

// sizes is the base, then the size asked for if that is larger.
func (b *bench) sizes() []int { return slices.Compact([]int{b.base(), b.deliveries}) }

func (b *bench) say(format string, args ...any) {
	fmt.Fprintln(b.progress, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

func (b *bench) add(rows ...row) {
	for _, r := range rows {
		b.say("  %s: %s %s", r.work, r.figure, r.result)
	}
	b.report.rows = append(b.report.rows, rows...)
}
