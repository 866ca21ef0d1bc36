package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/fixtures/simulator"
)

func (a *app) demoCommand() *cobra.Command {
	month := simulator.Options{Operations: 3000, Plant: true}
	var stay bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run a simulated month through the real server",
		Long: `Start the real server in a scratch folder, send it a simulated September over signed HTTP,
duplicated and out of order as the providers do, and show the books. Then import the month's
statements, bank file and orders, and reconcile: the simulator planted differences of every kind.

With --data the ledger is kept in that folder, which must be new or empty, with the files in files/.`,
		Example: "  lastro demo\n  lastro demo --data demo && lastro journal --data demo --wallet principal",
		RunE: func(command *cobra.Command, _ []string) (err error) {
			// LASTRO_DATA is not enough: it usually names a real ledger.
			if !command.Flags().Changed("data") {
				if a.dataDir, err = os.MkdirTemp("", "lastro-demo"); err != nil {
					return err
				}
				defer os.RemoveAll(a.dataDir)
			}
			return a.demo(command.Context(), simulator.Simulate(month), stay)
		},
	}
	command.Flags().Uint64Var(&month.Seed, "seed", 1, "the `number` that decides the simulated month")
	command.Flags().BoolVar(&stay, "serve", false, "then keep serving the console, and print a way in")
	return command
}

func (a *app) demo(ctx context.Context, history *simulator.History, stay bool) error {
	if files, _ := os.ReadDir(a.dataDir); len(files) > 0 {
		return fmt.Errorf("%s is not empty, and simulated money must never mix with a ledger's; name a new folder", a.dataDir)
	}
	if err := cmp.Or(a.becomeOwner(), os.MkdirAll(a.dataDir, 0o700)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(a.dataDir, config.FileName), []byte(history.Config), 0o600); err != nil {
		return err
	}
	a.logOnlyWarnings()
	settings, err := config.Load(a.dataDir)
	if err != nil {
		return err
	}
	settings.Metrics.Listen = "off" // the default port may belong to a real ledger
	webhooks, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer webhooks.Close()
	site, err := demoSite(stay)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var server errgroup.Group
	server.Go(func() error {
		defer stop()
		return a.serve(ctx, settings, webhooks, site)
	})
	fmt.Fprintf(a.stderr, "Sending %d signed deliveries to http://%s ...\n", len(history.Deliveries), webhooks.Addr())
	if _, err = (simulator.Sender{URL: "http://" + webhooks.Addr().String()}).Send(ctx, slices.Values(history.Deliveries)); err == nil {
		err = a.withWorkspace(ctx, visiting, func(w *workspace) error { return a.playMonth(ctx, w, history) })
	}
	if err == nil {
		err = a.hostDemo(ctx, site)
	}
	stop()
	return errors.Join(server.Wait(), err)
}
