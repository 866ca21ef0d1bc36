package projector_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// The scenarios follow the table of odd deliveries in docs/posting-rules.md, row by row.
func TestOddDeliveries(t *testing.T) {
	payment := func(data string) schema.Record { return bp(0, "payment_completed", `"transactionId":"p",`+data) }
	refund := func(id, data string) schema.Record {
		return bp(1, "refund_completed", `"refundTransactionId":"`+id+`","originalTransactionId":"p",`+data)
	}
	raw := func(body string) schema.Record { return delivery("loja", "brazilpix", body) }
	closed := func(at int, data string) schema.Record {
		return pz(at, "INFRACTION_CLOSED", `"protocol":"i","feeCharged":0,`+data)
	}
	withdrawal := func(at int, event string) schema.Record { return pz(at, event, `"withdrawId":"w"`) }
	unsure := func(data string) schema.Record { return pz(2, "INFRACTION_CLOSED", `"protocol":"i",`+data) }
	returned := func(at int, data string) schema.Record {
		return pz(at, "WITHDRAW_REFUND_RECEIVED", `"withdrawId":"w",`+data)
	}
	paidOut := of(pzPaid, pzRequested, withdrawal(2, "WITHDRAW_COMPLETED"))
	timed := func(at string) []schema.Record { return of(payment(`"amount":10,"feeAmount":0,"completedAt":` + at)) }
	dated := func(want string) func(*testing.T, *books.View) {
		return func(t *testing.T, view *books.View) {
			entries, err := books.Collect(view.Entries(books.EntryFilter{Active: true}))
			assert.NoError(t, err)
			assert.Equal(t, want, entries[0].At.Time().UTC().Format(time.RFC3339))
		}
	}
	const noon, sent = "2026-09-09T12:00:00Z", "2026-09-10T15:00:00Z"
	tied := of(payment(`"amount":10,"feeAmount":0`), payment(`"amount":20,"feeAmount":0`))

	runScenarios(t, []scenario{
		{"float noise", of(payment(`"amount":100.21,"feeAmount":0.5,"netAmount":99.71000000000001`)), "principal 99.71", "", nil},
		{"other spellings of a number", of(payment(`"amount":1e2,"feeAmount":"0.8","netAmount":99.2`)), "principal 99.20", "", nil},

		{"a fraction of a centavo", of(payment(`"amount":1.005,"feeAmount":0`), pz(0, "PAYMENT_PAID", `"paymentId":"p","amount":13.95`)), "", "unreadable unreadable", nil},
		{"negative", of(payment(`"amount":1,"feeAmount":-0.5`)), "", "unreadable", nil},
		{"too large", of(payment(`"amount":10000000000.01`), payment(`"amount":1e999999999`)), "", "unreadable unreadable", nil},
		{"needed and missing", of(payment(`"feeAmount":1`), refund("r", `"feeAmount":1`), bp(0, "balance_block_created", `"blockId":"b"`)), "", "unreadable unreadable unreadable", nil},
		{"an outcome with no figures and no opening", of(withdrawal(1, "WITHDRAW_COMPLETED")), "", "unreadable", nil},
		{"no id", of(edited(bpPaid, `"p"`, `null`), edited(pzPaid, `"conta"`, `""`)), "", "unreadable unreadable", nil},
		{"no id where no money moves", of(bp(0, "payment_expired", `"amount":-1`)), "", "", nil},
		{"another currency", of(payment(`"amount":1,"feeAmount":0,"currency":"USD"`)), "", "unreadable", nil},
		{"another environment", of(payment(`"amount":1,"feeAmount":0,"environment":"staging"`)), "", "unreadable", nil},
		{"not JSON", of(raw(""), raw("null"), raw(`{"event":`), raw("\xff\x00"), raw("{}")), "", strings.TrimSpace(strings.Repeat("unreadable ", 5)), nil},
		{"nested too deeply", of(raw(`{"a":` + strings.Repeat("[", 500_000))), "", "unreadable", nil},
		{"too many shares", of(payment(`"amount":9,"feeAmount":0,"split":[` + strings.Repeat(`{"amount":0},`, schema.MaxShares) + `{"amount":0}]`)), "", "unreadable", nil},
		{"an unknown provider", of(delivery("x", "nobody", "{}")), "", "unreadable", nil},
		{"an unreadable copy leaves a good one alone", of(bpPaid, payment(`"amount":"cem"`)), "principal 99.00", "unreadable", nil},

		{"an unknown event", of(bp(0, "cashback_paid", `"amount":5`), pz(0, "CASHBACK_PAID", `"amount":500`)), "", "unknown_event unknown_event", nil},
		{"unknown and null fields", of(payment(`"amount":5,"feeAmount":0,"netAmount":null,"split":null,"e2eId":null,"Amount":7,"externalReference":{"a":1},"x":[1]`)),
			"principal 5.00", "", nil},

		{"the net is derived", of(payment(`"amount":10,"feeAmount":1`), bp(1, "withdrawal_completed", `"withdrawalId":"w","amount":5,"feeAmount":2`)),
			"principal 4.00", "", account(ledger.Payouts, "3.00")},
		{"the fee is derived", of(pz(0, "DEPOSIT_RECEIVED", `"depositId":"k","amount":1000,"netAmount":900`)), "conta 9.00", "", account(ledger.DepositFees, "1.00")},
		{"no fee inside", of(payment(`"amount":10`)), "principal 10.00", "fee_missing", nil},
		{"no fee on top", of(bpPaid, refund("r", `"amount":10,"netAmount":9`), pzPaid, edited(pzRequested, `,"serviceFee":250`, "")),
			"principal 89.00; conta 49.00 held 50.00", "fee_missing fee_missing", nil},

		{"no blocked amount", of(pzPaid, edited(pzDisputed, `,"blockedAmount":3000`, "")), "conta 99.00", "hold_unknown", nil},
		{"no blocked amount, but closed", of(pzPaid, edited(pzDisputed, `,"blockedAmount":3000`, ""), closed(2, `"analysisResult":"DISAGREED"`)), "conta 99.00", "", nil},

		{"the amount is not fee plus net", of(payment(`"amount":10,"feeAmount":1,"netAmount":8`)), "principal 8.00", "amounts_disagree", account(ledger.Suspense, "1.00")},
		{"splits above the net", of(payment(`"amount":10,"feeAmount":1,"split":[{"subAccount":"sul","amount":9.5}]`)),
			"principal -0.50; sul 9.50", "amounts_disagree negative_balance", nil},

		{"other figures: the earliest stands", of(bpPaid, bp(1, "payment_completed", `"transactionId":"p","amount":7,"feeAmount":0`)), "principal 99.00", "conflict", nil},
		{"other figures: then the lowest hash", tied, lowestHash(tied, "principal 10.00", "principal 20.00"), "conflict", nil},
		{"an outcome with other figures", of(bpPaid, bpBlocked, bp(2, "balance_block_approved", `"blockId":"b","amount":45`)), "principal 69.00", "conflict", nil},
		{"rival outcomes: the latest stands", of(pzPaid, pzRequested, withdrawal(2, "WITHDRAW_COMPLETED"), withdrawal(3, "WITHDRAW_FAILED")), "conta 99.00", "conflict", at(2, "conta 46.50 held 52.50")},
		{"rival outcomes: on a tie money left", of(pzPaid, pzRequested, withdrawal(2, "WITHDRAW_COMPLETED"), withdrawal(2, "WITHDRAW_FAILED")), "conta 46.50", "conflict", nil},
		{"rival outcomes of a refund", of(pzPaid, pz(1, "REFUND_COMPLETED", `"refundId":"r","paymentId":"p","amount":100,"serviceFee":0`), pz(2, "REFUND_FAILED", `"refundId":"r"`)), "conta 99.00", "conflict", nil},
		{"rival outcomes of a dispute", of(pzPaid, pzDisputed, closed(2, `"analysisResult":"DISAGREED"`), closed(2, `"analysisResult":"AGREED","settledAmount":3000`)), "conta 69.00", "conflict", nil},
		{"two sources", of(bpPaid, under("outra", bpPaid)), "principal 99.00; principal 99.00", "conflict", nil},

		{"no readable result", of(pzPaid, pzDisputed, closed(2, `"analysisResult":"MAYBE"`)), "conta 69.00 held 30.00", "outcome_unknown", nil},
		{"a readable result clears that", of(pzPaid, pzDisputed, closed(3, `"status":"CLOSED"`), closed(2, `"analysisResult":"DISAGREED"`)), "conta 99.00", "", nil},
		{"lost with no figure", of(pzPaid, closed(2, `"analysisResult":"AGREED","endToEndId":"E1"`)), "conta 99.00", "outcome_unknown unconfirmed", nil},

		{"a time with a space", timed(`"2026-09-09 12:00:00Z"`), "principal 10.00", "", dated(noon)},
		{"a zone with no colon", timed(`"2026-09-09T09:00:00.000-0300"`), "principal 10.00", "", dated(noon)},
		{"a zone of hours", timed(`"2026-09-09 09:00-03"`), "principal 10.00", "", dated(noon)},
		{"a zone by the name UTC", timed(`"2026-09-09 12:00:00 utc"`), "principal 10.00", "", dated(noon)},
		{"seconds since 1970", timed(`1788955200`), "principal 10.00", "", dated(noon)},
		{"milliseconds since 1970", timed(`"1788955200000"`), "principal 10.00", "", dated(noon)},
		{"a blank time", timed(`""`), "principal 10.00", "", dated(sent)},
		{"a time with no zone", timed(`"2026-09-09T12:00:00"`), "principal 10.00", "time_unreadable", dated(sent)},
		{"a date alone", timed(`"2026-09-09"`), "principal 10.00", "time_unreadable", dated(sent)},
		{"1970", timed(`"1970-01-01T00:00:00Z"`), "principal 10.00", "time_unreadable", dated(sent)},
		{"2099", timed(`"2099-01-01T00:00:00Z"`), "principal 10.00", "time_unreadable", dated(sent)},
		{"a time that is an object", timed(`{"seconds":1}`), "principal 10.00", "time_unreadable", dated(sent)},
		{"an unreadable sentAt", of(edited(pzPaid, "-03:00", "")), "conta 99.00", "time_unreadable", dated("2026-09-10T15:59:00Z")},
		{"a copy with a readable time clears that", append(timed(`"ontem"`), payment(`"amount":10,"feeAmount":0,"completedAt":"2026-09-10T15:30:00Z"`)),
			"principal 10.00", "", dated("2026-09-10T15:30:00Z")},
		{"an unreadable time where no money moves", of(bp(0, "payment_expired", `"transactionId":"p","expiredAt":"ontem"`)), "", "", nil},
		{"an unreadable start of a hold", of(bpPaid, bp(2, "balance_block_rejected", `"blockId":"b","transactionId":"p","amount":30,"createdAt":"ontem"`)),
			"principal 99.00", "time_unreadable", nil},

		{"a dispute with no fee", of(pzPaid, pzDisputed, unsure(`"analysisResult":"DISAGREED"`)), "conta 99.00", "unconfirmed", nil},
		{"a dispute with no loss", of(pzPaid, pzDisputed, closed(2, `"analysisResult":"AGREED"`)), "conta 69.00", "unconfirmed", nil},
		{"a dispute won, and settled", of(pzPaid, pzDisputed, closed(2, `"analysisResult":"DISAGREED","settledAmount":100`)), "conta 99.00", "unconfirmed", nil},
		{"a dispute cancelled, with a fee", of(pzPaid, pzDisputed, unsure(`"status":"CANCELLED","feeCharged":200`)), "conta 99.00", "unconfirmed", nil},
		{"a deposit that is held", of(pz(0, "DEPOSIT_RECEIVED", `"depositId":"k","amount":1000,"netAmount":900,"blockedAmount":900`)), "conta 9.00", "unconfirmed", nil},
		{"a deposit that is not", of(pz(0, "DEPOSIT_RECEIVED", `"depositId":"k","amount":1000,"netAmount":900,"blockedAmount":0`)), "conta 9.00", "", nil},
		{"another total debited", of(pzPaid, pz(1, "REFUND_COMPLETED", `"refundId":"r","paymentId":"p","amount":100,"serviceFee":50,"totalDebited":100`)), "conta 97.50", "unconfirmed", nil},
		{"a whole return", append(paidOut, returned(3, `"amount":5000,"endToEndId":"D1"`)), "conta 96.50", "", nil},
		{"a partial return", append(paidOut, returned(3, `"amount":2000,"endToEndId":"D1"`)), "conta 66.50", "unconfirmed", nil},
		{"a return with another net", append(paidOut, returned(3, `"amount":5000,"netAmount":2000,"endToEndId":"D1"`)), "conta 66.50", "unconfirmed", nil},
		{"a return twice with the withdrawal's id", append(paidOut, returned(3, `"amount":2000,"endToEndId":"E9"`), returned(4, `"amount":2000,"endToEndId":"E9"`)),
			"conta 86.50", "unconfirmed unconfirmed", nil},

		{"orphans", of(edited(bpPaid, `"p"`, `"other"`), refund("r", `"amount":10,"feeAmount":0`), bpBlocked,
			bp(2, "withdrawal_reversed", `"reversalTransactionId":"v","originalTransactionId":"w","amount":5,"feeAmount":0`)),
			"principal 64.00 held 30.00", "orphan orphan orphan", nil},
		{"a refund never implies its payment", of(pz(0, "PAYMENT_CREATED", `"paymentId":"p"`), pz(1, "PAYMENT_REFUNDED", `"paymentId":"p","amount":1000,"netAmount":900`)),
			"conta -10.00", "negative_balance orphan", nil},
		{"an original in the other environment is not it", of(edited(bpPaid, `"amount"`, `"environment":"sandbox","amount"`), edited(bpPaid, `"p"`, `"q"`), refund("r", `"amount":10,"feeAmount":0`)),
			"principal 89.00; sandbox principal 99.00", "orphan", nil},

		{"refunded in full", of(bpPaid, edited(bpPaid, `"p"`, `"q"`), refund("r", `"amount":100,"feeAmount":1`)), "principal 97.00", "", nil},
		{"refunds and a lost dispute above the payment", of(pzPaid, edited(edited(pzPaid, `"p"`, `"q"`), "E1", "E2"), pzDisputed, closed(2, `"analysisResult":"AGREED","settledAmount":3000`),
			pz(3, "REFUND_COMPLETED", `"refundId":"r","paymentId":"p","amount":7001,"serviceFee":0`)), "conta 97.99", "over_refunded", func(t *testing.T, view *books.View) {
			exceptions, err := view.Exceptions()
			assert.NoError(t, err)
			assert.Equal(t, "p 0.01", exceptions[0].Reference+" "+exceptions[0].Amount.String())
		}},
		{"reversals above the withdrawal", of(bpPaid, bpWithdrawn, bp(2, "withdrawal_reversed", `"reversalTransactionId":"v","originalTransactionId":"w","amount":50.01,"feeAmount":0`)),
			"principal 99.01", "over_refunded", nil},

		{"below zero now", of(bpWithdrawn), "principal -50.00", "negative_balance", nil},
		{"below zero only for a while", of(bpWithdrawn, edited(bpPaid, "12:00:00", "12:30:00")), "principal 49.00", "", at(1, "principal -50.00")},
	})
}

func lowestHash(pair []schema.Record, first, second string) string {
	if schema.Digest(pair[0].Body) < schema.Digest(pair[1].Body) {
		return first
	}
	return second
}
