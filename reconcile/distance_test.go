package reconcile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

func TestAnAdoptedPaymentIsNotDoubledByItsDispute(t *testing.T) {
	h := newHarness(t)
	h.statement(withID, "09-14,Pix recebido,50.00,p")
	h.adoptAll()
	const block = `"blockId":"b","transactionId":"p","amount":50,"blockType":"med"`
	h.deliver(bp("09-15 10:00", "balance_block_created", block), bp("09-22 10:00", "balance_block_rejected", block))
	assert.Empty(t, h.kinds(), "before the release's line has come")
	h.statement(withID, "09-15,Bloqueio MED,-50.00,", "09-22,Desbloqueio MED,50.00,")
	assert.Empty(t, h.kinds())
}

func TestAnAdoptedLineIsOfferedOnlyWhatNoOtherLineTakes(t *testing.T) {
	h := newHarness(t)
	const header = plain + ",reference"
	h.deliver(paid("09-14 09:00", "p", "100", ref("o")))
	h.statement(header, "09-14,Pix,99.00,o", "09-15,Reembolso,-20.00,o")
	h.adoptAll()
	h.deliver(bp("09-21 10:00", "refund_completed", `"refundTransactionId":"r","originalTransactionId":"p","amount":20,"feeAmount":0,`+ref("o")))
	assert.Contains(t, h.kinds(), "counted_twice", "while nothing else shows that refund")
	h.statement(header, "09-21,Reembolso,-20.00,")
	assert.NotContains(t, h.kinds(), "counted_twice")
	assert.NotContains(t, h.kinds(), "missing_in_books")
}

func TestAReferenceThatRecursMonthsLaterIsAnotherSale(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("03-14 09:00", "then", "120", ref("plan")), paid("03-15 09:00", "old", "35", ref("1002")), paid("09-15 09:00", "new", "80", ref("1002")))
	h.statement(withID+",reference", "09-14,Pix,119.00,,plan", "09-15,Pix,79.00,new,", "09-15,Pix,34.00,old,")
	h.importing(schema.Orders, ledger.Wallet{}, "date,order,total", "09-15,1002,80.00")
	assert.Equal(t, "matched 3; missing_in_books 119.00; (across_midnight 34.00)", outline(h.september()), "an id still matches at any distance")
	assert.Equal(t, []string{"missing_in_books"}, h.kinds())
}

func TestADoubtStaysUntilEachMovementHasItsLineHoweverFar(t *testing.T) {
	h := newHarness(t)
	const block = `"blockId":"b","transactionId":"p","amount":50,"blockType":"med"`
	h.deliver(paid("09-14 09:00", "p", "51"), bp("09-15 10:00", "balance_block_created", block+`,"createdAt":"ontem"`), bp("09-30 10:00", "balance_block_rejected", block))
	h.statement(withID, "09-14,Pix,50.00,p", "09-15,Bloqueio MED,-50.00,b")
	assert.Equal(t, []string{"time_unreadable"}, h.kinds())
	h.statement(withID, "09-30,Desbloqueio MED,50.00,b")
	assert.Empty(t, h.kinds())
}
