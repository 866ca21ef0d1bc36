package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/cmd/lastro/console/access"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) tokenCommand() *cobra.Command {
	var role access.Role
	create := a.accessCommand("create NAME", "Create a token and print it, this once", "lastro token create erp > erp.token",
		func(ctx context.Context, args []string) error {
			secret, err := a.credentials().CreateToken(ctx, args[0], role)
			if err = a.confirm(err, "Created a token with the role %s. Keep it now: only its hash is stored.", role); err != nil {
				return err
			}
			return a.printNote(secret+"\n", sheet.Facts().Text("token", secret))
		})
	roleFlag(create, &role)

	return parent("token", "Say which programs may use the API", create,
		a.accessCommand("list", "List the tokens", "lastro token list", func(context.Context, []string) error {
			credentials, err := a.credentials().Read()
			return a.show(sheet.List("tokens", credentials.Tokens, func(row *sheet.Row, t *access.Token) {
				row.Text("name", t.Name).Text("role", string(t.Role)).Instant("created", ledger.InstantOf(t.Created))
			}).IfEmpty("There are no tokens: see `lastro token create`.").Report(), err)
		}),
		a.accessCommand("revoke NAME", "Revoke a token, at once", "lastro token revoke erp", func(ctx context.Context, args []string) error {
			return a.confirm(a.credentials().RevokeToken(ctx, args[0]), "Revoked %s.", args[0])
		}),
	)
}
