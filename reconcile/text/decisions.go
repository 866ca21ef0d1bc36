package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Summary says in a line what a valid decision did. Commands and the API give its String, and pages Say it.
func Summary(kind schema.Kind, d *schema.Decision) Message {
	if summarise, known := summaries[kind]; known {
		return summarise(d)
	}
	return asItIs("")
}

// WholeSummary says Recall, with every item of the list that it would cut short.
func WholeSummary(view *books.View, d *books.Decision, say func(Message) string) (whole string, err error) {
	var parts []string
	add := func(part schema.Decision) {
		summary, recallErr := Recall(view, &books.Decision{Kind: d.Kind, Position: d.Position, Decision: part})
		parts, err = append(parts, say(summary)), cmp.Or(err, recallErr)
	}
	for i := range d.Accepted {
		add(schema.Decision{Accepted: d.Accepted[i : i+1]})
	}
	for i := range d.ManualEvents {
		add(schema.Decision{ManualEvents: d.ManualEvents[i : i+1], ByRule: d.ByRule})
	}
	for i := 0; d.Void != nil && d.Void.InPart == nil && i < len(d.Void.Positions); i++ {
		add(schema.Decision{Void: &schema.Void{Positions: d.Void.Positions[i : i+1]}})
	}
	for i := range d.Openings {
		parts = append(parts, say(Summary(schema.KindOpening, &schema.Decision{Opening: &d.Openings[i]})))
	}
	if parts == nil {
		add(d.Decision)
	}
	if d.WalletSetting != nil {
		parts = append(parts, d.WalletSetting.Except...)
	}
	return strings.Join(parts, "; "), err
}

var summaries = map[schema.Kind]func(*schema.Decision) Message{
	schema.KindImport: func(d *schema.Decision) Message {
		if d.Import.TakesPostedOrders() {
			return postedIn(importTarget(d.Import), d.Import.PostedIn)
		}
		return imported(importTarget(d.Import), d.Import.File, Count{d.Import.Lines, "count.lines"})
	},
	schema.KindAccept: func(d *schema.Decision) Message {
		ids, count := firstOf(d.Accepted, func(a schema.Acceptance) string { return a.Exception }), Count{len(d.Accepted), "count.exceptions"}
		if len(d.Accepted) > 0 && d.Accepted[0].Reopens {
			return reopened(ids, count)
		}
		return accepted(ids, count)
	},
	schema.KindMatch: func(d *schema.Decision) Message {
		return matched(Count{len(d.Match.Lines), "count.lines"}, Count{len(d.Match.Operations), "count.operations"}, len(d.Match.Replaces))
	},
	schema.KindAdopt:  ofManualEvents,
	schema.KindAdjust: ofManualEvents,
	schema.KindOpening: func(d *schema.Decision) Message {
		return opened(d.Opening.Wallet, d.Opening.Available, d.Opening.At, len(d.Opening.Holds))
	},
	schema.KindOpenings: ofOpenings,
	schema.KindVoid: func(d *schema.Decision) Message {
		if d.Void.SecretID != "" {
			return voidedSecret(d.Void.SecretID, d.Void.From, d.Void.To)
		}
		positions := slices.Concat(d.Void.Positions, d.Void.InPart)
		summary := voided(firstOf(positions, schema.Position.String), Count{len(positions), "count.deliveries"})
		if d.Void.InPart != nil {
			summary = voidedOnly(summary, firstOf(d.Void.Events, func(e schema.VoidedEvent) string { return e.Operation.ID }))
		}
		return summary
	},
	schema.KindRedate:   func(d *schema.Decision) Message { return Redated(d.Redate) },
	schema.KindFees:     ofFees,
	schema.KindSettings: func(d *schema.Decision) Message { return windowSet(Count{d.Settings.Window, "count.business_days"}) },
	schema.KindWallet:   ofWalletSetting,
	schema.KindTransfers: func(d *schema.Decision) Message {
		if d.Transfers.ID != "" {
			return since(transferAgainst(d.Transfers.ID, d.Transfers.Against), d.Transfers.From)
		}
		return since(transfersAgainst(d.Transfers.Against), d.Transfers.From)
	},
	schema.KindRule: func(d *schema.Decision) Message { return ofRule(d.Rule) },
	schema.KindClose: func(d *schema.Decision) Message {
		return closed(d.Close.Month, d.Close.Position.String(), d.Close.OpenExceptions, d.Close.UncheckedDays)
	},
	schema.KindApprovals: ofApprovals,
	schema.KindRequest:   ofRequest,
	schema.KindRejection: ofRejection,
	schema.KindUndo:      func(d *schema.Decision) Message { return undid(strings.Join(d.Undone(), ", ")) },
}

