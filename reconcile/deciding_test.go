package reconcile_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/schema"
)

func TestImportsAddNothingTwiceAndCanBeWithdrawn(t *testing.T) {
	h := newHarness(t)
	first := rows{plain, "09-10,Pix,10.00", "09-10,Pix,10.00", "09-11,Pix,20.00"}
	preview := must(h.importer.PreviewAll(h.ctx, h.view(), finance, []importing.Import{file(schema.WalletStatement, principal, first...)}))[0]
	assert.Equal(t, 3, preview.Added)
	assert.Zero(t, must(h.log.End(h.ctx)))

	original := h.statement(first...)
	end := must(h.log.End(h.ctx))
	again := h.statement(first...)
	assert.Equal(t, importing.Imported{File: "file.csv", Wallet: principal, Skipped: 3, In: money("40"), Period: original.Period}, again)
	assert.Equal(t, end, must(h.log.End(h.ctx)), "a repeated file appends nothing")
	assert.NotEmpty(t, h.month(schema.WalletStatement, filial, first...).Decision, "another wallet's lines are its own")
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: must(h.view().Decisions())[1].ID}))

	overlap := h.statement(plain, "09-11,Pix,20.00", "09-12,Pix,30.00")
	assert.Equal(t, [2]int{1, 1}, [2]int{overlap.Added, overlap.Skipped})
	before := h.september().Exceptions
	require.Len(t, before, 4)
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: original.Decision}))
	after := h.september().Exceptions
	require.Len(t, after, 2)
	assert.Equal(t, before[2].ID, after[0].ID, "the other import still has the shared line")
	assert.Equal(t, 2, h.statement(first...).Added)
	h.rebuilds()

	stranger := file(schema.WalletStatement, ledger.Wallet{Source: "nowhere", Name: "principal"}, first...)
	_, err := h.importer.Import(h.ctx, finance, stranger)
	refused(t, "unknown_source")(decide.Decided{}, err)
}

func TestAnImportOfManyChunks(t *testing.T) {
	h := newHarness(t)
	many := rows{withID}
	for i := range 6000 {
		many = append(many, fmt.Sprintf("09-%02d,Pix recebido,%d.00,pay-%d", 1+i/200, 1+i, i))
	}
	assert.Equal(t, 6000, h.statement(many...).Added)
	assert.Greater(t, must(h.log.End(h.ctx)), uint64(2))
	exceptions := h.september().Exceptions
	require.Len(t, exceptions, 6000)

	last := exceptions[len(exceptions)-1]
	assert.Empty(t, last.Lines, "only so many are kept in full")
	assert.Equal(t, last.Reference, h.finding(last.ID).Lines[0].OperationID)
	must(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{last.ID}}))
	assert.Equal(t, last.Amount.String(), h.balance(principal))
}

func TestAcceptAndReopen(t *testing.T) {
	h := newHarness(t)
	h.deliver(bp("09-10 12:00", "payment_completed", `"transactionId":"a","amount":10`))
	h.statement(withID, "09-11,Pix,20.00,b")
	exceptions := must(h.reconciler.Exceptions(h.view()))
	require.Equal(t, rows{"fee_missing", "missing_in_books"}, h.kinds())

	refused(t, "no_reason")(h.decisions.Accept(h.ctx, decide.By{Author: "finance", Reason: " "}, exceptions[0].ID))
	refused(t, "no_author")(h.decisions.Accept(h.ctx, decide.By{Reason: "why"}, exceptions[0].ID))
	refused(t, "unknown_exception")(h.decisions.Accept(h.ctx, finance, exceptions[0].ID, "0000"))
	accepted := must(h.decisions.Accept(h.ctx, finance, exceptions[0].ID, exceptions[1].ID))
	assert.Empty(t, h.kinds())
	assert.Equal(t, accepted.Decision, must(h.view().Decisions())[1])
	refused(t, "already_accepted")(h.decisions.Accept(h.ctx, finance, exceptions[1].ID))

	must(h.decisions.Reopen(h.ctx, finance, exceptions[1].ID))
	assert.Equal(t, rows{"missing_in_books"}, h.kinds())
	refused(t, "not_accepted")(h.decisions.Reopen(h.ctx, finance, exceptions[1].ID))
	undo := must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: accepted.ID}))
	assert.Len(t, h.kinds(), 2)
	refused(t, "already_undone")(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: accepted.ID}))
	refused(t, "undo_is_final")(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: undo.ID}))
	h.rebuilds()
}

