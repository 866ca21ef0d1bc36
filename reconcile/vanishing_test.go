package reconcile_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/schema"
)

// gap is an operation's money in one wallet, whose webhook was lost.
type gap struct {
	wallet ledger.Wallet
	id     string
}

type statementOf struct {
	wallet simulator.Wallet
	month  ledger.Month
}

// quarter is three months being worked in any order, beside a model of which lost webhooks must be on the list.
type quarter struct {
	*harness
	random  *rand.Rand
	history *simulator.History
	// lost has the deliveries still to come, by operation.
	lost map[string][]schema.Record
	// Each of these has the id of the decision that stands.
	imported          map[statementOf]string
	adopted, accepted map[gap]string
	closes            []string
}

func newQuarter(h *harness, seed uint64) *quarter {
	options := simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 80, Start: time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC), Days: 92}
	q := &quarter{
		harness: h, random: rand.New(rand.NewPCG(seed, 11)), history: simulator.Simulate(options),
		lost: map[string][]schema.Record{}, imported: map[statementOf]string{}, adopted: map[gap]string{}, accepted: map[gap]string{},
	}
	var came []schema.Record
	for _, d := range q.history.Deliveries {
		id := ""
		for _, lines := range q.history.Statements {
			for _, line := range lines {
				field := map[string]string{"Pagamento": "transactionId", "Estorno": "refundTransactionId", "DEPOSIT": "depositId", "PAYMENT_REFUND": "refundId"}[line.Type]
				moves := slices.Contains([]string{"payment_completed", "refund_completed", "DEPOSIT_RECEIVED", "REFUND_COMPLETED"}, d.Event)
				if moves && field != "" && bytes.Contains(d.Body, []byte(`"`+field+`":"`+line.OperationID)) && (d.Event != "REFUND_COMPLETED" || line.Type != "DEPOSIT") {
					id = line.OperationID
				}
			}
		}
		if id != "" && id[len(id)-1]%2 == 0 {
			q.lost[id] = append(q.lost[id], recordOf(d))
		} else {
			came = append(came, recordOf(d))
		}
	}
	require.NoError(h.t, h.log.AppendAll(h.ctx, came))
	h.now = at("08-04 12:00").Time()
	return q
}

// causes returns the gaps that an imported statement shows and nobody has adopted, each with its statement.
func (q *quarter) causes() map[gap]statementOf {
	gaps := map[gap]statementOf{}
	for of := range q.imported {
		for _, line := range q.linesOf(of) {
			if g := (gap{walletOf(of.wallet), line.OperationID}); q.lost[g.id] != nil && q.adopted[g] == "" {
				gaps[g] = of
			}
		}
	}
	return gaps
}

func (q *quarter) linesOf(of statementOf) (lines []schema.Line) {
	for _, l := range q.history.Statements[of.wallet] {
		if when := ledger.InstantOf(l.At); when.Day().Month() == of.month {
			lines = append(lines, schema.Line{
				Day: when.Day(), At: when, Amount: ledger.Money(l.Amount), Fee: ledger.Given(ledger.Money(l.Fee)),
				OperationID: l.OperationID, EndToEndID: l.EndToEndID, Type: l.Type, Description: l.Description, Status: "COMPLETED",
			})
		}
	}
	return lines
}

func pick[T any](random *rand.Rand, values []T) (value T, found bool) {
	if len(values) == 0 {
		return value, false
	}
	return values[random.IntN(len(values))], true
}

func (q *quarter) importOne() {
	wallets := slices.SortedFunc(maps.Keys(q.history.Statements), func(a, b simulator.Wallet) int { return walletOf(a).Compare(walletOf(b)) })
	wallet, _ := pick(q.random, wallets)
	of := statementOf{wallet, september - ledger.Month(q.random.IntN(3))}
	if q.imported[of] == "" && of.month < ledger.InstantOf(q.now.AddDate(0, 0, -3)).Day().Month() {
		q.imported[of] = must(q.importer.Import(q.ctx, finance, importing.Import{
			Subject: schema.WalletStatement, Wallet: walletOf(wallet), Statement: schema.Statement{From: of.month.First(), To: of.month.Last(), Lines: q.linesOf(of)},
		})).Decision
	}
}

