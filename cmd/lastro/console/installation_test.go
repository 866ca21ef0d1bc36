package console

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/cmd/lastro/console/access"
	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/fixtures/providerapi"
	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/pull"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
)

// install gives a site an installation in which each source has its secret in a variable, and none has an API.
func install(options *Options, log *eventlog.Log) {
	options.Installation = Installation{
		Webhooks: func() map[string]Webhook {
			webhooks := map[string]Webhook{}
			for name := range options.Sources() {
				webhooks[name] = Webhook{"https://pix.example.com/webhooks/" + name, Public, []SecretPlace{{config.InVariable, "LOJA_SECRET"}}, true}
			}
			return webhooks
		},
		Refusals: &quarantine.Watch{
			DataDir: options.ScratchDir, Append: log.AppendAll, Logger: options.Logger, Sources: func() map[string]ingest.Source { return nil },
		},
		Puller:  func(decisions *decide.Service) *pull.Puller { return pull.New(decisions) },
		Company: func() export.Company { return export.Company{} },
		Signer:  audit.Signer{Log: log, Keys: audit.Keys(filepath.Join(options.ScratchDir, "keys")), View: options.Decisions.Reconciler.Books.View},
	}
}

// pullFrom gives the source an API.
func (s *site) pullFrom(api http.Handler) {
	server := httptest.NewServer(api)
	s.t.Cleanup(server.Close)
	puller := pull.New(s.console.Decisions, pull.Source{
		Name: "loja", Provider: brazilpix.Provider{}, Environment: ledger.Production, BaseURL: server.URL,
		Credentials: func() (pull.Credentials, error) {
			return pull.Credentials{Login: schema.Login{ClientID: providerapi.ClientID, ClientSecret: providerapi.ClientSecret}}, nil
		},
	})
	s.console.Puller = func(*decide.Service) *pull.Puller { return puller }
}

func TestAStatementWhoseFirstBalanceAgreesStandsForAnOpeningBalance(t *testing.T) {
	for balance, done := range map[string]string{"100,00": "true", "105,00": "false"} {
		t.Run(balance, func(t *testing.T) {
			s := newSite(t)
			s.receive(paid("pix-1", "2026-09-13", "100.50"))
			s.person(access.Finance).upload(uploadPath, "extrato.csv", "Data;Valor;Saldo\n13/09/2026;100,00;"+balance+"\n", principalStatement()).press("Confirm the import")
			assert.Equal(t, done, s.program(access.ReadOnly).get(apiPrefix+"/overview").find(`"step":"opening","done":(\w+)`))
		})
	}
}