func TestAnAdoptedLineCountsOnce(t *testing.T) {
	t.Parallel()
	payment := paid("09-10 12:00", "pay-1", "100", withE2E("a"), ref("PED-1"))
	for _, c := range []struct {
		name    string
		rows    rows
		late    schema.Record
		balance string
	}{
		{"by its id", rows{withID, "09-10,Pix,99.00,pay-1"}, payment, "99.00"},
		{"by an id column", rows{ownID, "09-10,Pix,99.00,pay-1"}, payment, "99.00"},
		{"by its end-to-end id", rows{withEnds, "09-10,Pix,99.00," + e2e("a")}, payment, "99.00"},
		{"taken for another kind", rows{withID, "09-10,Depósito,99.00,pay-1"}, payment, "99.00"},
		{"as gross and fee", rows{withID, "09-10,Pix,100.00,pay-1", "09-10,Tarifa,-1.00,pay-1"}, payment, "99.00"},
		{"a debit", rows{withID, "09-10,Pix,-50.00,wd-1"}, withdrew("09-10 12:00", "wd-1", "50"), "-50.00"},
		{"a block", rows{withID, "09-10,Bloqueio,-50.00,blk"}, bp("09-10 12:00", "balance_block_created", `"blockId":"blk","amount":50`), "-50.00 held 50.00"},
		{"with only a reference", rows{plain + ",reference", "09-10,Pix,99.00,PED-1"}, payment, "99.00"},
		{"with the file's own id", rows{ownID, "09-10,Pix,99.00,000481"}, payment, "99.00"},
		{"with no name", rows{plain, "09-10,Crédito,99.00"}, payment, "99.00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHarness(t)
			h.statement(c.rows...)
			id := h.only("missing_in_books")
			adopted := h.adoptAll()
			assert.Equal(t, c.balance, h.balance(principal))
			assert.Equal(t, 1, h.reconcile(days("09-10", "09-10")).Matched)
			others := h.kinds()
			refused(t, "unknown_exception")(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{id}}))

			h.deliver(c.late)
			assert.Equal(t, c.balance, h.balance(principal))
			assert.Equal(t, 1, h.september().Matched)
			assert.Subset(t, append(others, "orphan"), h.kinds(), "no person is needed")
			must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: adopted.ID}))
			assert.Equal(t, c.balance, h.balance(principal), "the webhook stands by itself")
			h.rebuilds()
		})
	}
}

func TestAWebhookReplacesOnlyItsOwnLineOfAnAdoption(t *testing.T) {
	h := newHarness(t)
	h.statement(plain, "09-10,Pix,99.00", "09-10,Comissão,15.00", "09-10,Tarifa mensal,-4.00")
	h.adoptAll()
	webhook := h.deliver(paid("09-10 12:00", "pay-1", "100"))
	assert.Equal(t, "110.00", h.balance(principal))
	assert.Subset(t, must(h.view().AccountBalances(books.Selection{}, 0)), []ledger.Posting{
		{Wallet: principal, Account: ledger.OtherIncome, Amount: -15_00}, {Wallet: principal, Account: ledger.OtherFees, Amount: 4_00},
	})
	must(h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{webhook}}}))
	assert.Equal(t, "110.00", h.balance(principal), "the line stands again")
	assert.Equal(t, "matched 3", outline(h.september()))
	h.rebuilds()
}

func TestAdoptingWhatIsBesidesABookedOperation(t *testing.T) {
	h := newHarness(t)
	delivered := h.deliver(paid("09-10 12:00", "pay-1", "100", withE2E("a")))
	h.statement(withEnds, "09-10,Pix,99.00,"+e2e("a"), "09-10,Pix,99.00,"+e2e("a"))
	adopted := h.adoptAll()
	assert.Equal(t, "198.00", h.balance(principal))
	assert.Equal(t, "matched 2; fee_missing 99.00", outline(h.september()))

	_, err := h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{delivered}}})
	require.NoError(t, err)
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: adopted.ID}))
	assert.Equal(t, "0.00", h.balance(principal))
	h.rebuilds()
}

func TestAdoptingTheEndOfAHold(t *testing.T) {
	h := newHarness(t)
	h.deliver(pz("09-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0,"endToEndId":"E1"`),
		pz("09-10 12:00", "WITHDRAW_CREATED", `"withdrawId":"w","amount":10000,"serviceFee":250`),
		pz("09-11 12:00", "INFRACTION_OPENED", `"protocol":"m","blockedAmount":1500,"endToEndId":"E1"`))
	h.importing(schema.WalletStatement, conta, payZuLines(
		[3]string{"09-10 12:00", "-10250", `"originId":"w","trigger":"PAYOUT"`},
		[3]string{"09-10 13:00", "10250", `"originId":"w","trigger":"PAYOUT_REVERSAL"`},
		[3]string{"09-11 12:00", "-1500", `"infractionProtocol":"m","trigger":"INFRACTION_BLOCK"`},
		[3]string{"09-12 12:00", "1200", `"infractionProtocol":"m","trigger":"INFRACTION_RELEASED"`}))
	var lines []string
	for _, f := range h.september().Exceptions {
		if f.CanAdopt() {
			lines = append(lines, f.ID)
		} else {
			refused(t, "cannot_adopt")(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{f.ID}}))
		}
	}
	must(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: lines}))
	assert.Equal(t, "897.00", h.balance(conta))
	assert.Equal(t, "matched 4", outline(h.september()))

	h.deliver(pz("09-10 13:01", "WITHDRAW_FAILED", `"withdrawId":"w"`), pz("09-12 12:01", "INFRACTION_CLOSED", `"protocol":"m","analysisResult":"DISAGREED","feeCharged":300`))
	assert.Equal(t, "897.00", h.balance(conta))
	assert.Equal(t, "matched 4", outline(h.september()))
}

