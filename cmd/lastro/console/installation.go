package console

import (
	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/pull"
)

// Installation is what the console needs of the machine and its configuration, and the books do not have.
type Installation struct {
	// Webhooks has one for each configured source.
	Webhooks func() map[string]Webhook
	Refusals *quarantine.Watch
	// Puller returns the one that the schedule uses.
	Puller  func(*decide.Service) *pull.Puller
	Company func() export.Company
	Signer  audit.Signer
}

// Webhook is what a provider must be given for one source.
type Webhook struct {
	URL        string        `json:"url" doc:"SECRET stands for the secret, where that goes in it. Empty for a source with no webhooks"`
	Reach      Reach         `json:"reach" doc:"public if serve --webhook-url named the URL. Otherwise it is the receiver's own, on this_machine, every_interface or one_interface"`
	Secrets    []SecretPlace `json:"secrets" doc:"Where each is kept, and never its value"`
	SecretsSet bool          `json:"secrets_set" doc:"There is one at least, and all can be read"`
}

// Reach says who can reach a webhook's URL.
type Reach string

// Only the operator knows that a URL is public. Of the others, only the receiver's port is known.
const (
	Public         Reach = "public"
	ThisMachine    Reach = "this_machine"
	EveryInterface Reach = "every_interface"
	OneInterface   Reach = "one_interface"
)

// SecretPlace is where a secret is kept.
type SecretPlace struct {
	Kept config.Keeping `json:"kept" doc:"variable, file, or config for lastro.toml itself"`
	Name string         `json:"name,omitempty" doc:"The variable's name or the file's path"`
}
