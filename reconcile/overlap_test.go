package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/schema"
)

func TestAnOverlapWithOtherColumnsAddsNothingTwice(t *testing.T) {
	t.Parallel()
	const bare = "date,amount"
	for name, c := range map[string]struct {
		files []rows
		added []int
	}{
		"ids, then none":         {[]rows{{withID, "09-10,Pix,5.00,a"}, {bare, "09-10,5.00"}}, []int{1, 0}},
		"an id in other columns": {[]rows{{withID, "09-10,Pix,5.00,a"}, {ownID, "09-10,Venda,5.00,a"}}, []int{1, 0}},
		"a time, then none":      {[]rows{{bare, "09-10 12:00,5.00"}, {bare, "09-10,5.00"}}, []int{1, 0}},
		"a longer description":   {[]rows{{plain, "09-10,Pix,5.00"}, {plain, "09-10,PIX recebido,5.00"}}, []int{1, 0}},
		"twins stay two":         {[]rows{{withID, "09-10,Pix,5.00,a"}, {bare, "09-10,5.00", "09-10,5.00"}}, []int{1, 1}},
		"a line is claimed once": {[]rows{{bare, "09-10,5.00"}, {withID, "09-10,Pix,5.00,a"}, {withID, "09-10,Pix,5.00,b"}}, []int{1, 0, 1}},
		"another id":             {[]rows{{withID, "09-10,Pix,5.00,a"}, {withID, "09-10,Pix,5.00,b"}}, []int{1, 1}},
		"another time":           {[]rows{{bare, "09-10 12:00,5.00"}, {bare, "09-10 15:00,5.00"}}, []int{1, 1}},
		"another description":    {[]rows{{plain, "09-10,Pix 1,5.00"}, {plain, "09-10,Pix 12,5.00"}}, []int{1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			total := 0
			for i, file := range c.files {
				assert.Equal(t, c.added[i], h.statement(file...).Added, "file %d", i+1)
				total += c.added[i]
			}
			for i, file := range c.files {
				assert.Empty(t, h.statement(file...).Decision, "file %d again", i+1)
			}
			assert.Len(t, h.september().Exceptions, total)
		})
	}
}

func TestALaterFileWithIDsSettlesTwins(t *testing.T) {
	h := newHarness(t)
	h.deliver(paid("09-10 12:00", "pay-1", "100"), paid("09-10 13:00", "pay-2", "100"))
	first := h.statement(plain, "09-10,Pix,99.00", "09-10,Pix,99.00")
	h.only("ambiguous_match")
	assert.Equal(t, 2, h.statement(withID, "09-10,Pix,99.00,pay-1", "09-10,Pix,99.00,pay-2").Skipped)
	assert.Equal(t, "matched 2", outline(h.september()))
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: first.Decision}))
	assert.Equal(t, "matched 2", outline(h.september()))
	h.rebuilds()
}

func TestPayZusJSONOverlapsItsCSV(t *testing.T) {
	h := newHarness(t)
	h.month(schema.WalletStatement, conta, ownID, "09-10,Pix,31.00,p1")
	assert.Zero(t, h.month(schema.WalletStatement, conta, payZuLines([3]string{"09-10 12:00", "3100", `"originId":"p1"`})).Added)
	h.only("missing_in_books")
}

