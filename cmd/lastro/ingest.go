package main

import (
	"net"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
)

func (a *app) ingestCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "ingest",
		Short: "Receive webhooks, and nothing else",
		Long: `Receive webhooks into the log, without keeping the books or serving the console.

Any number of these may share an external log. A delivery is answered 200 only once it is synced
to disk. SIGHUP reloads secrets and certificates; SIGTERM finishes what has been accepted, then stops.`,
		Example: "  lastro ingest --listen :8080",
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return a.withWebhooks(address, func(settings *config.Config, webhooks net.Listener) error {
				return a.withReception(ctx, settings, func(r *reception) error { return r.receive(ctx, webhooks) })
			})
		},
	}
	listenFlag(command, &address)
	return command
}
