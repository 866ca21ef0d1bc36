// Package asaas reads Asaas's webhooks, statement and balance.
package asaas

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// Provider is Asaas.
type Provider struct{ schema.Plain }

// Name implements schema.Provider.
func (Provider) Name() string { return "asaas" }

// Profile implements schema.Provider.
func (Provider) Profile() schema.Profile {
	return schema.Profile{
		Title: ledger.Words{English: "Asaas", Portuguese: "Asaas"},
		Registration: []string{
			"Register the URL as a webhook, with the secret as its authentication token. Asaas wants 32 to 255 characters.",
			"Choose the events of payments, transfers, internal transfers and balance blocks, sent in no sequence.",
			"A sub-account has its own webhooks and API key, so give it a source of its own.",
		},
		TokenHeader: "asaas-access-token", Batches: true,
	}
}

// DefaultWallet implements schema.Provider. A wallet is named by its account's id.
func (Provider) DefaultWallet() string { return "" }

// shape says which object an event is about, and how to read it.
type shape struct {
	object string
	read   func(e envelope, object schema.Object) error
}

var shapes = map[string]shape{
	"PAYMENT_RECEIVED":   {"payment", readReceipt},
	"PAYMENT_SPLIT_DONE": {"payment", readSplit},

	"PAYMENT_CREATED":                     {"payment", unpaid(ledger.Created)},
	"PAYMENT_UPDATED":                     {"payment", unpaid(ledger.Created)},
	"PAYMENT_RESTORED":                    {"payment", unpaid(ledger.Created)},
	"PAYMENT_CONFIRMED":                   {"payment", unpaid(ledger.Created)},
	"PAYMENT_AUTHORIZED":                  {"payment", unpaid(ledger.Created)},
	"PAYMENT_AWAITING_RISK_ANALYSIS":      {"payment", unpaid(ledger.Created)},
	"PAYMENT_APPROVED_BY_RISK_ANALYSIS":   {"payment", unpaid(ledger.Created)},
	"PAYMENT_BANK_SLIP_VIEWED":            {"payment", unpaid(ledger.Created)},
	"PAYMENT_CHECKOUT_VIEWED":             {"payment", unpaid(ledger.Created)},
	"PAYMENT_RECEIVED_IN_CASH_UNDONE":     {"payment", unpaid(ledger.Created)},
	"PAYMENT_OVERDUE":                     {"payment", unpaid(ledger.Expired)},
	"PAYMENT_DELETED":                     {"payment", unpaid(ledger.Cancelled)},
	"PAYMENT_REPROVED_BY_RISK_ANALYSIS":   {"payment", unpaid(ledger.Failed)},
	"PAYMENT_CREDIT_CARD_CAPTURE_REFUSED": {"payment", unpaid(ledger.Failed)},

	"TRANSFER_CREATED":            {"transfer", transfer(ledger.Opened)},
	"TRANSFER_PENDING":            {"transfer", transfer(ledger.Opened)},
	"TRANSFER_IN_BANK_PROCESSING": {"transfer", transfer(ledger.Opened)},
	"TRANSFER_BLOCKED":            {"transfer", transfer(ledger.Opened)},
	"TRANSFER_DONE":               {"transfer", transfer(ledger.Completed)},
	"TRANSFER_FAILED":             {"transfer", transfer(ledger.Failed)},
	"TRANSFER_CANCELLED":          {"transfer", transfer(ledger.Failed)},

	"INTERNAL_TRANSFER_CREDIT": {"internalTransferData", internalTransfer(ledger.Received)},
	"INTERNAL_TRANSFER_DEBIT":  {"internalTransferData", internalTransfer(ledger.Sent)},
	"BALANCE_VALUE_BLOCKED":    {"balanceData", block(ledger.Blocked)},
	"BALANCE_VALUE_UNBLOCKED":  {"balanceData", block(ledger.Unblocked)},
}