func (q *quarter) closeNext() {
	month := must(reconcile.NextToClose(q.view()))
	if month == 0 || month.Last().End() >= ledger.InstantOf(q.now) {
		return
	}
	var dated, named []string
	for _, e := range q.exceptions() {
		if e.Environment == ledger.Production && e.Since <= month.Last().End() {
			dated = append(dated, e.ID)
		}
	}
	closed := must(q.decisions.CloseMonth(q.ctx, finance, month))
	for _, item := range must(books.Collect(q.view().Recorded(closed.Close).Overridden())) {
		if item.ID != "" {
			named = append(named, item.ID)
		}
	}
	require.Equal(q.t, dated, named, "a close names all that is open and dated up to its end")
	q.closes = append(q.closes, closed.ID)
}

func (q *quarter) undoClose() {
	if last := len(q.closes) - 1; last >= 0 {
		_, err := q.decisions.Undo(q.ctx, finance, decide.Undoing{ID: q.closes[last]})
		if refusal, refused := errors.AsType[*reconcile.Refusal](err); !refused || refusal.Code != "close_is_final" {
			require.NoError(q.t, err)
			q.closes = q.closes[:last]
		}
	}
}

// undoOne takes back an import, an adoption or an acceptance.
func (q *quarter) undoOne() {
	kind := []schema.Kind{schema.KindImport, schema.KindAdopt, schema.KindAccept}[q.random.IntN(3)]
	if decision, found := pick(q.random, must(q.view().ActiveDecisions(kind))); found {
		undo := must(q.decisions.Undo(q.ctx, finance, decide.Undoing{ID: decision.ID, WithDependents: true}))
		maps.DeleteFunc(q.imported, func(_ statementOf, id string) bool { return id == decision.ID })
		maps.DeleteFunc(q.adopted, func(_ gap, id string) bool { return slices.Contains(undo.Undone(), id) })
		maps.DeleteFunc(q.accepted, func(_ gap, id string) bool { return id == decision.ID })
	}
}

// listed names each open difference. A dispute is one, whichever of its flags is up.
func (q *quarter) listed() (names []string, gaps map[gap]string) {
	gaps = map[gap]string{}
	for _, e := range q.exceptions() {
		if names = append(names, e.ID); e.Is(ledger.DisputeOpen, ledger.DeadlineNear, ledger.HoldOverdue) {
			names[len(names)-1] = e.Reference
		}
		if e.Is(ledger.LineNotBooked) && q.lost[e.Reference] != nil {
			gaps[gap{e.Wallet, e.Reference}] = e.ID
		}
	}
	return names, gaps
}

func TestNoDifferenceLeavesTheListButByItsCauseOrAnAcceptance(t *testing.T) {
	eachSeed(t, func(t *testing.T, h *harness, seed uint64) {
		q, ids := newQuarter(h, seed), map[gap]string{}
		for step := range 70 {
			before, open := q.listed()
			maps.Copy(ids, open)
			some, found := pick(q.random, slices.SortedFunc(maps.Keys(q.causes()), func(a, b gap) int { return bytes.Compare([]byte(ids[a]), []byte(ids[b])) }))
			removesNoCause := false
			switch action := q.random.IntN(14); {
			case action < 3:
				q.importOne()
			case action < 5:
				h.now, removesNoCause = h.now.Add(time.Duration(q.random.IntN(24*24))*time.Hour), true
			case action == 5:
				q.closeNext()
				removesNoCause = true
			case action == 6:
				q.undoClose()
				removesNoCause = true
			case action < 9:
				q.undoOne()
			case !found:
			case action < 11:
				q.adopted[some] = must(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{ids[some]}})).ID
			case action < 13 && q.accepted[some] == "":
				q.accepted[some] = must(h.decisions.Accept(h.ctx, finance, ids[some])).ID
			case action == 13:
				h.deliver(q.lost[some.id]...)
				delete(q.lost, some.id)
			}

			causes := q.causes()
			maps.DeleteFunc(q.accepted, func(g gap, _ string) bool { _, lasts := causes[g]; return !lasts })
			maps.DeleteFunc(causes, func(g gap, _ statementOf) bool { return q.accepted[g] != "" })
			after, open := q.listed()
			require.ElementsMatch(t, slices.Collect(maps.Keys(causes)), slices.Collect(maps.Keys(open)), "step %d", step)
			if removesNoCause {
				require.Subset(t, after, before, "step %d", step)
			}
			production := slices.DeleteFunc(h.exceptions(), func(e ledger.Exception) bool { return e.Environment != ledger.Production })
			assert.Len(t, h.reconcile(reconcile.Query{}).Exceptions, len(production), "step %d: reconcile has the same list", step)
		}
		h.rebuilds()
	})
}