func TestTheDaysInCommonDecideAnOverlap(t *testing.T) {
	t.Parallel()
	const asked, other = -1, "date,memo,amount,document"
	both := rows{ownID, "09-10,Pix Ana,5.00,1", "09-10,Tarifa,-1.00,2"}
	for name, c := range map[string]struct {
		first, second rows
		added         int
	}{
		"new ids":                  {both, rows{ownID, "09-10,Pix Ana,5.00,7", "09-10,Tarifa,-1.00,8", "09-10,Pix Ana,5.00,9"}, 1},
		"new ids, an older file":   {append(both[:3:3], "09-10,Pix,9.00,3"), rows{ownID, "09-10,Pix Ana,5.00,7", "09-10,Tarifa,-1.00,8"}, 0},
		"ids that are places":      {both, rows{ownID, "09-10,Pix Rui,5.00,1", "09-10,Pix Ana,5.00,2", "09-10,Tarifa,-1.00,3"}, 1},
		"a new id, and no more":    {both[:2], rows{ownID, "09-10,Pix Ana,5.00,7"}, asked},
		"new ids, the days differ": {both, rows{ownID, "09-10,Pix Ana,5.00,7", "09-10,Pix,3.00,8"}, asked},
		"steady ids, one replaced": {both, rows{ownID, "09-10,Pix Ana,5.00,7", "09-10,Tarifa,-1.00,2"}, asked},
		"steady ids, next page":    {append(both[:3:3], "09-10,Pix,9.00,3"), rows{ownID, "09-10,Tarifa,-1.00,2", "09-10,Pix Ana,5.00,7", "09-10,Pix,3.00,8"}, 2},
		"another export's words":   {both, rows{other, "09-10,Crédito em conta,5.00,70", "09-10,Cesta,-1.00,80"}, 0},
		"those words, and no more": {both[:2], rows{other, "09-10,Crédito em conta,5.00,70"}, asked},
		"another export's ids":     {both[:2], rows{other, "09-10,PIX 11222333000181,5.00,70"}, 0},
		"reworded in one layout":   {rows{plain, "09-10,Pix Ana,5.00", "09-10,Tarifa,-1.00"}, rows{plain, "09-10,Pix Rui,5.00", "09-10,Tarifa,-1.00"}, asked},
		"payers in an odd column":  {rows{plain + ",quem", "09-10,Pix,5.00,Ana"}, rows{plain + ",quem", "09-10,Pix,5.00,Rui"}, 1},
		"a note added later":       {rows{plain + ",categoria", "09-10,Pix,5.00,Outros"}, rows{plain + ",categoria", "09-10,Pix,5.00,Vendas"}, 0},
		"a name cut short":         {rows{plain, "09-10,Pix Maria Aparec,5.00"}, rows{plain, "09-10,Pix Maria Aparecida,5.00"}, asked},
		"a longer name":            {rows{plain, "09-10,Pix Maria Silva,5.00"}, rows{plain, "09-10,Pix Ana Maria Silva,5.00"}, asked},
		"one id, another payer":    {rows{ownID, "09-10,Pix Ana,5.00,341"}, rows{ownID, "09-10,Pix Rui,5.00,341"}, asked},
		"a code for an id":         {rows{ownID, "09-10,Pix Ana,5.00,341"}, rows{ownID, "09-10,Pix Rui,5.00,341", "09-11,Pix Eva,9.00,341"}, 2},
		"the rest of a day":        {rows{plain + ",balance", "09-10,Pix,5.00,15.00"}, rows{plain + ",balance", "09-10,Pix,5.00,20.00", "09-10,Pix,5.00,25.00"}, 2},
		"a day that began again":   {rows{plain + ",balance", "09-10,Pix,5.00,15.00", "09-10,Pix,-5.00,10.00"}, rows{plain + ",balance", "09-10,Pix,5.00,15.00", "09-10,Pix,-5.00,10.00", "09-10,Pix,5.00,15.00"}, 1},
		"a word for an id":         {rows{ownID, "09-10,Pix Ana,5.00,PIX_CRED"}, rows{ownID, "09-10,Pix Rui,5.00,PIX_CRED"}, 1},
		"a time that is no time":   {rows{plain, "09-10 15:42,Pix,5.00"}, rows{other, "09-10 12:00,Pix,5.00,70"}, 0},
		"a document that recurs":   {rows{ownID, "09-10,Tarifa,-1.00,90"}, rows{ownID, "09-11,Tarifa,-1.00,90"}, 1},
		"moved within the file":    {rows{ownID, "09-12,Pix,5.00,90"}, rows{ownID, "09-11,Pix,1.00,89", "09-14,Pix,5.00,90"}, 1},
		"a UUID on a later day": {
			rows{ownID, "09-12,Pix,5.00,68aa0001-1111-4000-8000-00000000000a"}, rows{ownID, "09-14,Pix,5.00,68aa0001-1111-4000-8000-00000000000a"}, asked,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.importing(schema.BankStatement, ledger.Wallet{}, c.first...)
			second := func(answer overlap.Answer) (importing.Imported, error) {
				file := file(schema.BankStatement, ledger.Wallet{}, slices.Clone(c.second)...)
				file.Overlap = answer
				return h.importer.Import(h.ctx, finance, file)
			}
			imported, err := second("")
			if c.added != asked {
				require.NoError(t, err)
				assert.Equal(t, c.added, imported.Added)
			} else {
				var question *overlap.Question
				require.ErrorAs(t, err, &question)
				apart := must(second(overlap.Separate))
				must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: apart.Decision}))
				assert.Equal(t, apart.Added-question.Count, must(second(overlap.Same)).Added)
			}
			if c.added != asked {
				assert.Zero(t, must(second("")).Added, "the same file again")
			}
			assert.Zero(t, h.importing(schema.BankStatement, ledger.Wallet{}, c.first...).Added, "the first file again")
		})
	}
}