// Read implements schema.Provider.
func (Provider) Read(payload schema.Object, operations *schema.Operations) {
	if name := payload.Text("event"); name == "PAYMENT_REFUNDED" || name == "PAYMENT_PARTIALLY_REFUNDED" {
		addRefunds(payload, operations)
		return
	}
	operations.Add(payload, func(payload schema.Object, keyed *schema.KeyedEvent) error {
		e, name := envelope{payload, keyed}, payload.NeededName("event")
		if shape, known := shapes[name]; known {
			return shape.read(e, payload.Object(shape.object))
		} else if name == "" {
			return nil
		}
		keyed.Key.ID = payload.Object("payment").Text("id")
		return e.unknown(name)
	})
}

// envelope is a payload, with the event that is being made of it.
type envelope struct {
	schema.Object
	*schema.KeyedEvent
}

// moves starts an event that moves money, at the time in one of an object's fields.
func (e envelope) moves(kind ledger.Kind, id string, step ledger.Step, timed schema.Object) *ledger.Event {
	e.Key, e.Event = ledger.Key{Kind: kind, ID: id}, ledger.Event{Step: step, Wallet: e.Object.Object("account").Name("id")}
	if e.Event.Date(timed.LocalMoment("dateCreated")); e.Event.Wallet == "" {
		e.Event.Wallet = schema.MainWallet
		e.Event.Assume(ledger.AssumedEffect, "it names no account, so it is in the wallet "+schema.MainWallet)
	}
	return &e.Event
}

func (e envelope) unknown(what string) error {
	e.Event.At, _ = e.LocalMoment("dateCreated")
	e.Event.Detail = what
	return schema.ErrUnknownEvent
}

func unpaid(step ledger.Step) func(envelope, schema.Object) error {
	return func(e envelope, payment schema.Object) error {
		e.Key = ledger.Key{Kind: ledger.Payment, ID: payment.Name("id")}
		e.Event = ledger.Event{
			Step: step, Wallet: e.Object.Object("account").Name("id"),
			Amount: payment.Shown("value", ledger.ParseReais), Reference: payment.Text("externalReference"),
		}
		e.Event.At, _ = e.LocalMoment("dateCreated")
		return nil
	}
}

// readReceipt credits the whole net: each share of a split leaves with an event of its own.
func readReceipt(e envelope, payment schema.Object) error {
	if strings.EqualFold(payment.Text("status"), "RECEIVED_IN_CASH") {
		err := unpaid(ledger.Noted)(e, payment)
		e.Event.Detail = "received in cash, outside the account"
		return err
	}
	event := e.moves(ledger.Payment, payment.NeededName("id"), ledger.Completed, e.Object)
	event.Amount, event.Net = payment.NeededFigure("value", ledger.ParseReais), payment.Figure("netValue", ledger.ParseReais)
	event.FeeInside, event.Reference = true, payment.Text("externalReference")
	return nil
}

func readSplit(e envelope, payment schema.Object) error {
	id := e.Object.Object("additionalInfo").NeededName("splitId")
	event := e.moves(ledger.Transfer, id, ledger.Sent, e.Object)
	event.Fee, event.Detail = ledger.Given(0), strings.TrimSuffix("a share of "+payment.Text("id")+"; "+event.Detail, "; ")
	for _, split := range payment.Objects("split", schema.MaxShares) {
		if split.Text("id") == id {
			event.Amount = split.NeededFigure("totalValue", ledger.ParseReais)
			return nil
		}
	}
	payment.Refuse("split", schema.ErrMissing)
	return nil
}

