package reconcile_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/schema"
)

// crowd draws records from so few ids, amounts and days that most of them bear on one another.
type crowd struct {
	*harness
	*rand.Rand
	delivered []schema.Position
}

func oneOf[T any](c *crowd, values ...T) T { return values[c.IntN(len(values))] }

func (c *crowd) day() string {
	return oneOf(c, "09-09", "09-10", "09-10", "09-11", "09-11", "09-12", "09-14", "09-30", "10-01")
}

func (c *crowd) when() string { return c.day() + oneOf(c, " 00:05", " 12:00", " 12:01", " 23:50") }

func (c *crowd) id(prefix string) string { return fmt.Sprint(prefix, c.IntN(7)) }

func (c *crowd) delivery() schema.Record {
	gross := oneOf(c, "10", "10", "20", "50")
	var names []string
	for _, name := range []string{ref(c.id("o")), withE2E(c.id("e")), `"split":[{"subAccount":"filial","amount":4}]`} {
		if c.IntN(3) == 0 {
			names = append(names, name)
		}
	}
	switch c.IntN(11) {
	case 0:
		return withdrew(c.when(), c.id("w"), gross)
	case 1:
		return bp(c.when(), "refund_completed", fmt.Sprintf(`"refundId":%q,"transactionId":%q,"amount":%s`, c.id("r"), c.id("p"), gross))
	case 2:
		return bp(c.when(), "payment_created", strings.Join(append(names, fmt.Sprintf(`"transactionId":%q,"amount":%s`, c.id("p"), gross)), ","))
	case 3:
		return pz(c.when(), "PAYMENT_PAID", fmt.Sprintf(`"paymentId":%q,"amount":%s00,"serviceFee":100`, c.id("p"), gross))
	case 4:
		step := oneOf(c, "created", "approved", "rejected")
		return bp(c.when(), "balance_block_"+step, fmt.Sprintf(`"blockId":%q,"amount":%s,%s`, c.id("w"), gross, withE2E(c.id("e"))))
	case 5:
		record := paid(c.when(), c.id("f"), gross, names...)
		record.Body = append([]byte(`{"subAccount":"filial",`), record.Body[1:]...)
		return record
	default:
		return paid(c.when(), c.id("p"), gross, names...)
	}
}

func (c *crowd) file() importing.Import {
	file := importing.Import{Subject: oneOf(c, schema.WalletStatement, schema.WalletStatement, schema.BankStatement, schema.Orders), File: "file.csv"}
	amounts := []string{"9", "9", "19", "49", "-10", "-20", "-1", "10", "4", "5"}
	switch file.Subject {
	case schema.WalletStatement:
		file.Wallet = oneOf(c, principal, principal, filial, conta)
	case schema.BankStatement:
		file.Account, amounts = oneOf(c, "a", "b"), []string{"7.50", "17.50", "47.50", "3"}
	case schema.Orders:
		file.Wallet, amounts = oneOf(c, ledger.Wallet{}, ledger.Wallet{Source: "loja"}, principal), []string{"10", "20", "50"}
	}
	hasIDs, hasTimes := c.IntN(3) > 0, c.IntN(2) == 0
	file.Partial = file.Subject == schema.WalletStatement && c.IntN(5) == 0
	if file.Subject == schema.Orders {
		file.Statement.Unpaid = []schema.Line{{Reference: c.id("o")}}
	}
	for range 1 + c.IntN(6) {
		when := at(c.when())
		line := schema.Line{Day: when.Day(), Amount: money(oneOf(c, amounts...)), Description: oneOf(c, "Pix", "Saque", "Estorno")}
		if hasTimes {
			line.At = when
		}
		switch {
		case file.Subject == schema.Orders:
			line.Reference = c.id("o")
		case file.Partial:
			line.OperationID, line.At = c.id(oneOf(c, "p", "w", "r")), when
		case hasIDs:
			*oneOf(c, &line.ID, &line.OperationID), line.EndToEndID = c.id(oneOf(c, "p", "p", "f", "w", "r")), oneOf(c, "", "", e2e(c.id("e")))
		}
		if file.Subject == schema.WalletStatement && c.IntN(4) == 0 {
			file.Statement.Balances = append(file.Statement.Balances, schema.StatedBalance{At: oneOf(c, when, line.Day.End()), Available: line.Amount})
		}
		file.Statement.Lines = append(file.Statement.Lines, line)
	}
	slices.SortStableFunc(file.Statement.Lines, func(a, b schema.Line) int { return cmp.Compare(a.Day, b.Day) })
	file.Overlap = oneOf(c, overlap.Same, overlap.Separate)
	return file
}