func TestAnAnswerIsOnlyForWhatWasInDoubt(t *testing.T) {
	h := newHarness(t)
	bank := func(answer overlap.Answer, lines ...string) importing.Imported {
		return must(h.bring(importing.Files{Files: typed(append(rows{ownID}, lines...)...), Subject: schema.BankStatement, Account: "banco", Overlap: answer}))
	}
	bank("", "2026-09-10,Pix,5.00,1", "2026-09-10,Pix,6.00,2", "2026-09-11,Pix,7.00,3", "2026-09-11,Pix,8.00,4")
	assert.Equal(t, 2, bank(overlap.Separate, "2026-09-10,Pix,5.00,11", "2026-09-10,Pix,6.00,12", "2026-09-11,Pix,7.00,13", "2026-09-11,Pix,9.00,14").Added)

	bank("", "2026-09-20,Pix Ana,5.00,")
	reworded := bank("", "2026-09-20,Pix Rui,5.00,")
	require.Equal(t, "taken_as_separate", reworded.Warnings[0].Code)
	must(h.decisions.Undo(h.ctx, finance, decide.Undoing{ID: reworded.Decision}))
	assert.Zero(t, bank(overlap.Same, "2026-09-20,Pix Rui,5.00,").Added)
}

func TestASpreadsheetOverlapsPayZusLines(t *testing.T) {
	h := newHarness(t)
	h.month(schema.WalletStatement, conta, payZuLines([3]string{"09-10 12:07", "3100", `"description":"Depósito"`}, [3]string{"09-10 13:21", "3100", `"description":"Depósito"`}))
	sheet := h.month(schema.WalletStatement, conta, ownID, "09-10 13:21,Pix de Rui,31.00,p2", "09-10 12:07,Pix de Ana,31.00,p1", "09-10 15:30,Pix de Eva,31.00,p3")
	assert.Equal(t, [2]int{1, 2}, [2]int{sheet.Added, sheet.Skipped})
	assert.Len(t, h.september().Exceptions, 3)
}

// However a bank numbers its lines, and wherever each download starts and ends, each movement is in once or somebody is asked.
func TestOverlappingDownloadsNeverDoubleOrLoseALine(t *testing.T) {
	h := newHarness(t)
	asked := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 12))
		var all [][3]int // day, amount and payer
		for day := 10; day < 16; day++ {
			for range random.IntN(5) {
				all = append(all, [3]int{day, 1 + random.IntN(4), random.IntN(2)})
			}
		}
		account, seen := fmt.Sprint("banco ", seed), map[int]bool{}
		for download := 1; download <= 4 && len(all) > 0; download++ {
			end := 1 + random.IntN(len(all))
			firstDay := all[random.IntN(end)][0]
			lines := rows{ownID}
			for i, m := range all[:end] {
				if id := [...]int{i + 1, download*100 + i, len(lines), 0}[seed%4]; m[0] >= firstDay {
					lines, seen[i] = append(lines, fmt.Sprintf("09-%d,Pix %c,%d.00,%d", m[0], 'a'+m[2], m[1], id)), true
				}
			}
			file := file(schema.BankStatement, ledger.Wallet{}, lines...)
			file.Account = account
			if _, err := h.importer.Import(h.ctx, finance, file); err != nil {
				require.ErrorAs(t, err, new(*overlap.Question))
				asked, file.Overlap = asked+1, overlap.Same
				must(h.importer.Import(h.ctx, finance, file))
			}
			require.Len(t, h.linesOf(func(i *schema.Import) bool { return i.Account == account }), len(seen), "seed %d, download %d", seed, download)
		}
	}
	assert.Less(t, asked, 24, "of 240 downloads")
}
