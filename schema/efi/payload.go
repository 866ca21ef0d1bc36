// Package efi reads Efí, which is the Banco Central's Pix API with fees, the Pix that an account sends, a balance and a statement.
package efi

import (
	"fmt"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/pixapi"
)

// Provider is Efí.
type Provider struct{ pixapi.Standard }

// Name implements schema.Provider.
func (Provider) Name() string { return "efi" }

// Profile implements schema.Provider.
func (Provider) Profile() schema.Profile {
	profile := pixapi.StandardProfile()
	profile.Title = ledger.Words{English: "Efí", Portuguese: "Efí"}
	profile.Registration = []string{
		"Register the URL for each Pix key, with PUT /v2/webhook/KEY.",
		"Name Efí's published chain in client_ca, or else register with the header x-skip-mtls-checking: true.",
		"With PUT /v2/gn/config, turn on tarifa under recebimento and envio, and pixSemTxid.",
	}
	return profile
}

// Read implements schema.Provider. A Pix that was sent is in the same list as those received, and has a tipo.
func (Provider) Read(payload schema.Object, operations *schema.Operations) {
	for _, pix := range pixapi.List(payload, operations) {
		switch kind := strings.ToUpper(pix.Text("tipo")); kind {
		case "":
			operations.Add(pix, readReceipt)
			pixapi.AddRefunds(pix, operations, pixapi.ReadRefund)
		case "SOLICITACAO":
			operations.Add(pix, readSent)
			pixapi.AddRefunds(pix, operations, readReturn)
		default:
			operations.Add(pix, pixapi.Unknown(fmt.Sprintf("a Pix whose tipo is %.40q", kind)))
		}
	}
}

func readReceipt(pix schema.Object, keyed *schema.KeyedEvent) error {
	err := pixapi.ReadReceipt(pix, keyed)
	if readFee(pix, &keyed.Event); pix.Object("gnExtras").Has("split") {
		keyed.Event.Assume(ledger.AssumedEffect, "it was split, and the webhook gives no shares")
	}
	return err
}

// readFee leaves the fee to the statement where the account is not set to give it.
func readFee(pix schema.Object, event *ledger.Event) {
	event.Fee = pix.Object("gnExtras").Figure("tarifa", ledger.ParseReais)
	event.FeeOnStatement = !event.Fee.Given
}

func readSent(pix schema.Object, keyed *schema.KeyedEvent) error {
	id, event := pix.Name("endToEndId"), &keyed.Event
	keyed.Key = ledger.Key{Kind: ledger.Withdrawal, ID: id}
	*event = ledger.Event{
		Wallet: schema.MainWallet, EndToEndID: id, Reference: pix.Object("gnExtras").Text("idEnvio"), Amount: pix.Shown("valor", ledger.ParseReais),
	}
	switch status := strings.ToUpper(pix.NeededName("status")); status {
	case "REALIZADO":
		pix.NeededName("endToEndId")
		event.Step, event.Amount = ledger.Completed, pix.NeededFigure("valor", ledger.ParseReais)
		event.Date(pix.Moment("horario"))
		readFee(pix, event)
	case "EM_PROCESSAMENTO":
		event.Step = ledger.Created
	case "NAO_REALIZADO":
		event.Step, event.Detail = ledger.Failed, pix.Object("gnExtras").Object("erro").Text("motivo")
	case "":
	default:
		event.Detail = fmt.Sprintf("a Pix that was sent, whose status is %.40q", status)
		return schema.ErrUnknownEvent
	}
	return nil
}

// readReturn reads the refund of a Pix that was sent, which is money coming back.
func readReturn(pix, refund schema.Object, keyed *schema.KeyedEvent) error {
	err := pixapi.ReadReturnAs(ledger.Reversal, pix, refund, keyed)
	keyed.Event.FeeInside = true
	return err
}

// Counterpart implements schema.Provider.
func (Provider) Counterpart(pix schema.Object) schema.Counterpart {
	return pixapi.Person(pix.Object("gnExtras").Object("pagador"))
}
