package decide

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Action declares something that a person can decide. Its command, its form, its route in the console and the API,
// and its part of the OpenAPI document follow from it. Imports are not among them, since they bring files.
type Action struct {
	// Command is its words after "lastro", Path its route, and ID its operation id in the API.
	Command, Path, ID string
	// Kind is what it records, which says whether its form needs a reason.
	Kind schema.Kind
	// Page, if set, is the path of a console page that shows its form. Where Path is no other page's, it has one of its own there too.
	Page string
	// Summary is its line of help. Help and Example are for the command.
	Summary, Help, Example string
	// Matches is set if it rests on matching, so that its command takes --window.
	Matches bool
	// Overrides is set if a reason lets it go over what is open, so that its command asks first on a terminal.
	Overrides bool
	// NamesWallets is set if its file may name new wallets, so that it takes --new-wallet with no wallet among its fields.
	NamesWallets bool
	// OneFlagOf lists flags of which the command needs at least one.
	OneFlagOf []string
	New       func() Request
}

// Name is the last part of its path. Its form's words are in the section NAME_form of reconcile/text/words.
func (a Action) Name() string { return path.Base(a.Path) }

// Actions lists them all.
func Actions() []Action {
	return named(slices.Concat(actions, openingActions, ownerActions, ruleActions, redateActions, approvalActions()))
}

