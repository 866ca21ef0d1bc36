package export_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/export"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

var programs = []string{"hledger", "ledger"}

func TestHledgerAndLedgerReachTheSimulatorsBalances(t *testing.T) {
	c := newCompany(t)
	history := c.simulate()
	whole := c.journal(report.Scope{}, export.Options{})
	closed := report.Scope{Period: books.MonthPeriod(september)}
	oneWallet := report.Scope{Wallets: books.Selection{Name: "principal"}, Period: afterward.Period}
	sandbox := report.Scope{Wallets: books.Selection{Environment: ledger.Sandbox}}

	for _, program := range programs {
		t.Run(program, func(t *testing.T) {
			found := balancesBy(t, program, whole)
			for wallet, want := range history.Balances {
				if wallet.Environment != simulator.Production {
					continue
				}
				prefix := "assets:" + wallet.Source + ":" + wallet.Name
				got := simulator.Balance{Available: int64(found[prefix+":available"])}
				for account, amount := range found {
					if strings.HasPrefix(account, prefix+":held:") {
						got.Held += int64(amount)
					}
				}
				assert.Equal(t, want, got, wallet)
			}
			assert.Equal(t, closingBalances(c.reporter(report.Scope{})), found)
			assert.Equal(t, found, balancesBy(t, program, c.journal(closed, export.Options{})+c.journal(afterward, export.Options{})), "months follow each other")
			for _, scope := range []report.Scope{closed, afterward, oneWallet, sandbox} {
				assert.Equal(t, closingBalances(c.reporter(scope)), balancesBy(t, program, c.journal(scope, export.Options{BroughtForward: true})))
				assert.Equal(t, closingBalances(c.reporter(scope)), balancesBy(t, program, c.journal(scope, export.Options{BroughtForward: true, Summed: true})))
			}
		})
	}
	read(t, "hledger", whole, "check", "ordereddates")
	summed := c.journal(report.Scope{}, export.Options{Summed: true})
	read(t, "hledger", summed, "check", "ordereddates")
	daily := []string{"balance", "--daily", "--no-total", "--output-format", "csv"}
	assert.Equal(t, read(t, "hledger", whole, daily...), read(t, "hledger", summed, daily...))
}

var awkward = []string{
	"a", "A", "a b", "a  b", "a%20b", "a %20b", " a", "a ", "a:b", "a:available", "a;b", "a\tb", "a\u00a0b", "a\u2003\u2003b", "é", "e\u0301", "(a)", "[a]",
	"a\n    assets:other  5.00 BRL", "a\ninclude missing.journal", "a, date: 2020-01-01", "[2020/01/01]", "a:: 1/0", "a | b", "=1+1", "</MEMO><TRNAMT>9", "✓&amp;",
}

func (c *company) deliverAwkward() {
	var deliveries []simulator.Delivery
	for i, text := range awkward {
		deliveries = append(deliveries, payment(fmt.Sprint(i, text), text, text, 10+i), payment(fmt.Sprint("again", i), "principal", text, 2))
	}
	c.deliver(deliveries...)
}

func TestNoTextBecomesADirectiveOrMergesWallets(t *testing.T) {
	c := newCompany(t)
	c.deliverAwkward()
	journal, reporter := c.journal(report.Scope{}, export.Options{}), c.reporter(report.Scope{})
	wallets := reporter.View.Wallets(books.Selection{})
	const trimmed, refused = 2, 3 // by the provider's reader, as wallets' names; as references they all count
	require.Len(t, wallets, len(awkward)-trimmed-refused+1)
	for _, program := range programs {
		found := balancesBy(t, program, journal)
		assert.Equal(t, closingBalances(reporter), found, program)
		assert.Len(t, found, len(wallets)+len([]ledger.Account{ledger.Receipts, ledger.PaymentFees}), program)
		assert.Empty(t, read(t, program, journal, "register", "--end", "2026-09-10"), "%s redated an entry", program)
	}
	assert.Equal(t, "moved\nreference\n", read(t, "hledger", journal, "tags"))
}

func csvRows(t *testing.T, reporter *report.Reporter, codes export.Codes, options export.Options) (rows [][]string, unmapped []string) {
	t.Helper()
	var out bytes.Buffer
	options.Language = text.Portuguese
	unmapped = must(export.CSV(&out, reporter, codes, sheet.CSV, options))
	return must(csv.NewReader(&out).ReadAll()), unmapped
}

func TestCSVReachesTheSameBalances(t *testing.T) {
	c := newCompany(t)
	c.simulate()
	c.deliverAwkward()
	reporter := c.reporter(report.Scope{})
	for _, summed := range []bool{false, true} {
		rows, _ := csvRows(t, reporter, nil, export.Options{Summed: summed})
		assert.Equal(t, closingBalances(reporter), balancesOf(t, rows[1:]))
	}
}

