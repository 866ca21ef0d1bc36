package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func TestHoldsAreThoseOfThePeriodsEnd(t *testing.T) {
	r := newRig(t)
	r.deliver(
		pz("09-01", "INFRACTION_OPENED", `"protocol":"lost","blockedAmount":3000`),
		pz("09-05", "INFRACTION_CLOSED", `"protocol":"lost","analysisResult":"AGREED","settledAmount":2000,"feeCharged":200`),
		pz("09-10", "WITHDRAW_CREATED", `"withdrawId":"quick","amount":100,"serviceFee":0`),
		pz("09-11", "WITHDRAW_COMPLETED", `"withdrawId":"quick"`),
		pz("09-28", "INFRACTION_OPENED", `"protocol":"empty","blockedAmount":0`),
		pz("09-29", "WITHDRAW_CREATED", `"withdrawId":"slow","amount":5000,"serviceFee":250`),
		pz("09-30", "INFRACTION_OPENED", `"protocol":"won","blockedAmount":700`),
		pz("10-01", "INFRACTION_DEADLINE", `"protocol":"won","hoursRemaining":48`),
		pz("10-02", "WITHDRAW_FAILED", `"withdrawId":"slow"`),
		pz("10-02", "INFRACTION_CLOSED", `"protocol":"won","analysisResult":"DISAGREED"`),
		pz("10-03", "INFRACTION_CLOSED", `"protocol":"empty","status":"CANCELLED"`),
	)
	holds := func(reporter *report.Reporter) []string {
		return rows(reporter, "holds", "provider_id", "cause", "state", "amount", "held", "lost", "fee", "returned")
	}
	assert.Equal(t, []string{
		"won med open 7.00 7.00 0.00 0.00 0.00", // a deadline comes first
		"empty med open 0.00 0.00 0.00 0.00 0.00",
		"slow withdrawal open 52.50 52.50 0.00 0.00 0.00",
		"lost med lost 30.00 0.00 20.00 2.00 8.00",
	}, holds(r.month(september)))
	assert.Equal(t, []string{"won med released 7.00 0.00 0.00 0.00 7.00"}, holds(r.month(october)))
}

func TestHoldsFollowAnOpeningBalance(t *testing.T) {
	r := newRig(t)
	r.deliver(bp("08-01", "balance_block_created", `"blockId":"over","amount":9`))
	must(r.decisions.SetOpeningBalance(r.Context(), finance, ledger.Opening{Wallet: principal, At: at("08-31"), Available: 100_00, Holds: []ledger.OpenedHold{
		{Operation: ledger.Key{Kind: ledger.Dispute, ID: "asserted"}, Cause: ledger.ForMED, Amount: 30_00},
	}}))
	assert.Equal(t, []string{"asserted open 30.00"}, rows(r.month(september), "holds", "provider_id", "state", "held"))

	// The opening said that this hold was over, so its release takes from the others.
	r.deliver(bp("09-02", "balance_block_rejected", `"blockId":"over"`))
	assert.Equal(t, []string{"asserted open 30.00", "over released 0.00", "unassigned -9.00"},
		rows(r.month(september), "holds", "provider_id", "state", "held"))
}

func TestAgingHasFiveBandsAndKeepsTimingApart(t *testing.T) {
	r := newRig(t)
	r.deliver(paid("07-01", "funds", 1000, 0), pz("07-01", "DEPOSIT_RECEIVED", `"depositId":"funds","amount":10000,"serviceFee":0`))
	for _, day := range []string{"08-15", "09-02", "09-10", "09-25", "09-28", "09-30", "10-01"} {
		r.deliver(bp(day, "refund_completed", `"refundTransactionId":"`+day+`","originalTransactionId":"unknown","amount":2,"feeAmount":0`))
	}
	r.deliver(pz("09-30", "WITHDRAW_CREATED", `"withdrawId":"w","amount":5000,"serviceFee":0`))
	assert.Contains(t, rows(r.month(september), "aging", "nature", "kind"), "exception payout_overdue", "its time has run out since")
	r.decisions.Reconciler.Clock = at("10-01").Day().Start().Time
	assert.Equal(t, []string{
		"exception orphan older 1 2.00", "exception orphan to_a_month 2 4.00", "exception orphan to_a_week 1 2.00",
		"exception orphan to_three_days 1 2.00", "exception orphan under_a_day 1 2.00", "timing in_flight under_a_day 1 50.00",
	}, rows(r.month(september), "aging", "nature", "kind", "age", "count", "amount"))
}

func TestEveryFormatStatesItsZonePositionAndCoverage(t *testing.T) {
	r := newRig(t)
	conta := ledger.Wallet{Source: "zu", Environment: ledger.Production, Name: "conta"}
	r.deliver(paid("09-10", "p", 100, 2), pz("09-01", "DEPOSIT_RECEIVED", `"depositId":"d","amount":100,"serviceFee":0`))
	assert.Contains(t, written(r.month(september), "items", sheet.Terminal), "statements cover: none")
	r.importStatement(principal, "08-20", "09-10")
	r.importStatement(principal, "09-20", "10-10")
	assert.Contains(t, written(r.month(september), "items", sheet.Terminal), "statements cover: some_wallets")
	r.importStatement(conta, "09-05", "09-25")

	reporter := r.month(september)
	days := func(from, to string) books.Period { return books.Period{From: at(from).Day(), To: at(to).Day()} }
	assert.Equal(t, []report.CoveredDays{
		{Wallet: principal, Period: days("09-01", "09-10")}, {Wallet: principal, Period: days("09-20", "09-30")}, {Wallet: conta, Period: days("09-05", "09-25")},
	}, must(reporter.Coverage()).Wallets)
	for _, format := range sheet.Formats() {
		for _, stated := range []string{"America/Sao_Paulo", reporter.View.Position.String(), "2026-09-05..2026-09-10 2026-09-20..2026-09-25", "production"} {
			assert.Contains(t, written(reporter, "roll-forward", sheet.Format(format)), stated, format)
		}
	}
}