var actions = []Action{{
	Command: "resolve accept", Path: "/exceptions/accept", ID: "accept", Kind: schema.KindAccept, Matches: true,
	Summary: "Close exceptions as they are, while their causes last and their amounts do not grow",
	Help: `Close exceptions as they are, while their causes last and their amounts do not grow.

In place of ids, a filter takes all that lastro exceptions lists for it. Sandbox's need --environment sandbox.`,
	Example: `  lastro resolve accept 3f9a1c0be27d4a58 --reason "claimed from the provider, ticket 812"
  lastro resolve accept --kind fee_mismatch --source loja --month 2026-09 --dry-run`,
	New: request((*Service).AcceptAll, func(a *Acceptance) []Field {
		return append([]Field{exceptionsField("their ids, unless a filter picks them", &a.Exceptions)}, FilterFields(&a.Filter)...)
	}),
}, {
	Command: "resolve match", Path: "/exceptions/match", ID: "match", Kind: schema.KindMatch, Matches: true,
	Summary: "Say that lines and operations are the same money",
	Help: `Say that lines and operations are the same money.

The exceptions give their lines unless --line is used, and their operations unless --operation is.
If the amounts differ, an amount_mismatch follows. A line that was adopted gives way to the operation.`,
	Example: `  lastro resolve match 3f9a1c0be27d4a58 81be44d09c1f7e23 --reason "posted three days late"
  lastro resolve match --line 5d41402abc4b2a76b9719d911017c592 --operation pay_7Hq2 --reason "the payer's receipt"`,
	New: request((*Service).Match, func(p *Pairing) []Field {
		return []Field{
			exceptionsField("they supply whichever side is not named", &p.Exceptions),
			listField("lines", "a line's `key`, as its exception shows it", &p.Lines, unmarshal[schema.LineKey]).flag("line"),
			listField("operations", "an operation's `id`, KIND:ID or WALLET:KIND:ID", &p.Operations, asText).flag("operation"),
			listField("replaces", "an adjustment's `decision` that the operations make redundant", &p.Replaces, asText),
		}
	}),
}, {
	Command: "resolve adopt", Path: "/exceptions/adopt", ID: "adopt", Kind: schema.KindAdopt, Matches: true,
	Summary: "Book statement lines that the books lack, or their difference from the books",
	Help: `Book the lines of missing_in_books exceptions, or the difference of a statement's amount_mismatch.

Lines with one id are one operation, across wallets. If a line's webhook comes later, it replaces
the adoption. Where it fits several, reconcile raises counted_twice, and resolve match settles that.

In place of ids, a filter takes all that lastro exceptions lists for it. Sandbox's need --environment sandbox.
One that cannot be adopted, or that nothing identifies, stays open and is named.`,
	Example: `  lastro resolve adopt 3f9a1c0be27d4a58 --reason "webhook lost in the outage"
  lastro resolve adopt 81be44d09c1f7e23 --against income:other --reason "referral commission"
  lastro resolve adopt --kind missing_in_books --to 2026-08-31 --reason "the history before the webhooks"`,
	New: request((*Service).Adopt, func(a *Adoption) []Field {
		return append([]Field{
			exceptionsField("their ids, unless a filter picks them", &a.Exceptions),
			choiceField("as", fmt.Sprintf("the `kind`, one of %v; by default the line's words decide", AdoptionKinds()), &a.As, AdoptionKinds()),
			choiceField("against", "book it as a correction against this `account`", &a.Against, ledger.CounterAccounts()),
		}, FilterFields(&a.Filter)...)
	}),
}, {
	Command: "resolve reopen", Path: "/exceptions/reopen", ID: "reopen", Kind: schema.KindAccept,
	Summary: "Open accepted exceptions again",
	Help:    "Open accepted exceptions again. A match or an adoption is taken back with lastro undo.",
	Example: `  lastro resolve reopen 3f9a1c0be27d4a58 --reason "the provider refused the claim"`,
	New:     request(reopen, func(ids *[]string) []Field { return []Field{exceptionsField("their ids", ids).required()} }),
}, {
	Command: "adjust correction", Path: "/adjustments/correction", ID: "correct", Kind: schema.KindAdjust, Page: "/adjustments",
	Summary: "Move a wallet's available balance up or down, against an account",
	Example: `  lastro adjust correction --source loja --wallet principal --amount -29.90 --against expenses:fees:other --at 2026-09-30 --reason "monthly plan"`,
	New: request((*Service).Correct, func(c *reconcile.Correction) []Field {
		return []Field{
			walletField(&c.Wallet), timeField(&c.At),
			moneyField("amount", "the `amount`, negative to take money out", &c.Amount).required().signed(),
			choiceField("against", "the `account` on the other side (default "+string(ledger.Suspense)+")", &c.Against, ledger.CounterAccounts()).
				initially(func(*books.View) (string, error) { return string(ledger.Suspense), nil }),
			textField("reference", "the `id` of what is corrected, so that a search for it finds this too", &c.Reference),
		}
	}),
}, {
	Command: "adjust transfer", Path: "/adjustments/transfer", ID: "transfer", Kind: schema.KindAdjust, Page: "/adjustments",
	Summary: "Book a transfer between two of your wallets",
	Example: `  lastro adjust transfer --source loja --from principal --to filial --amount 300.00 --at 2026-09-14 --reason "made on the dashboard"`,
	New: request((*Service).Transfer, func(t *Transfer) []Field {
		return []Field{
			{Type: Wallet, Flag: "from", About: "the `wallet` that sent it", Wallet: &t.From, Required: true},
			{Type: Wallet, Name: "to_", Flag: "to", About: "the `wallet` that received it", Wallet: &t.To, Required: true},
			timeField(&t.At),
			moneyField("amount", "the `amount` received", &t.Amount).required(),
			moneyField("fee", "the `amount` that the sender paid on top", &t.Fee),
			textField("id", "the provider's `id` for the transfer, if it has one", &t.ID),
			choiceField("against", "the `account` that bears it, if only one of the wallets is a seller's", &t.Against, ledger.CounterAccounts()),
		}
	}),
}, {
	Command: "adjust opening", Path: "/adjustments/opening", ID: "enterOpening", Kind: schema.KindOpening, Page: "/adjustments",
	Summary: "State what a wallet had when its books begin",
	Help: `State what a wallet had at an instant. That replaces everything dated earlier, so an old webhook
that comes later changes no balance after it, and refunds of older payments raise nothing.`,
	Example: `  lastro adjust opening --source loja --wallet principal --at 2026-08-31 --available 5230.10 --reason "August's statement"
  lastro adjust opening --source loja --wallet filial --at 2026-08-31 --available 0 --hold med:blk_81:150.00 --reason "the dashboard"`,
	New: request((*Service).SetOpeningBalance, func(o *ledger.Opening) []Field {
		return []Field{
			walletField(&o.Wallet), timeField(&o.At),
			moneyField("available", "the `amount` that was available", &o.Available).required().signed(),
			{
				Type: Rows, Name: "hold", Mistake: text.UnevenLists,
				Columns: []Field{
					{Type: Choice, Name: "hold_causes", Choices: asStrings(append(DisputeCauses(), ledger.ForWithdrawal)), Required: true},
					{Name: "hold_ids"}, {Type: Money, Name: "hold_amounts"},
				},
				About: fmt.Sprintf("an open hold as `CAUSE:ID:AMOUNT`, where CAUSE is withdrawal or one of %v", DisputeCauses()),
				AddRow: func(cells []string, amount ledger.Money) {
					o.Holds = append(o.Holds, ledger.NewOpenedHold(ledger.Cause(cells[0]), cells[1], amount))
				},
			},
		}
	}),
}, {
	Command: "adjust event", Path: "/adjustments/event", ID: "supplyEvent", Kind: schema.KindAdjust, Page: "/adjustments",
	Summary: "Supply an operation's event whose webhook never came",
	Help: `Supply an event whose webhook never came, under the provider's id. If the webhook does come, it replaces this.
It also takes the place of an adopted line, and gives a delivered event the time, fee or loss that it lacks.

KIND is payment, deposit, refund, reversal, withdrawal (completed, failed or open),
dispute (open, won, lost or cancelled), transfer (sent or received) or, where the provider gives
its blocks no id, block (blocked, unblocked or lost) with an id of your choice.`,
	Example: `  lastro adjust event dispute blk_81 --step lost --source loja --wallet principal --at 2026-09-20 --reason "the dashboard"
  lastro adjust event payment pay_7Hq2 --amount 100.00 --fee 0.99 --share filial:88.00 --source loja --wallet principal --at 2026-09-20 --reason "the dashboard"`,
	New: request((*Service).BookEvent, func(e *MissingEvent) []Field {
		kinds, steps := eventChoices()
		return []Field{
			walletField(&e.Wallet), timeField(&e.At),
			choiceField("kind", "the operation's kind", &e.Kind, kinds).required().argument("KIND"),
			choiceField("step", "`what` happened, where the kind has several steps", &e.Step, steps).asked(),
			textField("id", "the provider's id", &e.ID).required().argument("ID"),
			figureField("amount", "the `amount`: with the fee where money comes in, without it where money goes out", &e.Amount),
			figureField("fee", "the fee's `amount`", &e.Fee),
			textField("original", "the `id` of what a refund, reversal or dispute takes from", &e.Original),
			textField("reference", "your own `reference`, such as the order's", &e.Reference),
			{
				Type: Rows, Name: "share", Mistake: text.UnevenShares, Folded: true,
				Columns: []Field{{Name: "share_wallets"}, {Type: Money, Name: "share_amounts"}},
				About:   "what a payment's split sent to another wallet, as `WALLET:AMOUNT`",
				AddRow: func(cells []string, amount ledger.Money) {
					e.Shares = append(e.Shares, ledger.Share{Wallet: cells[0], Amount: amount})
				},
			},
		}
	}),
}, {
	Command: "void", Path: "/delivery/void", ID: "voidDelivery", Kind: schema.KindVoid,
	Summary: "Disown deliveries: a test sent to production, or those of a leaked secret",
	Help: `Disown deliveries, by position or by the secret that verified them and the time they came.

They stay in the log as evidence, and their money leaves the books. A position stands for every copy
of its event, on either channel, whenever it comes. lastro explain shows positions and secrets' ids.
Of a delivery with several operations it voids all but those that it only repeats, or the one that --operation names.
lastro undo takes a void back.`,
	Example: `  lastro void 1042:7 --reason "a test sent to production"
  lastro void --secret 9f86d081 --from 2026-09-14T10:00:00-03:00 --to 2026-09-14 --reason "the secret leaked"`,
	New: request((*Service).Void, func(v *Voiding) []Field {
		return []Field{
			listField("positions", "", &v.Positions, schema.ParsePosition).argument("POSITION").commandOnly(),
			field(Text, "position", "it stands for every copy of its event, later ones too", &v.Positions, onePosition).required().apiOnly(),
			textField("operation", "of a delivery with several operations, only the one with this `id`", &v.Operation),
			textField("secret", "the secret's `id`, never the secret itself", &v.SecretID).commandOnly(),
			textField("source", "only what came under this `source`", &v.Source).commandOnly(),
			field(Text, "from", "the first `time` of receipt: RFC 3339, or a date for its start", &v.From, parseStart).commandOnly(),
			field(Text, "to", "the last `time` of receipt: RFC 3339, or a date for its end (default now)", &v.To, unmarshal[ledger.Instant]).commandOnly(),
		}
	}),
}, {
	Command: "undo", Path: "/decision/undo", ID: "undo", Kind: schema.KindUndo,
	Summary: "Withdraw an import, or take back another decision",
	Help: `Withdraw an import, or take back an acceptance, match, adoption, adjustment, void, fee schedule or setting.
A standing rule that is undone takes no more lines. What rules took from an import goes with it.
The latest close can be undone too, until something is booked late because of it.

Nothing is erased: the undo is a new record, and money that it moves is reversed by new entries.`,
	Example: `  lastro undo 7c0e5b1d9a3f2468 --reason "it was the other wallet's file"`,
	New: request((*Service).Undo, func(u *Undoing) []Field {
		return []Field{
			textField("id", "the decision's id", &u.ID).required().argument("DECISION"),
			field(Switch, "with_dependents", "with an import, also take back the adoptions and matches of its lines; with a rule, its uses", &u.WithDependents, strconv.ParseBool),
		}
	}),
}, {
	Command: "fees set", Path: "/fees", ID: "setFees", Kind: schema.KindFees, Page: "/fees", OneFlagOf: []string{"fixed", "percent"},
	Summary: "Enter what one kind of operation costs from a day on",
	Help: fmt.Sprintf(`Enter what one kind of operation costs from a day on. KIND is one of %v.

The fee is the fixed part plus the percentage, rounded either way, within the floor and the cap.
reconcile raises fee_mismatch for any other. It holds until a schedule with a later day.`, FeeKinds()),
	Example: "  lastro fees set payment --source loja --from 2026-09-01 --percent 0.99 --floor 0.50\n" +
		"  lastro fees set withdrawal --source loja --from 2026-09-01 --fixed 2.50",
	New: request((*Service).SetFees, func(f *schema.FeeSchedule) []Field {
		return []Field{
			field(Source, "source", "the source's `name`", &f.Source, asText).required(),
			choiceField("kind", "the kind of operation", &f.Kind, FeeKinds()).required().argument("KIND"),
			field(Day, "from", "the first `day` on which it holds", &f.From, ledger.ParseDay).required(),
			moneyField("fixed", "the fixed `amount`", &f.Fixed).newLine(),
			field(Percent, "percent", "the `percentage` of the amount, with up to four decimals, such as 0.995", &f.Rate, ledger.ParsePercent).mistake(text.BadPercent),
			figureField("floor", "the least `amount` charged", &f.Floor),
			moneyField("cap", "the greatest `amount` charged; 0 means no cap", &f.Cap),
		}
	}),
}, {
	Command: "settings set", Path: "/settings", ID: "setSettings", Kind: schema.KindSettings, Page: "/settings",
	Summary: "Record the settings that every command, page and close goes by",
	Example: `  lastro settings set --window 3 --reason "the bank posts up to three days late"`,
	New: request((*Service).Configure, func(s *schema.Settings) []Field {
		return []Field{
			field(Number, "window", "how many business `days` after its movement a line may be dated, from 1 to 20", &s.Window, strconv.Atoi).required().initially(windowInForce),
		}
	}),
}, {
	Command: "close", Path: "/close", ID: "close", Kind: schema.KindClose, Matches: true, Overrides: true,
	Summary: "Fix a month's figures. It needs a reason while exceptions are open or days unchecked",
	Help: `Record a month's figures, the log's position and a signed checkpoint.
lastro undo takes back the latest close, until something is booked late because of it.

Months close in order, once they have ended. Without --reason, a month is refused while an exception
dated up to its end is open, or one of its days is unchecked. With one, the close names each of those, and
the exceptions stay open. What comes later is booked in the oldest open month, as late, with its real date.`,
	Example: "  lastro close 2026-09 --dry-run\n  lastro close 2026-09\n  lastro close 2026-09 --reason \"the provider has not answered ticket 812\"",
	New: request((*Service).CloseMonth, func(month *ledger.Month) []Field {
		return []Field{field(Text, "month", "such as 2026-09", month, ledger.ParseMonth).required().argument("MONTH")}
	}),
}}

