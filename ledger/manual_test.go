package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
)

func operationOf(source string, kind ledger.Kind, events ...ledger.Event) ledger.Operation {
	for i := range events {
		events[i].Wallet, events[i].At = "a", ledger.Instant(i+1)
	}
	return ledger.Operation{Key: ledger.Key{Source: source, Environment: ledger.Production, Kind: kind, ID: "1"}, Events: events}
}

func supplied(step ledger.Step, amount ledger.Money) ledger.Event {
	return ledger.Event{Step: step, Amount: ledger.Given(amount), Fee: ledger.Given(0), Manual: true}
}

// describe writes a result's available and held money, and its problems.
func describe(result ledger.Result) string {
	var available, held ledger.Money
	for _, entry := range result.Entries {
		effect := entry.EffectOn(result.Wallet)
		available, held = available+effect.Available, held+effect.Held
	}
	text := available.String() + " held " + held.String()
	for _, exception := range result.Exceptions {
		text += " " + exception.Code
	}
	return text
}

func TestAManualEventGivesTheAmountThatItsWebhookLacks(t *testing.T) {
	dispute := func(events ...ledger.Event) string {
		return describe(ledger.Settle(operationOf("s", ledger.Dispute, events...), nil))
	}
	opened, line := ledger.Event{Step: ledger.Opened}, supplied(ledger.Opened, 30_00)
	assert.Equal(t, "0.00 held 0.00 no_hold_amount", dispute(opened))
	assert.Equal(t, "-30.00 held 30.00", dispute(opened, line))
	assert.Equal(t, "0.00 held 0.00", dispute(opened, line, ledger.Event{Step: ledger.Won, WasHeld: true}))
	assert.Equal(t, "-30.00 held 0.00", dispute(opened, line, ledger.Event{Step: ledger.Lost, WasHeld: true}))
	assert.Equal(t, "-20.00 held 20.00", dispute(ledger.Event{Step: ledger.Opened, Amount: ledger.Given(20_00)}, line))

	withdrawal := func(events ...ledger.Event) string {
		return describe(ledger.Settle(operationOf("s", ledger.Withdrawal, events...), nil))
	}
	completed, line := ledger.Event{Step: ledger.Completed, WasHeld: true}, supplied(ledger.Completed, 52_50)
	assert.Equal(t, "0.00 held 0.00 no_amount", withdrawal(completed))
	assert.Equal(t, "-52.50 held 0.00", withdrawal(completed, line))
	assert.Equal(t, "-52.00 held 0.00", withdrawal(ledger.Event{Step: ledger.Opened, Amount: ledger.Given(50_00), Fee: ledger.Given(2_00)}, completed, line))
}

func TestAnOutcomeThatDiffersFromASuppliedHoldIsAConflict(t *testing.T) {
	ending := func(kind ledger.Kind, outcome ledger.Event) string {
		return describe(ledger.Settle(operationOf("s", kind, supplied(ledger.Opened, 52_50), outcome), nil))
	}
	paid := func(amount ledger.Money, fee ledger.Figure, inside bool) string {
		return ending(ledger.Withdrawal, ledger.Event{Step: ledger.Completed, Amount: ledger.Given(amount), Fee: fee, FeeInside: inside})
	}
	const agrees, differs = "-52.50 held 0.00", "-52.50 held 0.00 outcome_differs"
	assert.Equal(t, agrees, paid(50_00, ledger.Given(2_50), false))
	assert.Equal(t, agrees, paid(52_50, ledger.Given(2_50), true))
	assert.Equal(t, agrees, paid(50_00, ledger.Figure{}, false), "the rest may be the fee")
	assert.Equal(t, differs, paid(50_00, ledger.Given(1_00), false))
	assert.Equal(t, differs, paid(50_00, ledger.Figure{}, true))
	assert.Equal(t, differs, paid(150_00, ledger.Figure{}, false))

	assert.Equal(t, agrees, ending(ledger.Dispute, ledger.Event{Step: ledger.Lost}))
	assert.Equal(t, agrees, ending(ledger.Dispute, ledger.Event{Step: ledger.Lost, Amount: ledger.Given(52_50)}))
	assert.Equal(t, differs, ending(ledger.Dispute, ledger.Event{Step: ledger.Lost, Amount: ledger.Given(50_00)}))
}

func TestATransfersTwoLegsUnderTwoSourcesAreNoConflict(t *testing.T) {
	beside := func(other ledger.Step) string {
		otherLeg := operationOf("first", ledger.Transfer, supplied(other, 5_00))
		return describe(ledger.Settle(operationOf("second", ledger.Transfer, supplied(ledger.Received, 5_00)), []ledger.Operation{otherLeg}))
	}
	assert.Equal(t, "5.00 held 0.00", beside(ledger.Sent))
	assert.Equal(t, "5.00 held 0.00 two_sources", beside(ledger.Received))
}
