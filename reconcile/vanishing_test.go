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

func newQuarter(o *harness, seed uint64) *quarter {
	options := simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 80, Start: time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC), Days: 92}
	q := &quarter{
		harness: o, random: rand.New(rand.NewPCG(seed, 11)), history: simulator.Simulate(options),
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
	require.NoError(o.t, o.log.AppendAll(o.ctx, came))
	o.now = at("08-04 12:00").Time()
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
		_, err := q.decisions.Undo(q.ctx, finance, q.closes[last])
		if refusal, refused := errors.AsType[*reconcile.Refusal](err); !refused || refusal.Code != "close_is_final" {
			require.NoError(q.t, err)
			q.closes = q.closes[:last]
		}
	}
}

// undoOne takes back an import, an adoption or an acceptance.
func (q *quarter) undoOne() {
	kind := []schema.Kind{schema.KindImport, schema.KindAdopt, schema.KindAccept}[q.random.IntN(3)]
	if decision, found := pick(q.random, must(q.view().Standing(kind))); found {
		undo := must(q.decisions.UndoWithDependents(q.ctx, finance, decision.ID))
		maps.DeleteFunc(q.imported, func(_ statementOf, id string) bool { return id == decision.ID })
		maps.DeleteFunc(q.adopted, func(_ gap, id string) bool { return slices.Contains(undo.Undone(), id) })
		maps.DeleteFunc(q.accepted, func(_ gap, id string) bool { return id == decision.ID })
	}
}

// listed names each open difference. A dispute is one, whichever of its flags is up.
func (q *quarter) listed() (names []string, gaps map[gap]string) {
	gaps = map[gap]string{}
	for _, e := range q.exceptions() {
		if names = append(names, e.ID); e.Is(reconcile.DisputeOpen, reconcile.DeadlineNear, reconcile.HoldOverdue) {
			names[len(names)-1] = e.Reference
		}
		if e.Is(reconcile.LineNotBooked) && q.lost[e.Reference] != nil {
			gaps[gap{e.Wallet, e.Reference}] = e.ID
		}
	}
	return names, gaps
}