func (c *crowd) orders() (orders []importing.Order) {
	for range 1 + c.IntN(3) {
		posted := order(oneOf(c, c.day(), c.day(), "08-03", "11-20"), c.id("o"), oneOf(c, "10", "20", "50"), oneOf(c, "", "", "shipped", "cancelled"))
		if c.IntN(2) == 0 {
			posted.At = posted.Day.Start().Add(12 * time.Hour)
		}
		posted.Shop, posted.EndToEndID = oneOf(c, ledger.Wallet{}, ledger.Wallet{Source: "loja"}, principal), oneOf(c, "", "", e2e(c.id("e")))
		orders = append(orders, posted)
	}
	return orders
}

// step appends one record, unless it is refused.
func (c *crowd) step() (kind string, err error) {
	var ids []string
	exception := func() string {
		for _, e := range c.exceptions() {
			ids = append(ids, e.ID)
		}
		return oneOf(c, append(ids, "none")...)
	}
	switch kind = oneOf(c, "deliver", "deliver", "deliver", "deliver", "deliver", "import", "import", "import", "post", "post", "post", "adopt", "adopt", "match", "match", "undo", "undo", "void", "other"); kind {
	case "deliver":
		c.delivered = append(c.delivered, c.deliver(c.delivery()))
	case "import":
		_, err = c.importer.Import(c.ctx, finance, c.file())
	case "post":
		_, err = c.importer.Post(c.ctx, oneOf(c, "token:a", "token:a", "token:b"), c.orders())
	case "adopt":
		_, err = c.decisions.Adopt(c.ctx, finance, decide.Adoption{Exceptions: []string{exception()}})
	case "match":
		found, candidates, findErr := c.reconciler.Find(c.view(), exception())
		pairing := decide.Pairing{Exceptions: []string{found.ID}}
		if len(candidates.Items) > 0 {
			pairing.Operations = []string{oneOf(c, candidates.Items...).Operation.Qualified()}
		} else if len(candidates.Lines) > 0 {
			pairing.Lines = []schema.LineKey{oneOf(c, candidates.Lines...).Key}
		}
		_, err = c.decisions.Match(c.ctx, finance, pairing)
		err = cmp.Or(findErr, err)
	case "undo":
		_, err = c.decisions.Undo(c.ctx, finance, decide.Undoing{ID: oneOf(c, append(slices.Clone(must(c.view().Decisions())), books.Decision{})...).ID, WithDependents: true})
	case "void":
		_, err = c.decisions.Void(c.ctx, finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{oneOf(c, c.delivered...)}}})
	default:
		switch c.IntN(5) {
		case 0:
			_, err = c.decisions.Configure(c.ctx, finance, schema.Settings{Window: 1 + c.IntN(3)})
		case 1:
			_, err = c.decisions.SetOpeningBalance(c.ctx, finance, ledger.Opening{Wallet: principal, At: at(c.when()), Available: money("30")})
		case 2:
			_, err = c.decisions.SetFees(c.ctx, finance, schema.FeeSchedule{Source: "loja", Kind: ledger.Payment, From: day(c.day()), Fixed: money(oneOf(c, "1", "2"))})
		case 3:
			_, err = c.decisions.CloseMonth(c.ctx, finance, september)
		default:
			_, err = c.decisions.Accept(c.ctx, finance, exception())
		}
	}
	return kind, err
}

var crowds = flag.Uint64("crowds", 10, "how many random ledgers to match step by step")

func TestMatchingStepByStepEqualsMatchingFromNothing(t *testing.T) {
	t.Parallel()
	for seed := range *crowds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			c := &crowd{harness: newHarness(t), Rand: rand.New(rand.NewPCG(seed, 13))}
			c.delivered = append(c.delivered, c.deliver(c.delivery()))
			must(c.importer.Import(c.ctx, finance, c.file()))
			recorded := map[string]bool{}
			for range 80 {
				kind, err := c.step()
				if _, refused := errors.AsType[*reconcile.Refusal](err); !refused {
					require.NoError(t, err)
					recorded[kind] = true
				}
				// Some steps go unread, so that one update takes several.
				if c.IntN(3) > 0 {
					c.september()
					require.True(t, c.verifyMatches(), "after %s", kind)
				}
			}
			assert.GreaterOrEqual(t, len(recorded), 5)
			c.rebuilds()
		})
	}
}

func (h *harness) matchesFile() string {
	return must(filepath.Glob(filepath.Join(h.booksDir, "*-matches-?")))[0]
}