func TestAdoptingADifference(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "pay-1", "100"))
	h.statement(running, "09-10,Pix,98.50,pay-1,98.50")
	refused(t, "bad_account")(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{h.only("amount_mismatch")}, Against: "nonsense"}))
	h.adoptAll()
	assert.Equal(t, "98.50", h.balance(principal))
	assert.Equal(t, "matched 1", outline(h.september()))
}

func TestMatchingByHand(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "a", "100"), paid("09-10 13:00", "b", "100"))
	h.statement(plain, "09-10,Pix de um,99.00", "09-10,Pix de outro,99.00")
	doubt := h.finding(h.only("ambiguous_match"))
	refused(t, "choose")(h.decisions.Match(h.ctx, finance, decide.Pairing{Exceptions: []string{doubt.ID}, Operations: []string{"payment:b"}}))
	refused(t, "unknown_line")(h.decisions.Match(h.ctx, finance, decide.Pairing{Lines: []schema.LineKey{{1}}, Operations: []string{"payment:b"}}))

	pairing := decide.Pairing{Lines: []schema.LineKey{doubt.Lines[0].Key}, Operations: []string{"payment:b"}}
	must(h.decisions.Match(h.ctx, finance, pairing))
	refused(t, "already_matched")(h.decisions.Match(h.ctx, finance, pairing))
	refused(t, "already_matched")(h.decisions.Match(h.ctx, finance, decide.Pairing{Lines: []schema.LineKey{doubt.Lines[1].Key}, Operations: pairing.Operations}))
	assert.Equal(t, []reconcile.RuleCount{
		{Subject: schema.WalletStatement, Rule: reconcile.ByAmount, Count: 1}, {Subject: schema.WalletStatement, Rule: reconcile.ByHand, Count: 1},
	}, h.september().Rules)
	view := h.view()
	row := must(view.Find("b"))[0].Row
	told := h.matchesOf(view, row)
	require.Len(t, told, 1)
	assert.Equal(t, "by_hand Pix de um", fmt.Sprint(told[0].Rule, " ", told[0].Lines[0].Description))
}

func TestMatchingSeveralToOneAndAtTheBank(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "a", "100"), withdrew("09-15 12:00", "w", "50"))
	h.statement(plain, "09-10,Pix,100.00", "09-10,Tarifa,-1.10")
	var ids []string
	for _, f := range h.september().Exceptions {
		ids = append(ids, f.ID)
	}
	must(h.decisions.Match(h.ctx, finance, decide.Pairing{Exceptions: ids}))
	must(h.decisions.Accept(h.ctx, finance, h.only("amount_mismatch")))

	h.month(schema.BankStatement, ledger.Wallet{}, plain, "09-18,Aluguel,-900.00", "09-21,Pix,47.50")
	payout := h.only("missing_in_statement")
	_, candidates := h.find(payout)
	require.Len(t, candidates.Lines, 2)
	must(h.decisions.Match(h.ctx, finance, decide.Pairing{Exceptions: []string{payout}, Lines: []schema.LineKey{candidates.Lines[0].Key}}))
	assert.Equal(t, "matched 1", outline(h.september()))
}

// race runs one decision in two services at once, and demands that exactly one records it.
func (h *harness) race(loserGets string, record func(*decide.Service) (decide.Decided, error)) {
	// Neither appends until both have read the same books.
	var ready, done sync.WaitGroup
	var errs [2]error
	ready.Add(len(errs))
	for i := range errs {
		service := h.newService()
		service.Log = gatedLog{h.log, sync.OnceFunc(func() { ready.Done(); ready.Wait() })}
		done.Go(func() { _, errs[i] = record(service) })
	}
	done.Wait()
	if errs[0] != nil {
		errs[0], errs[1] = errs[1], errs[0]
	}
	require.NoError(h.t, errs[0])
	refused(h.t, loserGets)(decide.Decided{}, errs[1])
}

// gatedLog calls before ahead of each decision.
type gatedLog struct {
	decide.Log
	before func()
}

func (l gatedLog) AppendDecision(ctx context.Context, record schema.Record, last uint64) (schema.Position, error) {
	l.before()
	return l.Log.AppendDecision(ctx, record, last)
}

func TestTwoServicesRace(t *testing.T) {
	h := newHarness(t)
	h.statement(plain, "09-10,Pix,99.00")
	line := decide.Adoption{Exceptions: []string{h.only("missing_in_books")}}
	h.race("unknown_exception", func(service *decide.Service) (decide.Decided, error) { return service.Adopt(h.ctx, finance, line) })
	assert.Equal(t, "99.00", h.balance(principal))
	h.race("already_closed", func(service *decide.Service) (decide.Decided, error) {
		return service.CloseMonth(h.ctx, finance, september)
	})
	assert.Len(t, must(h.view().Decisions()), 3)
	assert.Empty(t, h.kinds())
}