func TestNoDifferenceLeavesTheListButByItsCauseOrAnAcceptance(t *testing.T) {
	eachSeed(t, func(t *testing.T, o *harness, seed uint64) {
		q, ids := newQuarter(o, seed), map[gap]string{}
		for step := range 70 {
			before, open := q.listed()
			maps.Copy(ids, open)
			some, found := pick(q.random, slices.SortedFunc(maps.Keys(q.causes()), func(a, b gap) int { return bytes.Compare([]byte(ids[a]), []byte(ids[b])) }))
			removesNoCause := false
			switch action := q.random.IntN(14); {
			case action < 3:
				q.importOne()
			case action < 5:
				o.now, removesNoCause = o.now.Add(time.Duration(q.random.IntN(24*24))*time.Hour), true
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
				q.adopted[some] = must(o.decisions.Adopt(o.ctx, finance, decide.Adoption{Exceptions: []string{ids[some]}})).ID
			case action < 13 && q.accepted[some] == "":
				q.accepted[some] = must(o.decisions.Accept(o.ctx, finance, ids[some])).ID
			case action == 13:
				o.deliver(q.lost[some.id]...)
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
			production := slices.DeleteFunc(o.exceptions(), func(e ledger.Exception) bool { return e.Environment != ledger.Production })
			assert.Len(t, o.reconcile(reconcile.Query{}).Exceptions, len(production), "step %d: reconcile has the same list", step)
		}
		o.rebuilds()
	})
}

func TestALostRefundBlocksItsMonthAndOutlastsAForcedClose(t *testing.T) {
	o := newHarness(t)
	october := september + 1
	o.deliver(pz("10-01 12:00", "PAYMENT_PAID", `"paymentId":"p","amount":90000,"serviceFee":0`), pz("11-01 12:00", "PAYMENT_PAID", `"paymentId":"q","amount":100,"serviceFee":0`))
	o.importing(schema.WalletStatement, conta, payZuLines([3]string{"10-01 12:00", "90000", `"originId":"p"`},
		[3]string{"10-05 12:00", "-60000", `"originId":"r","trigger":"PAYMENT_REFUND","status":"PROCESSING","fee":0`},
		[3]string{"11-01 12:00", "100", `"originId":"q"`}, [3]string{"12-01 12:00", "700", `"originId":"later","fee":0`}))
	refund := o.exceptions()[0]
	noReason := decide.By{Author: "finance"}
	refused(t, "month_not_clean")(o.decisions.CloseMonth(o.ctx, noReason, october))

	closed := must(o.decisions.CloseMonth(o.ctx, finance, october))
	assert.Equal(t, []schema.Overridden{{ID: refund.ID, Kind: refund.Kind, Wallet: conta, Amount: ledger.Given(-600_00), Reference: "r", Since: refund.Since}},
		must(books.Collect(o.view().Recorded(closed.Close).Overridden())), "December's line is not October's business")
	assert.Equal(t, refund, o.exceptions()[0])
	assert.Equal(t, "matched 1; missing_in_books -600.00", outline(o.reconcile(days("11-01", "11-30"))))
	refused(t, "month_not_clean")(o.decisions.CloseMonth(o.ctx, noReason, october+1))

	adopted := must(o.decisions.Adopt(o.ctx, finance, decide.Adoption{Exceptions: []string{refund.ID}}))
	assert.Equal(t, day("11-01"), adopted.LateOn)
	must(o.decisions.CloseMonth(o.ctx, noReason, october+1))
}

func TestAnAcceptanceEndsWithItsCause(t *testing.T) {
	t.Parallel()
	t.Run("a balance that recovers within a day", func(t *testing.T) {
		o := newHarness(t)
		o.deliver(withdrew("09-10 09:00", "a", "500"))
		must(o.decisions.Accept(o.ctx, finance, o.the("negative_balance").ID))
		o.deliver(paid("09-10 10:00", "part", "51"))
		assert.Empty(t, o.kinds(), "it has only shrunk")
		o.deliver(paid("09-10 11:00", "rest", "451"), withdrew("09-10 12:00", "b", "400"))
		assert.Equal(t, money("-400"), o.the("negative_balance").Amount)
		must(o.decisions.Accept(o.ctx, finance, o.the("negative_balance").ID))
		assert.Empty(t, o.kinds())
	})
	t.Run("a recovery that arrives after the next fall", func(t *testing.T) {
		o := newHarness(t)
		o.deliver(withdrew("09-10 09:00", "a", "500"))
		must(o.decisions.Accept(o.ctx, finance, o.the("negative_balance").ID))
		o.deliver(withdrew("09-12 12:00", "b", "400"), paid("09-11 11:00", "rest", "501"))
		o.the("negative_balance")
	})
	t.Run("a conflict that is voided, and then another", func(t *testing.T) {
		o := newHarness(t)
		rival := o.deliver(paid("09-10 09:00", "a", "100"), paid("09-10 10:00", "a", "90"))
		must(o.decisions.Accept(o.ctx, finance, o.the("conflict").ID))
		must(o.decisions.Void(o.ctx, finance, schema.Void{Positions: []schema.Position{rival}}))
		o.deliver(paid("09-10 11:00", "a", "80"))
		o.the("conflict")
	})
	t.Run("a difference that turns round", func(t *testing.T) {
		o := newHarness(t)
		o.deliver(paid("09-10 09:00", "a", "90", ref("1")))
		o.month(schema.Orders, ledger.Wallet{}, "order,date,amount", "1,2026-09-10,100.00")
		must(o.decisions.Accept(o.ctx, finance, o.the("amount_mismatch").ID))
		o.deliver(paid("09-10 10:00", "b", "15", ref("1")))
		assert.Equal(t, money("-5"), o.the("amount_mismatch").Amount)
	})
}

func TestTheWindowIsALoggedSetting(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("09-14 12:00", "a", "100"))
	o.month(schema.WalletStatement, principal, plain, "09-17,Pix,99.00")
	require.Len(t, o.kinds(), 2)

	wider, look := *o.reconciler, *o.decisions
	wider.Window, look.Reconciler = 3, &wider
	assert.Empty(t, must(wider.Exceptions(o.view())))
	refused(t, "other_window")(look.CloseMonth(o.ctx, finance, september))
	refused(t, "bad_window")(o.decisions.Configure(o.ctx, finance, schema.Settings{}))
	set := must(o.decisions.Configure(o.ctx, finance, schema.Settings{Window: 3}))
	assert.Empty(t, o.kinds())
	assert.Zero(t, must(look.CloseMonth(o.ctx, decide.By{Author: "finance"}, september)).Close.OpenExceptions)
	must(o.decisions.Undo(o.ctx, finance, set.ID))
	assert.Len(t, o.kinds(), 2)
}

