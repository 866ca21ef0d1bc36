// Package pixapi reads the Banco Central's Pix API, which most banks implement. A provider that extends it builds on this package.
package pixapi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Provider is any bank that follows the standard.
type Provider struct{ Standard }

// Name implements schema.Provider.
func (Provider) Name() string { return "pix-api" }

// Profile implements schema.Provider.
func (Provider) Profile() schema.Profile {
	profile := StandardProfile()
	profile.Title, profile.BankAccount = ledger.Words{English: "Pix API", Portuguese: "API Pix"}, true
	profile.Registration = []string{
		"Register the URL for each Pix key, with PUT /webhook/KEY at the bank's Pix API. The bank adds /pix to it.",
		"If the bank calls with a certificate, name its authority in client_ca. If it refuses a URL with a query, list pix_keys in place of the secret.",
		"Only Pix with a txid have a webhook: `lastro pull` finds the rest, and the fees come from the bank's statement.",
	}
	return profile
}

// Read implements schema.Provider.
func (Provider) Read(payload schema.Object, operations *schema.Operations) {
	for _, pix := range List(payload, operations) {
		// Some institutions put the Pix that an account sends in the same list.
		if kind := pix.Text("tipo"); strings.EqualFold(kind, "SOLICITACAO") {
			operations.Add(pix, Unknown("a Pix that was sent, which the standard does not define"))
			continue
		}
		operations.Add(pix, ReadReceipt)
		AddRefunds(pix, operations, ReadRefund)
	}
}

// Standard is what every implementation of the standard has in common.
type Standard struct{ schema.Plain }

// StandardProfile is that of any implementation. Nothing is signed, so the secret goes in the URL.
func StandardProfile() schema.Profile {
	return schema.Profile{TokenQuery: "hmac", Suffix: "/pix", Probes: true, Batches: true, FeesOnStatement: true}
}

// PixKeys implements schema.PixKeyReader.
func (Standard) PixKeys(payload schema.Object) (keys []string) {
	all, err := listIn(payload)
	if err != nil {
		return []string{""}
	}
	for _, pix := range all {
		keys = append(keys, pix.Text("chave"))
	}
	return keys
}

// Counterpart implements schema.Provider. The standard names no payer, and many banks do.
func (Standard) Counterpart(pix schema.Object) schema.Counterpart {
	return Person(pix.Object("pagador"))
}

// Person reads a name with its CPF or CNPJ.
func Person(person schema.Object) schema.Counterpart {
	return schema.Counterpart{Name: person.Text("nome"), Document: cmp.Or(person.Text("cpf"), person.Text("cnpj"))}
}

// List returns a callback's Pix. For a body that is neither that nor a probe, it adds an operation that says so.
func List(payload schema.Object, operations *schema.Operations) []schema.Object {
	all, err := listIn(payload)
	if err != nil {
		operations.Add(payload, func(_ schema.Object, keyed *schema.KeyedEvent) error {
			keyed.Event.Detail = "a body with no list of Pix"
			return err
		})
	}
	return all
}

func listIn(payload schema.Object) ([]schema.Object, error) {
	for _, name := range [...]string{"pix", schema.BareList} {
		if payload.Has(name) {
			return payload.OneOrMore(name, schema.MaxOperations)
		}
	}
	if payload.IsEmpty() || payload.Text("evento") == "teste_webhook" {
		return nil, nil
	}
	return nil, schema.ErrUnknownEvent
}

// Unknown reads an operation that cannot be booked, for the reason given.
func Unknown(why string) schema.ReadEvent {
	return func(pix schema.Object, keyed *schema.KeyedEvent) error {
		keyed.Key.ID, keyed.Event.Detail = pix.Text("endToEndId"), why
		return schema.ErrUnknownEvent
	}
}

// ReadReceipt reads a Pix that came in. Its componentesValor only explain its valor.
func ReadReceipt(pix schema.Object, keyed *schema.KeyedEvent) error {
	id := pix.NeededName("endToEndId")
	keyed.Key = ledger.Key{Kind: ledger.Payment, ID: id}
	keyed.Event = ledger.Event{
		Step: ledger.Completed, Wallet: schema.MainWallet, EndToEndID: id, Reference: txid(pix),
		Amount: pix.NeededFigure("valor", ledger.ParseReais), FeeInside: true, FeeOnStatement: true,
	}
	keyed.Event.Date(pix.Moment("horario"))
	return nil
}

// txid leaves out the three asterisks by which a static code says that it has none.
func txid(pix schema.Object) string { return strings.Trim(pix.Text("txid"), "*") }

// ReadReturn reads one refund of a Pix.
type ReadReturn func(pix, refund schema.Object, keyed *schema.KeyedEvent) error

// AddRefunds adds those of a Pix. The standard's own examples have a lone object in place of the list.
func AddRefunds(pix schema.Object, operations *schema.Operations, read ReadReturn) {
	refunds, err := pix.OneOrMore("devolucoes", schema.MaxOperations)
	if err != nil {
		operations.Add(pix, func(schema.Object, *schema.KeyedEvent) error { return err })
	}
	for _, refund := range refunds {
		operations.Add(pix, func(pix schema.Object, keyed *schema.KeyedEvent) error { return read(pix, refund, keyed) })
	}
}

// ReadRefund reads money that went back to the payer. One that MED took is a dispute, lost with no hold announced.
func ReadRefund(pix, refund schema.Object, keyed *schema.KeyedEvent) error {
	err, event := ReadReturnAs(ledger.Refund, pix, refund, keyed), &keyed.Event
	switch nature := strings.ToUpper(refund.Text("natureza")); nature {
	case "", "ORIGINAL", "RETIRADA":
	case "MED_FRAUDE", "MED_OPERACIONAL", "MED_PIX_AUTOMATICO":
		if event.Step == ledger.Completed {
			keyed.Key.Kind, event.Step, event.Cause = ledger.Dispute, ledger.Lost, ledger.ForMED
			event.Amount, event.Settled = ledger.Figure{}, event.Amount
		}
	default:
		if event.Step == ledger.Completed {
			event.Detail = fmt.Sprintf("a refund whose natureza is %.40q", nature)
			return schema.ErrUnknownEvent
		}
	}
	return err
}

// ReadReturnAs reads a refund's object as an operation of some kind. The merchant picks its id, so only its rtrId is a safe key.
func ReadReturnAs(kind ledger.Kind, pix, refund schema.Object, keyed *schema.KeyedEvent) error {
	id, event := refund.Name("rtrId"), &keyed.Event
	keyed.Key = ledger.Key{Kind: kind, ID: id}
	*event = ledger.Event{
		Wallet: schema.MainWallet, EndToEndID: id, Original: pix.Text("endToEndId"),
		Amount: refund.Shown("valor", ledger.ParseReais), Fee: ledger.Given(0),
	}
	times := refund.Object("horario")
	switch status := strings.ToUpper(refund.NeededName("status")); status {
	case "DEVOLVIDO":
		refund.NeededName("rtrId")
		event.Step, event.Amount = ledger.Completed, refund.NeededFigure("valor", ledger.ParseReais)
		event.Date(times.Moment("liquidacao", "solicitacao"))
	case "EM_PROCESSAMENTO":
		event.Step = ledger.Created
		event.At, _ = times.Moment("solicitacao")
	case "NAO_REALIZADO":
		event.Step, event.Detail = ledger.Failed, refund.Text("motivo")
		event.At, _ = times.Moment("liquidacao", "solicitacao")
	case "":
	default:
		event.Detail = fmt.Sprintf("a refund whose status is %.40q", status)
		return schema.ErrUnknownEvent
	}
	return nil
}