// addRefunds adds each refund that is done. The list is cumulative, and its items have no ids.
func addRefunds(payload schema.Object, operations *schema.Operations) {
	payment, seen := payload.Object("payment"), map[string]int{}
	unknown := func(why string) {
		operations.Add(payload, func(payload schema.Object, keyed *schema.KeyedEvent) error {
			keyed.Key.ID = payment.Text("id")
			return envelope{payload, keyed}.unknown(payload.Text("event") + " " + why)
		})
	}
	if strings.HasSuffix(payment.Text("billingType"), "_CARD") && payment.Text("paymentDate") == "" {
		unknown("of a card payment that had not been credited")
		return
	}
	for _, refund := range payment.Objects("refunds", schema.MaxOperations) {
		if !strings.EqualFold(refund.Text("status"), "DONE") {
			continue
		}
		// Decisions name operations, so the way this id is made must never change.
		requested := strings.NewReplacer("-", "", ":", "", " ", "").Replace(refund.Text("dateCreated"))
		suffix := fmt.Sprintf("-%s-%d", requested, int64(refund.Shown("value", ledger.ParseReais).Value))
		if seen[suffix]++; seen[suffix] > 1 {
			suffix += fmt.Sprint("-", seen[suffix])
		}
		operations.Add(payload, func(payload schema.Object, keyed *schema.KeyedEvent) error {
			original := payment.NeededName("id")
			event := envelope{payload, keyed}.moves(ledger.Refund, original+suffix, ledger.Completed, refund)
			event.Amount, event.Fee = refund.NeededFigure("value", ledger.ParseReais), ledger.Given(0)
			event.Original, event.EndToEndID = original, refund.Text("endToEndIdentifier")
			return nil
		})
	}
	if len(seen) == 0 {
		unknown("with no refund that is DONE")
	}
}

func transfer(step ledger.Step) func(envelope, schema.Object) error {
	return func(e envelope, transfer schema.Object) error {
		kind, step := ledger.Withdrawal, step
		if step == ledger.Opened && strings.EqualFold(transfer.Text("status"), "DONE") {
			step = ledger.Completed
		}
		held := step == ledger.Opened
		// Money that goes to another account at Asaas reaches no bank.
		if strings.EqualFold(cmp.Or(transfer.Text("operationType"), transfer.Text("type")), "INTERNAL") {
			if kind = ledger.Transfer; step != ledger.Failed {
				step = ledger.Sent
			}
		}
		event := e.moves(kind, transfer.NeededName("id"), step, e.Object)
		if day, err := ledger.ParseDay(transfer.Text("scheduleDate")); held && err == nil && event.At != 0 && day > event.At.Day() {
			return e.unknown(e.Text("event") + " of a transfer scheduled for " + day.String() + ", which may be debited now or then")
		}
		event.WasHeld, event.Reference, event.EndToEndID = !held, transfer.Text("externalReference"), transfer.Text("endToEndIdentifier")
		// The net and the fee add up to what left, whether or not the value includes the fee.
		if event.Amount, event.Fee = transfer.Figure("netValue", ledger.ParseReais), transfer.Figure("transferFee", ledger.ParseReais); !event.Amount.Given {
			event.Amount, event.Fee = transfer.NeededFigure("value", ledger.ParseReais), ledger.Given(event.Fee.Value)
		}
		return nil
	}
}

func internalTransfer(step ledger.Step) func(envelope, schema.Object) error {
	return func(e envelope, data schema.Object) error {
		event := e.moves(ledger.Transfer, e.NeededName("id"), step, e.Object)
		event.Amount, event.Fee = data.NeededFigure("value", ledger.ParseReais), ledger.Given(0)
		return nil
	}
}

var causes = map[string]ledger.Cause{"PIX_INFRACTION": ledger.ForMED, "JUDICIAL": ledger.ForJudicial, "ADMINISTRATIVE": ledger.ForAdministrative}

// block reads either end of a block. Nothing ties a release to its block, so each is an operation of its own.
func block(step ledger.Step) func(envelope, schema.Object) error {
	return func(e envelope, data schema.Object) error {
		if data.IsEmpty() {
			data = e.Object.Object("balance") // its older name
		}
		event := e.moves(ledger.Block, e.NeededName("id"), step, e.Object)
		event.Amount, event.Original = data.NeededFigure("value", ledger.ParseReais), data.Text("paymentId")
		event.Cause = cmp.Or(causes[strings.ToUpper(data.Text("type"))], ledger.ForOther)
		return nil
	}
}
