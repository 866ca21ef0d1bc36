package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type importResult struct {
	Added, Skipped, Corrected int
	Decision, Layout          string
	In                        string `json:"money_in"`
	Out                       string `json:"money_out"`
	Warnings                  []struct{ Code, Message string }
	Unread                    []struct{ Name string } `json:"unread_columns"`
	Imports                   []struct {
		File, Wallet, Decision string
		Added                  int
	}
}

func (f folder) importing(args ...string) importResult {
	f.t.Helper()
	return runJSON[importResult](f, exitFine, append([]string{"import"}, args...)...)
}

func (f folder) file(name, text string) string {
	path := filepath.Join(f.t.TempDir(), name)
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

const oneSource = "[sources.loja]\nprovider = \"brazilpix\"\nsecrets = [\"sample-secret-loja\"]\n"

func TestFilesThatTheFirstReleaseImportedAreRecognised(t *testing.T) {
	t.Parallel()
	fixtures := filepath.Join("..", "..", "fixtures")
	f := folder{t, filepath.Join(fixtures, "logs", "format-1-imports")}.clone(t)
	later := f.file("later.csv", "date,description,amount\n2026-09-01T00:00:00Z,Pix recebido,500.00\n2026-09-15T00:00:00Z,Boleto,-85.00\n2026-09-16T00:00:00Z,Pix,1.00\n")
	ahead := f.importing("bank", later, "--account", "midnight-utc.csv", "--dry-run")
	assert.Equal(t, [2]int{1, 2}, [2]int{ahead.Added, ahead.Corrected}, "a later download of days that it misread")

	const right, onlySurplus = -1, 0
	for _, c := range []struct {
		file      string
		as        []string
		corrected int
	}{
		{"statements/nubank.csv", nil, right}, {"statements/inter.csv", nil, right}, {"statements/banco-do-brasil.csv", nil, right},
		{"statements/bradesco.csv", nil, right}, {"statements/bank-v1.ofx", nil, right}, {"statements/bank-v2.ofx", nil, right},
		{"statements/wallet.csv", []string{"statement", "--source", "loja", "--wallet", "filial"}, right},
		{"statements/payzu-newer.json", []string{"statement", "--source", "matriz", "--wallet", "conta"}, right},
		{"statements/orders.csv", []string{"orders"}, right},
		{"exports/cora-two-payers-1.csv", nil, right}, {"exports/csv-then-ofx-1.csv", nil, right}, {"exports/fitid-regenerated-1.ofx", nil, right},

		{"exports/bb-pj.csv", nil, 1}, {"exports/sign-in-brackets.csv", nil, 2}, {"exports/sign-unnamed-column.csv", nil, 2},
		{"exports/cora-midnight-gmt.ofx", nil, 2}, {"exports/midnight-utc.csv", nil, 2},
		{"exports/bradesco-latest-repeats.csv", nil, onlySurplus}, {"exports/itau-balance-rows.ofx", nil, onlySurplus},
		{"exports/itau-future-entries.csv", nil, onlySurplus}, {"exports/itau-headerless-balance.txt", nil, onlySurplus},
		{"exports/mercadopago-release.csv", []string{"statement", "--source", "loja", "--wallet", "principal"}, 1},
		{"exports/shopify-single-items.csv", []string{"orders"}, 2},
		{"exports/order-total-per-item.csv", []string{"orders"}, onlySurplus}, {"exports/orders-paid-by-card.csv", []string{"orders"}, onlySurplus},
	} {
		if c.as == nil {
			c.as = []string{"bank", "--account", filepath.Base(c.file)}
		}
		args := append(slices.Clip(c.as), filepath.Join(fixtures, c.file))
		again := f.importing(args...)
		assert.Equal(t, [2]int{0, max(c.corrected, 0)}, [2]int{again.Added, again.Corrected}, c.file)
		var misread string
		for _, warning := range again.Warnings {
			if warning.Code == "misread_before" {
				misread = regexp.MustCompile(`import (\w+);`).FindStringSubmatch(warning.Message)[1]
			}
		}
		if c.corrected == right {
			assert.Empty(t, again.Decision+misread, c.file)
			continue
		}
		require.NotEmpty(t, misread, c.file)
		f.run("undo", misread, "--reason", "as advised")
		last := f.importing(args...)
		assert.Equal(t, [2]int{0, again.Skipped}, [2]int{last.Added, last.Skipped}, c.file)
		assert.Empty(t, last.Decision, c.file)
	}
	whole, err := os.ReadFile(filepath.Join(fixtures, "statements", "banco-do-brasil.csv"))
	require.NoError(t, err)
	rows := strings.SplitAfter(string(whole), "\n")
	shorter := f.file("banco-do-brasil.csv", strings.Join(rows[:7], "")+`"14/09/2026","S A L D O","","","1.238,69",""`)
	assert.Empty(t, f.importing("bank", "--account", "banco-do-brasil.csv", shorter).Warnings, "an older download is no reason to withdraw a newer one")
	assert.Equal(t, 1, f.importing("bank", "--account", "fitid-regenerated-1.ofx", filepath.Join(fixtures, "exports", "fitid-regenerated-2.ofx")).Added)

	var open []string
	for _, e := range runJSON[struct {
		Exceptions []struct{ Kind, Wallet, Reference, Amount string }
	}](f, exitFine, "exceptions").Exceptions {
		if e.Kind == "order_unpaid" && !strings.HasPrefix(e.Reference, "PED") || e.Kind == "missing_in_books" && e.Wallet == "principal" {
			open = append(open, e.Reference+" "+strings.TrimPrefix(e.Amount, "-"))
		}
	}
	assert.ElementsMatch(t, []string{"170000000021 198.00", "170000000022 50.00", "#2001 95.00", "#2003 180.00", "801 145.00", "803 180.00", "501 95.00"}, open)
	f.run("verify")
}

func TestImportingSeveralFilesAndWallets(t *testing.T) {
	t.Parallel()
	f := newFolder(t, oneSource)
	const header = "Data;Subconta;Descrição;Valor;Canal\n"
	first := f.file("a.csv", header+"14/09/2026;;Pix;10,00;1\n15/09/2026;Filial;Pix;20,00;2\n16/09/2026;filial;Saque;-5,00;3\n")
	second := f.file("b.csv", header+"16/09/2026;FILIAL;Saque;-5,00;3\n17/09/2026;principal;Pix;7,00;1\n")
	broken := f.file("c.csv", header+"18/09/2026;;Pix;sete;1\n")

	assert.Contains(t, f.expect(exitFailed, "import", "statement", first, second, "--source", "loja").stderr, "--new-wallet")
	assert.Contains(t, f.expect(exitFailed, "import", "statement", first, broken, "--source", "loja", "--new-wallet").stderr, "c.csv: line 2")
	assert.Contains(t, f.expect(exitUsage, "import", "statement", f.file("d.csv", "Data;Valor\n14/09/2026;1\n"), "--source", "loja").stderr, "give --wallet")

	preview := f.importing("statement", first, second, "--source", "loja", "--new-wallet", "--dry-run")
	assert.Equal(t, "37.00 -10.00 Canal", preview.In+" "+preview.Out+" "+preview.Unread[0].Name)
	assert.Empty(t, runJSON[struct{ Decisions []struct{ ID string } }](f, exitFine, "decisions").Decisions)

	done := f.importing("statement", first, second, "--source", "loja", "--new-wallet")
	assert.Equal(t, [4]int{4, 1, 4, 1}, [4]int{preview.Added, preview.Skipped, done.Added, done.Skipped})
	var each []string
	for _, one := range done.Imports {
		assert.NotEmpty(t, one.Decision)
		each = append(each, one.File+" "+one.Wallet)
	}
	assert.Equal(t, []string{"a.csv principal", "a.csv Filial", "b.csv Filial", "b.csv principal"}, each)
}

func TestFollowingAnImportsAdvice(t *testing.T) {
	t.Parallel()
	f := newFolder(t, oneSource)
	month := func(month string) string {
		return f.file(month+".csv", "Quando;O quê;Quanto;Mov\n14/"+month+"/2026;Aluguel;10,00;P\n15/"+month+"/2026;Venda;25,00;R\n")
	}
	chosen := []string{"bank", month("08"), "--account", "itau", "--column", "date=Quando", "--column", "amount=Quanto"}
	assert.Contains(t, f.expect(exitFailed, append([]string{"import"}, chosen...)...).stderr, "give --column direction=4 and --debit WORD")
	f.importing(append(chosen, "--column", "direction=4", "--debit", "P")...)

	next := f.importing("bank", month("09"), "--account", "itau")
	assert.Equal(t, "25.00 -10.00", next.In+" "+next.Out)
	assert.Contains(t, f.expect(exitFailed, "import", "bank", month("10"), "--account", "itau", "--forget").stderr, "no column for date or amount")
	assert.Contains(t, f.expect(exitFine, "import", "bank", month("09"), "--account", "Itau", "--dry-run").stderr, `Warning: 09.csv: account "Itau" differs from "itau"`)

	wrong := f.file("wrong.csv", "Data;Valor;Saldo\n14/11/2026;10,00;10,00\n15/11/2026;5,00;99,00\n")
	assert.Contains(t, f.expect(exitFailed, "import", "bank", wrong, "--account", "itau").stderr, "--force")
	assert.Equal(t, 2, f.importing("bank", wrong, "--account", "itau", "--force").Added)
}