func matchedHarness(t *testing.T) *harness {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "a", "100"), paid("09-10 23:59", "c", "7"))
	h.statement(running, "09-10,Pix,99.00,a,99.00", "09-10,Pix,49.00,b,148.00", "09-11,Pix,6.00,c,154.00")
	require.Equal(t, "matched 2; missing_in_books 49.00", outline(h.september()))
	return h
}

func TestVerifyFindsEditedMatches(t *testing.T) {
	t.Parallel()
	for table, edit := range map[string]string{
		"groups": "DELETE FROM groups WHERE anchor < 0", "counts": "UPDATE counts SET count = 2", "balances": "UPDATE balances SET steps = x'00'",
		"mispriced": "INSERT INTO mispriced VALUES (1)", "imports": "UPDATE imports SET provider_ids = 1",
	} {
		t.Run(table, func(t *testing.T) {
			h := matchedHarness(t)
			db := must(books.OpenDatabase(h.matchesFile(), ""))
			must(db.Exec(edit))
			require.NoError(t, db.Close())
			differences, _, err := match.Verify(h.ctx, h.booksDir)
			require.NoError(t, err)
			require.Len(t, differences, 1)
			assert.Contains(t, differences[0], "table "+table)
			require.NoError(t, os.Remove(h.matchesFile()))
		})
	}
}

func TestDamagedMatchesAreMadeAgain(t *testing.T) {
	t.Parallel()
	for _, edit := range []string{"DROP TABLE mispriced", "DELETE FROM progress", "UPDATE groups SET members = x'ff'", "overwrite"} {
		t.Run(edit, func(t *testing.T) {
			h := matchedHarness(t)
			if edit == "overwrite" {
				require.NoError(t, os.WriteFile(h.matchesFile(), bytes.Repeat([]byte("x"), 5000), 0o600))
			} else {
				db := must(books.OpenDatabase(h.matchesFile(), ""))
				must(db.Exec(edit))
				require.NoError(t, db.Close())
			}
			_, err := h.reconciler.Exceptions(h.view())
			require.True(t, books.IsDamage(err), "which has a command run again: %v", err)
			assert.Equal(t, "matched 2; missing_in_books 49.00", outline(h.september()))
		})
	}
}

func TestAReaderWithOlderBooksIsAnsweredFromTheLatest(t *testing.T) {
	h := matchedHarness(t)
	older := h.view()
	latest := h.deliver(paid("09-10 12:00", "b", "50"))
	h.september()
	result := must(h.reconciler.Reconcile(older, days("09-01", "09-30")))
	assert.Equal(t, "matched 3", outline(result))
	assert.Equal(t, latest, result.Position)
	then := must(h.reconciler.Reconcile(must(h.view().KnownAt(older.Position)), days("09-01", "09-30")))
	assert.Equal(t, "matched 2; missing_in_books 49.00", outline(then))
}

func TestMatchesThatASuspendedProcessHoldsAreDoneWithout(t *testing.T) {
	h := matchedHarness(t)
	db := must(books.OpenDatabase(h.matchesFile(), "_txlock=immediate"))
	defer db.Close()
	held := must(db.Begin())
	h.deliver(paid("09-10 12:00", "b", "50"))
	assert.Equal(t, "matched 3", outline(h.september()))
	require.NoError(t, held.Rollback())
}

func TestManyReadersShareTheMatchesWhileDeliveriesCome(t *testing.T) {
	h := matchedHarness(t)
	var readers sync.WaitGroup
	for reader := range 4 {
		readers.Go(func() {
			for i := range 8 {
				id := fmt.Sprint("new-", reader, "-", i)
				h.deliver(paid("09-10 13:00", id, "3"))
				assert.True(t, slices.ContainsFunc(h.exceptions(), func(e ledger.Exception) bool { return e.Reference == id }), id)
			}
		})
	}
	readers.Wait()
}

func TestTheMatchesAreKeptUpInTheBackground(t *testing.T) {
	h := matchedHarness(t)
	ctx, stop := context.WithCancel(h.ctx)
	var keeping sync.WaitGroup
	defer keeping.Wait()
	defer stop()
	keeping.Go(func() { h.reconciler.KeepMatched(ctx, h.log) })
	latest := h.deliver(paid("09-10 12:00", "b", "50"))
	db := must(books.OpenDatabase(h.matchesFile(), "_busy_timeout=5000"))
	defer db.Close()
	assert.Eventually(t, func() bool {
		var reached schema.Position
		return db.QueryRow("SELECT position FROM progress").Scan(&reached) == nil && reached == latest
	}, time.Minute, 20*time.Millisecond)
}