func TestALostRefundBlocksItsMonthAndOutlastsAForcedClose(t *testing.T) {
	h := newHarness(t)
	october := september + 1
	h.deliver(pz("10-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`), pz("11-01 12:00", "PAYMENT_PAID", `"paymentId":"q","amount":100,"serviceFee":0`))
	h.importing(schema.WalletStatement, conta, payZuLines([3]string{"10-01 12:00", "90000", `"originId":"p"`},
		[3]string{"10-05 12:00", "-60000", `"originId":"r","trigger":"PAYMENT_REFUND","status":"PROCESSING","fee":0`},
		[3]string{"11-01 12:00", "100", `"originId":"q"`}, [3]string{"12-01 12:00", "700", `"originId":"later","fee":0`}))
	refund := h.exceptions()[0]
	noReason := decide.By{Author: "finance"}
	refused(t, "month_not_clean")(h.decisions.CloseMonth(h.ctx, noReason, october))

	closed := must(h.decisions.CloseMonth(h.ctx, finance, october))
	assert.Equal(t, []schema.Overridden{{ID: refund.ID, Kind: refund.Kind, Wallet: conta, Amount: ledger.Given(-600_00), Reference: "r", Since: refund.Since}},
		must(books.Collect(h.view().Recorded(closed.Close).Overridden())), "December's line is not October's business")
	assert.Equal(t, refund, h.exceptions()[0])
	assert.Equal(t, "matched 1; missing_in_books -600.00", outline(h.reconcile(days("11-01", "11-30"))))
	refused(t, "month_not_clean")(h.decisions.CloseMonth(h.ctx, noReason, october+1))

	adopted := must(h.decisions.Adopt(h.ctx, finance, decide.Adoption{Exceptions: []string{refund.ID}}))
	assert.Equal(t, day("11-01"), adopted.LateOn)
	must(h.decisions.CloseMonth(h.ctx, noReason, october+1))
}

func TestAnAcceptanceEndsWithItsCause(t *testing.T) {
	t.Parallel()
	t.Run("a balance that recovers within a day", func(t *testing.T) {
		h := newHarness(t)
		h.deliver(withdrew("09-10 09:00", "a", "500"))
		must(h.decisions.Accept(h.ctx, finance, h.the("negative_balance").ID))
		h.deliver(paid("09-10 10:00", "part", "51"))
		assert.Empty(t, h.kinds(), "it has only shrunk")
		h.deliver(paid("09-10 11:00", "rest", "451"), withdrew("09-10 12:00", "b", "400"))
		assert.Equal(t, money("-400"), h.the("negative_balance").Amount)
		must(h.decisions.Accept(h.ctx, finance, h.the("negative_balance").ID))
		assert.Empty(t, h.kinds())
	})
	t.Run("a recovery that arrives after the next fall", func(t *testing.T) {
		h := newHarness(t)
		h.deliver(withdrew("09-10 09:00", "a", "500"))
		must(h.decisions.Accept(h.ctx, finance, h.the("negative_balance").ID))
		h.deliver(withdrew("09-12 12:00", "b", "400"), paid("09-11 11:00", "rest", "501"))
		h.the("negative_balance")
	})
	t.Run("a conflict that is voided, and then another", func(t *testing.T) {
		h := newHarness(t)
		rival := h.deliver(paid("09-10 09:00", "a", "100"), paid("09-10 10:00", "a", "90"))
		must(h.decisions.Accept(h.ctx, finance, h.the("conflict").ID))
		must(h.decisions.Void(h.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{rival}}}))
		h.deliver(paid("09-10 11:00", "a", "80"))
		h.the("conflict")
	})
	t.Run("a difference that turns round", func(t *testing.T) {
		h := newHarness(t)
		h.deliver(paid("09-10 09:00", "a", "90", ref("1")))
		h.month(schema.Orders, ledger.Wallet{}, "order,date,amount", "1,2026-09-10,100.00")
		must(h.decisions.Accept(h.ctx, finance, h.the("amount_mismatch").ID))
		h.deliver(paid("09-10 10:00", "b", "15", ref("1")))
		assert.Equal(t, money("-5"), h.the("amount_mismatch").Amount)
	})
}