var (
	imported = say3[Message, string, Count]("imported", "%s from %s, lines: %d", both("%[1]s · %[3]s"))
	accepted = say2[string, Count]("accepted", "accepts %[1]s", both("%[2]s"))
	reopened = say2[string, Count]("reopened", "reopens %[1]s", page("Reopens %[2]s", "Reabre %[2]s"))
	matched  = say3[Count, Count, int]("matched", "lines: %d, operations: %d, decisions replaced: %d", both("%[1]s · %[2]s"))
	booked   = say4[ledger.Kind, string, ledger.Wallet, ledger.Step]("booked", "%s %s in %s: %s", both("%[1]s · %[3]s"))
	opened   = say4[ledger.Wallet, ledger.Money, ledger.Instant, int]("opened", "%s had %s available at %s, holds: %d", both("%[1]s · %[2]s · %[3]s"))
	voided   = say2[string, Count]("voided", "%[1]s", both("%[2]s"))

	voidedSecret = say3[string, ledger.Instant, ledger.Instant]("voided_secret", "secret %s from %s to %s", page("secret %s, %s to %s", "segredo %s, de %s a %s"))
	voidedOnly   = say2[Message, string]("voided_only", "%s: only %s", page("%s · only %s", "%s · somente %s"))
	automatic    = say1[Message]("automatic", "%s, automatic", page("%s · automatic", "%s · automático"))
	redatedFrom  = say3[string, int, ledger.Instant]("redated_from", "%s: hours added: %d, to what came from %s", page("%s · hours added: %d · received from %s", "%s · horas somadas: %d · recebidos desde %s"))
	redatedTo    = say2[Message, ledger.Instant]("redated_to", "%s to %s", page("%s to %s", "%s até %s"))
	feesSet      = say4[string, ledger.Kind, ledger.Day, Message]("fees_set", "%s %s from %s: %s",
		page("%[1]s · %[2]s · %[4]s · since %[3]s", "%[1]s · %[2]s · %[4]s · desde %[3]s"))
	windowSet = say1[Count]("window_set", "window of %d business days", page("Window of %s", "Janela de %s"))
	closed    = say4[ledger.Month, string, int, int]("closed", "%s at position %s, open exceptions: %d, unchecked days: %d", both("%[1]s"))

	ownedBy      = say2[ledger.Wallet, ledger.Owner]("owned_by", "%s has the owner %s", both("%s · %s"))
	defaultOwner = say3[string, ledger.Owner, int]("default_owner", "%[1]s has the default owner %[2]s (wallets left out: %[3]d)",
		page("%s · by default: %s · wallets left out: %d", "%s · padrão: %s · carteiras de fora: %d"))
	named            = say2[Message, string]("named", "%s, named %q", both("%s · %s"))
	transferAgainst  = say2[string, ledger.Account]("transfer_against", "transfer %s goes against %s", both("%s · %s"))
	transfersAgainst = say1[ledger.Account]("transfers_against", "transfers with sellers go against %s", both("%s"))

	undid = say1[string]("undid", "undoes %s", page("Undoes %s", "Desfaz %s"))
)

// The parts of summaries.
var (
	asItIs     = say1[string]("as_it_is", "%s", both("%s"))
	ofSubject  = say1[schema.Subject]("of_subject", "%s", both("%s"))
	withName   = say2[Message, string]("with_name", "%s %s", both("%s · %s"))
	withAmount = say2[Message, ledger.Money]("with_amount", "%s %s", both("%s · %s"))
	fromDay    = say2[Message, ledger.Day]("from_day", "%s from %s", page("%s · since %s", "%s · desde %s"))
	andMore    = say2[Message, int]("and_more", "%s, and %d more", page("%s, and %d more", "%s, e mais %d"))
	price      = say2[ledger.Money, ledger.Rate]("price", "%s + %s%%", both("%s + %s"))
	atLeast    = say2[Message, ledger.Money]("at_least", "%s, at least %s", page("%s, at least %s", "%s, no mínimo %s"))
	atMost     = say2[Message, ledger.Money]("at_most", "%s, at most %s", page("%s, at most %s", "%s, no máximo %s"))
)

// importTarget says what an import is, and of which account, wallet or source.
func importTarget(i *schema.Import) Message {
	switch {
	case i.Wallet.Source != "":
		return withName(ofSubject(i.Subject), strings.TrimSuffix(i.Wallet.String(), "/"))
	case i.Account != "":
		return withName(ofSubject(i.Subject), i.Account)
	}
	return ofSubject(i.Subject)
}

func ofManualEvents(d *schema.Decision) Message {
	if len(d.ManualEvents) == 0 {
		return asItIs("")
	}
	first := d.ManualEvents[0]
	summary := booked(first.Operation.Kind, first.Operation.ID, first.InWallet(), first.Step)
	if first.Amount.Given {
		summary = withAmount(summary, first.Amount.Value)
	}
	if more := len(d.ManualEvents) - 1; more > 0 {
		summary = andMore(summary, more)
	}
	if d.ByRule != "" {
		summary = byRule(summary, d.ByRule)
	} else if d.Automatic {
		summary = automatic(summary)
	}
	return summary
}

// Redated says what a decision to redate does.
func Redated(r *schema.Redate) Message {
	summary := redatedFrom(r.Source, r.Hours, r.From)
	if r.To != 0 {
		summary = redatedTo(summary, r.To)
	}
	return summary
}

func ofFees(d *schema.Decision) Message {
	due := price(d.Fees.Fixed, d.Fees.Rate)
	if d.Fees.Floor.Given {
		due = atLeast(due, d.Fees.Floor.Value)
	}
	if d.Fees.Cap != 0 {
		due = atMost(due, d.Fees.Cap)
	}
	return feesSet(d.Fees.Source, d.Fees.Kind, d.Fees.From, due)
}

func ofWalletSetting(d *schema.Decision) Message {
	setting := d.WalletSetting
	summary := since(ownedBy(setting.Wallet, setting.Owner), setting.From)
	if setting.Name == "" {
		summary = since(defaultOwner(setting.Source, setting.Owner, len(setting.Except)), setting.From)
	} else if setting.Owner == "" {
		summary = asItIs(setting.String())
	}
	if setting.Label != "" {
		summary = named(summary, setting.Label)
	}
	return summary
}

func since(summary Message, day ledger.Day) Message {
	if day == 0 {
		return summary
	}
	return fromDay(summary, day)
}

// firstOf names the first few of a list, for a command.
func firstOf[T any](items []T, name func(T) string) string {
	const shown = 3
	var names []string
	for _, item := range items[:min(len(items), shown)] {
		names = append(names, name(item))
	}
	if len(items) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(items)-shown))
	}
	return strings.Join(names, ", ")
}