// balancesOf returns the balances other than zero of rows that have the CSV's columns.
func balancesOf(t *testing.T, rows [][]string) map[string]ledger.Money {
	t.Helper()
	balances := map[string]ledger.Money{}
	for _, row := range rows {
		amount := must(ledger.ParseReais(row[4]))
		require.Positive(t, amount)
		balances[row[1]] += amount
		balances[row[2]] -= amount
	}
	maps.DeleteFunc(balances, func(_ string, amount ledger.Money) bool { return amount == 0 })
	return balances
}

func TestACorrectionNamesItsOriginalInTheCompanysCodes(t *testing.T) {
	c := newCompany(t)
	c.deliver(payment("p", "principal", "CPF 123.456.789-09", 100))
	position := c.reporter(report.Scope{}).View.Position
	must(c.CloseMonth(c.Context(), finance, september))
	voided := must(c.Void(c.Context(), finance, decide.Voiding{Void: schema.Void{Positions: []schema.Position{position}}}))

	rows, unmapped := csvRows(t, c.reporter(report.Scope{}), export.Codes{"assets": "1", "assets:loja:principal": "1.1", "income": "3", "expenses:fee": "no"}, export.Options{})
	require.Len(t, rows, 5)
	original, reversal := rows[1][5], rows[3][5]
	paid := "Pagamento p - CPF ***.456.789-**"
	undone := "Estorno do lançamento " + original + ": Pagamento p (extemporâneo, mês já fechado; data real 2026-09-10) - CPF ***.456.789-** - a test"
	assert.Equal(t, [][]string{
		{"date", "debit", "credit", "narrative", "amount", "id", "reverses", "real_date", "manual", "decision", "author"},
		{"2026-09-10", "1.1", "3", paid, "99.00", original, "", "2026-09-10", "", "", ""},
		{"2026-09-10", "expenses:fees:payment", "3", paid, "1.00", original, "", "2026-09-10", "", "", ""},
		{"2026-10-01", "3", "1.1", undone, "99.00", reversal, original, "2026-09-10", "void", voided.ID, "finance"},
		{"2026-10-01", "3", "expenses:fees:payment", undone, "1.00", reversal, original, "2026-09-10", "void", voided.ID, "finance"},
	}, rows)
	assert.Equal(t, []string{"expenses:fees:payment"}, unmapped)

	assert.Contains(t, c.journal(afterward, export.Options{}), "\n2026-10-01 ("+reversal+`) payment p | a test
    ; moved: 2026-09-10T12:00:00-03:00
    ; late: its own month was closed
    ; reverses: `+original+`
    ; decision: `+voided.ID+`
    ; manual: void
    ; author: finance
    ; reference: CPF ***.456.789-**
    assets:loja:principal:available  -99.00 BRL
`)
	assert.Contains(t, c.journal(afterward, export.Options{ShowCPFs: true}), "123.456.789-09")
}

func TestOFXIsReadBackLineForLine(t *testing.T) {
	c := newCompany(t)
	c.simulate()
	c.deliverAwkward()
	accounts := map[string]bool{}
	wallets := c.reporter(report.Scope{}).View.Wallets(books.Selection{Environment: ledger.Production})
	for _, wallet := range wallets {
		reporter := c.reporter(report.Scope{Wallets: books.Selection(wallet), Period: afterward.Period})
		var out bytes.Buffer
		require.NoError(t, export.OFX(&out, reporter, export.Options{Language: text.Portuguese}))
		_, account, _ := strings.Cut(out.String(), "<ACCTID>")
		accounts[account[:strings.IndexByte(account, '<')]] = true
		file := must(statement.Read(out.Bytes(), statement.Options{Purpose: statement.ForWallet})).Statement

		var want, got []string
		for item, err := range reporter.Items(report.ItemFilter{}) {
			if must(item, err).Available != 0 {
				want = append(want, fmt.Sprint(item.Booked, item.Available, item.Entry, item.EndToEndID))
			}
		}
		for _, line := range file.Lines {
			got = append(got, fmt.Sprint(line.Day, line.Amount, line.ID, line.EndToEndID))
		}
		assert.ElementsMatch(t, want, got, wallet)
		assert.Equal(t, afterward.Period.From, file.From)
		assert.Equal(t, must(reporter.RollForwards())[0].Closing.Available, file.Balances[0].Available)
		if wallet.Name == "é" {
			assert.Regexp(t, `^Pagamento \d+é \(extemporâneo, .* - é$`, file.Lines[0].Description)
		}
	}
	assert.Len(t, accounts, len(wallets))
	assert.ErrorContains(t, export.OFX(io.Discard, c.reporter(report.Scope{}), export.Options{}), "--wallet")
}
