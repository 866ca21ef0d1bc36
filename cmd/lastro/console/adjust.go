package console

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

type adjustmentList struct{ decisionList }

func (adjustmentList) Forms() []string { return []string{"correction", "transfer", "opening", "event"} }

// Form returns the form that was asked for, or the first.
func (a adjustmentList) Form(asked string) string {
	return a.Forms()[max(slices.Index(a.Forms(), asked), 0)]
}

func (adjustmentList) Accounts() []ledger.Account { return ledger.CounterAccounts() }

func (adjustmentList) Causes() []ledger.Cause {
	return append(decide.DisputeCauses(), ledger.ForWithdrawal)
}

func (adjustmentList) EventKinds() []ledger.Kind {
	return slices.DeleteFunc(decide.AdoptionKinds(), func(kind ledger.Kind) bool { return decide.StepsOf(kind) == nil })
}

func (a adjustmentList) Steps() (steps []ledger.Step) {
	for _, kind := range a.EventKinds() {
		for _, step := range decide.StepsOf(kind) {
			if !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func (c *Console) adjustments(r *request) (adjustmentList, error) {
	list, err := r.decisionsOf(schema.KindAdjust, schema.KindOpening, schema.KindVoid)
	return adjustmentList{list}, err
}

func (c *Console) opening(r *request) (decide.Decided, error) {
	opening := ledger.Opening{Wallet: ledger.Wallet(r.wallets("")), At: r.when(), Available: r.figure("available").Value}
	ids, causes, amounts := r.column("hold_ids"), r.column("hold_causes"), r.column("hold_amounts")
	if len(ids) != len(causes) || len(ids) != len(amounts) {
		r.wrong("hold_ids", text.UnevenLists)
		ids = nil
	}
	for i, id := range ids {
		if id != "" || amounts[i] != "" {
			opening.Holds = append(opening.Holds, ledger.NewOpenedHold(ledger.Cause(causes[i]), id, r.amount("hold_amounts", amounts[i]).Value))
		}
	}
	return submit(r, c.Decisions.SetOpeningBalance, opening)
}

func (c *Console) transfer(r *request) (decide.Decided, error) {
	return submit(r, c.Decisions.Transfer, decide.Transfer{
		From: ledger.Wallet(r.wallets("")), To: ledger.Wallet(r.wallets("to_")),
		Amount: r.figure("amount").Value, Fee: r.figure("fee").Value, At: r.when(), ID: r.text("id"),
	})
}

func (c *Console) correction(r *request) (decide.Decided, error) {
	return submit(r, c.Decisions.Correct, reconcile.Correction{
		Wallet: ledger.Wallet(r.wallets("")), Amount: r.figure("amount").Value, At: r.when(),
		Against: ledger.Account(r.text("against")), Reference: r.text("reference"),
	})
}

func (c *Console) event(r *request) (decide.Decided, error) {
	var shares []ledger.Share
	wallets, amounts := r.column("share_wallets"), r.column("share_amounts")
	if len(wallets) != len(amounts) {
		r.wrong("share_wallets", text.UnevenShares)
		wallets = nil
	}
	for i, wallet := range wallets {
		if wallet != "" || amounts[i] != "" {
			shares = append(shares, ledger.Share{Wallet: wallet, Amount: r.amount("share_amounts", amounts[i]).Value})
		}
	}
	return submit(r, c.Decisions.BookEvent, decide.MissingEvent{
		Wallet: ledger.Wallet(r.wallets("")), Kind: ledger.Kind(r.text("kind")), ID: r.text("id"), Step: ledger.Step(r.text("step")), At: r.when(),
		Amount: r.figure("amount"), Fee: r.figure("fee"), Shares: shares, Original: r.text("original"), Reference: r.text("reference"),
	})
}

func (c *Console) void(r *request) (decide.Decided, error) {
	return submit(r, c.Decisions.Void, schema.Void{Positions: []schema.Position{parsed[schema.Position](&r.input, "position")}})
}

type feeList struct {
	// Schedules are the decisions that stand, the latest start first.
	Schedules []books.Decision `json:"schedules"`
}

func (feeList) Kinds() []ledger.Kind { return decide.FeeKinds() }

func (c *Console) fees(r *request) (feeList, error) {
	schedules, err := r.view.FeeSchedules()
	return feeList{schedules}, err
}

func (c *Console) setFees(r *request) (decide.Decided, error) {
	return submit(r, c.Decisions.SetFees, schema.FeeSchedule{
		Source: r.text("source"), Kind: ledger.Kind(r.text("kind")), From: parsed[ledger.Day](&r.input, "from"),
		Fixed: r.figure("fixed").Value, Floor: r.figure("floor"), Cap: r.figure("cap").Value, Rate: r.rate("percent"),
	})
}

func (c *Console) settings(r *request) (schema.Settings, error) { return r.view.Settings() }

func (c *Console) setSettings(r *request) (decide.Decided, error) {
	return submit(r, c.Decisions.Configure, schema.Settings{Window: r.count("window")})
}
