// Package statementonly is the provider of an account that sends Lastro nothing, and whose books come from its statements.
package statementonly

import (
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Provider is any bank or payment provider that has statements.
type Provider struct{ schema.Plain }

// Name implements schema.Provider.
func (Provider) Name() string { return "statement" }

// Profile implements schema.Provider.
func (Provider) Profile() schema.Profile {
	return schema.Profile{
		Title: ledger.Words{English: "Statements only", Portuguese: "Só extratos"},
		Registration: []string{
			"There is nothing to register: this source has no webhooks.",
			"Each statement that you import books its Pix, and standing rules book the lines that recur.",
			"If it is a bank account that holds more than Pix, set pix_only = true before the first import.",
		},
		FeesOnStatement: true,
	}
}