func TestTheWindowIsALoggedSetting(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-14 12:00", "a", "100"))
	h.month(schema.WalletStatement, principal, plain, "09-17,Pix,99.00")
	require.Len(t, h.kinds(), 2)

	wider, look := *h.reconciler, *h.decisions
	wider.Window, look.Reconciler = 3, &wider
	assert.Empty(t, must(wider.Exceptions(h.view())))
	refused(t, "other_window")(look.CloseMonth(h.ctx, finance, september))
	refused(t, "bad_window")(h.decisions.Configure(h.ctx, finance, schema.Settings{}))
	set := must(h.decisions.Configure(h.ctx, finance, schema.Settings{Window: 3}))
	assert.Empty(t, h.kinds())
	assert.Zero(t, must(look.CloseMonth(h.ctx, decide.By{Author: "finance"}, september)).Close.OpenExceptions)
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: set.ID}))
	assert.Len(t, h.kinds(), 2)
}

func TestUndoingAClose(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("08-10 12:00", "a", "101"), paid("09-10 12:00", "b", "21"))
	august, closed := must(h.decisions.CloseMonth(h.ctx, finance, september-1)), must(h.decisions.CloseMonth(h.ctx, finance, september))
	refused(t, "close_not_latest")(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: august.ID}))
	refused(t, "no_reason")(h.decisions.Undo(h.ctx, decide.By{Author: "finance"}, decide.Undoing{ID: closed.ID}))
	h.deliver(paid("10-01 12:00", "on time", "11"))

	// A late delivery overtakes the undo, and is booked in its own month after all.
	racing := *h.decisions
	racing.Log = gatedLog{h.log, func() { h.deliver(paid("09-20 12:00", "overtaking", "31")) }}
	must(racing.Undo(h.ctx, finance, decide.Undoing{ID: closed.ID}))
	assert.Equal(t, september-1, must(h.view().ClosedThrough()))
	assert.Empty(t, must(books.Collect(h.view().Entries(books.EntryFilter{LateOnly: true, Active: true}))))

	again := must(h.decisions.CloseMonth(h.ctx, finance, september))
	assert.Equal(t, money("150"), again.Closed[0].After.Available)
	assert.Len(t, must(h.view().Decisions()), 4, "all stay in the history")
	h.deliver(paid("08-20 12:00", "late", "6"))
	refused(t, "close_is_final")(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: again.ID}))
	h.rebuilds()
}

func TestAClosedDayThatLosesItsStatementIsUnchecked(t *testing.T) {
	h := newHarness(t)
	noReason := decide.By{Author: "finance"}
	h.deliver(paid("08-10 12:00", "a", "100"), paid("09-10 12:00", "b", "100"))
	imported := h.month(schema.WalletStatement, principal, withID, "09-10,Pix,99.00,b")
	must(h.decisions.CloseMonth(h.ctx, finance, september-1))
	must(h.decisions.CloseMonth(h.ctx, noReason, september))
	require.Empty(t, h.reconcile(reconcile.Query{}).Unchecked, "August's close answered for its own day")

	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: imported.Decision}))
	assert.Equal(t, []reconcile.WalletDay{{Wallet: principal, Day: day("09-10")}}, h.reconcile(reconcile.Query{}).Unchecked)
	refused(t, "month_not_clean")(h.decisions.CloseMonth(h.ctx, noReason, september+1))
	must(h.decisions.CloseMonth(h.ctx, finance, september+1))
	assert.Empty(t, h.reconcile(reconcile.Query{}).Unchecked)
}