func TestUndoingAClose(t *testing.T) {
	o := newHarness(t)
	o.deliver(paid("08-10 12:00", "a", "101"), paid("09-10 12:00", "b", "21"))
	august, closed := must(o.decisions.CloseMonth(o.ctx, finance, september-1)), must(o.decisions.CloseMonth(o.ctx, finance, september))
	refused(t, "close_not_latest")(o.decisions.Undo(o.ctx, finance, august.ID))
	refused(t, "no_reason")(o.decisions.Undo(o.ctx, decide.By{Author: "finance"}, closed.ID))
	o.deliver(paid("10-01 12:00", "on time", "11"))

	// A late delivery overtakes the undo, and is booked in its own month after all.
	racing := *o.decisions
	racing.Log = gatedLog{o.log, func() { o.deliver(paid("09-20 12:00", "overtaking", "31")) }}
	must(racing.Undo(o.ctx, finance, closed.ID))
	assert.Equal(t, september-1, must(o.view().ClosedThrough()))
	assert.Empty(t, must(books.Collect(o.view().Entries(books.EntryFilter{LateOnly: true, Standing: true}))))

	again := must(o.decisions.CloseMonth(o.ctx, finance, september))
	assert.Equal(t, money("150"), again.Closed[0].After.Available)
	assert.Len(t, must(o.view().Decisions()), 4, "all stay in the history")
	o.deliver(paid("08-20 12:00", "late", "6"))
	refused(t, "close_is_final")(o.decisions.Undo(o.ctx, finance, again.ID))
	o.rebuilds()
}

func TestAClosedDayThatLosesItsStatementIsUnchecked(t *testing.T) {
	o := newHarness(t)
	noReason := decide.By{Author: "finance"}
	o.deliver(paid("08-10 12:00", "a", "100"), paid("09-10 12:00", "b", "100"))
	imported := o.month(schema.WalletStatement, principal, withID, "09-10,Pix,99.00,b")
	must(o.decisions.CloseMonth(o.ctx, finance, september-1))
	must(o.decisions.CloseMonth(o.ctx, noReason, september))
	require.Empty(t, o.reconcile(reconcile.Query{}).Unchecked, "August's close answered for its own day")

	must(o.decisions.Undo(o.ctx, finance, imported.Decision))
	assert.Equal(t, []reconcile.WalletDay{{Wallet: principal, Day: day("09-10")}}, o.reconcile(reconcile.Query{}).Unchecked)
	refused(t, "month_not_clean")(o.decisions.CloseMonth(o.ctx, noReason, september+1))
	must(o.decisions.CloseMonth(o.ctx, finance, september+1))
	assert.Empty(t, o.reconcile(reconcile.Query{}).Unchecked)
}
