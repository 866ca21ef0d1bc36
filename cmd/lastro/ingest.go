package main

import (
	"net"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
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
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withWorkspace(command.Context(), resident, func(w *workspace) error {
				webhooks, err := net.Listen("tcp", address)
				if err != nil {
					return err
				}
				defer webhooks.Close()
				return a.receive(command.Context(), w, webhooks, prometheus.NewRegistry())
			})
		},
	}
	listenFlag(command, &address)
	return command
}