func exceptionsField(about string, ids *[]string) Field {
	return listField("exceptions", about, ids, asText).argument("EXCEPTION")
}

func reopen(s *Service, ctx context.Context, by By, ids []string) (Decided, error) { //nolint:revive // it has a method's form
	return s.Reopen(ctx, by, ids...)
}

// eventChoices lists the kinds of operation whose events a person can supply, and the steps of them all.
func eventChoices() (kinds []ledger.Kind, steps []ledger.Step) {
	kinds = slices.DeleteFunc(AdoptionKinds(), func(kind ledger.Kind) bool { return StepsOf(kind) == nil })
	for _, kind := range kinds {
		steps = append(steps, slices.DeleteFunc(StepsOf(kind), func(step ledger.Step) bool { return slices.Contains(steps, step) })...)
	}
	return kinds, steps
}

func windowInForce(view *books.View) (string, error) {
	settings, err := view.Settings()
	return strconv.Itoa(settings.Window), err
}

func onePosition(typed string) ([]schema.Position, error) {
	position, err := schema.ParsePosition(typed)
	return []schema.Position{position}, err
}

// parseStart reads the start of a period, for which a date stands for its beginning and not its end.
func parseStart(typed string) (ledger.Instant, error) {
	if day, err := ledger.ParseDay(typed); err == nil {
		return day.Start(), nil
	}
	return unmarshal[ledger.Instant](typed)
}
