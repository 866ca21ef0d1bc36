package report

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// The environment is a fact of the whole report, so rows name a wallet without it.
func walletColumns(more ...string) []sheet.Column {
	return sheet.Columns(append([]string{"source", "wallet"}, more...)...)
}

func walletCells(wallet ledger.Wallet, more ...sheet.Cell) []sheet.Cell {
	return append(append(make([]sheet.Cell, 0, 32), sheet.Text(wallet.Source), sheet.Text(wallet.Name)), more...)
}

func amounts(row []sheet.Cell, amounts ...ledger.Money) []sheet.Cell {
	for _, amount := range amounts {
		row = append(row, sheet.Money(amount))
	}
	return row
}

func (f Figures) cells(row []sheet.Cell) []sheet.Cell {
	return amounts(row, f.Gross, f.Fee, f.Split, f.Net, f.Available, f.Held)
}

func listed(rows [][]sheet.Cell, table sheet.Table) sheet.Table {
	table.Rows = sheet.RowsOf(rows, func(row *[]sheet.Cell) []sheet.Cell { return *row })
	return table
}

func (r *Reporter) rollForwardTables() ([]sheet.Table, error) {
	rolls, err := r.RollForwards()
	if err == nil && len(rolls) > 1 {
		var all RollForward
		all, err = Combined(rolls)
		rolls = append(rolls, all)
	}
	var rows [][]sheet.Cell
	for _, roll := range rolls {
		wallet := walletCells(roll.Wallet)
		if roll.Name == "" {
			wallet = []sheet.Cell{{}, sheet.Term("all_wallets")}
		}
		rows = append(rows, roll.rows(wallet)...)
	}
	return []sheet.Table{listed(rows, sheet.Table{Key: "roll_forward", Empty: "No wallets.", Columns: rollColumns()})}, err
}

func (r *Reporter) dailyTables() ([]sheet.Table, error) {
	rolls, err := r.Daily()
	var rows [][]sheet.Cell
	for _, roll := range rolls {
		rows = append(rows, roll.rows(walletCells(roll.Wallet, sheet.Day(roll.Day)))...)
	}
	return []sheet.Table{listed(rows, sheet.Table{Key: "daily", Empty: "No money moved.", Columns: rollColumns("day")})}, err
}

func rollColumns(day ...string) []sheet.Column {
	return append(walletColumns(day...), sheet.Columns("line", "late_from", "count", "gross", "fee", "split", "net", "available", "held")...)
}

// rows writes a roll-forward so that net, available and held each add up downwards.
func (roll *RollForward) rows(start []sheet.Cell) [][]sheet.Cell {
	balance := func(line string, b Balance) []sheet.Cell {
		row := slices.Concat(start, []sheet.Cell{sheet.Term(line), {}, {}, {}, {}, {}})
		return sheet.Bold(amounts(row, b.Available+b.Held, b.Available, b.Held))
	}
	rows := [][]sheet.Cell{balance("opening", roll.Opening)}
	for _, line := range slices.Concat(roll.Lines, roll.Late) {
		var count sheet.Cell
		if roll.Name != "" { // over several wallets, a split payment would count once in each
			count = sheet.Count(line.Count)
		}
		rows = append(rows, line.cells(append(slices.Clone(start), sheet.Term(line.Movement), sheet.Day(line.Moved), count)))
	}
	return append(rows, balance("closing", roll.Closing))
}

func (r *Reporter) itemTables() ([]sheet.Table, error) {
	return []sheet.Table{r.itemTable("items", r.Filter)}, nil
}

func (r *Reporter) lateTables() ([]sheet.Table, error) {
	return []sheet.Table{r.itemTable("late_items", ItemFilter{Timing: Late})}, nil
}

func (r *Reporter) itemTable(key string, filter ItemFilter) sheet.Table {
	late := filter.Timing == Late
	return sheet.Table{
		Key: key, Empty: "No items.",
		Columns: slices.Concat(
			[]sheet.Column{{Key: "booked", Wide: !late}, {Key: "moved"}},
			walletColumns("movement", "gross", "fee", "split", "net"), sheet.WideColumns("available", "held"),
			sheet.Columns("provider_id", "reference"), sheet.WideColumns("end_to_end_id", "original", "entry"),
			[]sheet.Column{{Key: "reverses", Wide: !late}, {Key: "late", Wide: true}, {Key: "known", Wide: !late}, {Key: "known_position", Wide: true}},
		),
		Rows: sheet.RowsFrom(r.Items(filter), func(i *Item) []sheet.Cell {
			row := append(make([]sheet.Cell, 0, 20), sheet.Day(i.Booked), sheet.Instant(i.Moved), sheet.Text(i.Source), sheet.Text(i.Name), sheet.Term(i.Movement))
			return append(i.cells(row),
				sheet.Text(i.Operation.ID), sheet.Text(i.Reference), sheet.Text(i.EndToEndID), sheet.Text(i.Original), sheet.Text(i.Entry),
				sheet.Text(i.Reverses), sheet.Flag(i.Late), sheet.Instant(i.Known), sheet.Text(i.Position.String()))
		}),
	}
}

func (r *Reporter) trialBalanceTables() ([]sheet.Table, error) {
	trial, err := r.TrialBalance()
	row := func(name sheet.Cell, line AccountLine) []sheet.Cell {
		return amounts([]sheet.Cell{name}, line.Opening, line.Debits, line.Credits, line.Closing)
	}
	var rows [][]sheet.Cell
	for _, line := range trial.Accounts {
		rows = append(rows, row(sheet.Text(line.Account), line))
	}
	rows = append(rows, sheet.Bold(row(sheet.Term("total"), trial.Total)))
	return []sheet.Table{listed(rows, sheet.Table{Key: "trial_balance", Columns: sheet.Columns("account", "opening", "debits", "credits", "closing")})}, err
}

func (r *Reporter) splitTables() ([]sheet.Table, error) {
	splits, err := r.Splits()
	return []sheet.Table{{
		Key: "splits", Empty: "No payment was split.", Columns: sheet.Columns("source", "recipient", "paid_wallet", "count", "gross", "shares"),
		Rows: sheet.RowsOf(splits, func(s *Split) []sheet.Cell {
			return amounts(walletCells(s.Wallet, sheet.Text(s.From), sheet.Count(s.Count)), s.Gross, s.Shares)
		}),
	}}, err
}

func (r *Reporter) holdTables() ([]sheet.Table, error) {
	holds, err := r.Holds()
	return []sheet.Table{{
		Key: "holds", Empty: "Nothing is held, and no dispute ended.",
		Columns: slices.Concat(walletColumns("cause", "state", "since", "deadline", "amount", "held", "lost", "fee", "returned", "provider_id"),
			sheet.WideColumns("kind", "ended", "reference", "end_to_end_id", "original")),
		Rows: sheet.RowsOf(holds, func(h *Hold) []sheet.Cell {
			row := walletCells(h.Wallet, sheet.Term(h.Cause), sheet.Term(h.State), sheet.Instant(h.Since), sheet.Instant(h.Deadline))
			return append(amounts(row, h.Amount, h.Held, h.Lost, h.Fee, h.Returned), sheet.Text(h.Operation.ID),
				sheet.Term(h.Operation.Kind), sheet.Instant(h.Ended), sheet.Text(h.Reference), sheet.Text(h.EndToEndID), sheet.Text(h.Original))
		}),
	}}, err
}

func (r *Reporter) compareFacts() []sheet.Fact {
	return []sheet.Fact{{Key: "position_now", Value: sheet.Text(r.latest.Position.String())}}
}

func (r *Reporter) compareTables() ([]sheet.Table, error) {
	c, err := r.Compare()
	return []sheet.Table{{
		Key: "changes", Empty: "Nothing has changed since the close.",
		Columns: slices.Concat(sheet.Columns("moved"), walletColumns("movement", "provider_id", "reference", "net_closed", "net_now"),
			sheet.WideColumns("gross_change", "fee_change", "split_change"), sheet.Columns("net_change"),
			sheet.WideColumns("available_change", "held_change"), sheet.Columns("booked"), sheet.WideColumns("known_position")),
		Rows: sheet.RowsOf(c.Changes, func(c *Change) []sheet.Cell {
			row := walletCells(c.Wallet, sheet.Term(c.Movement), sheet.Text(c.Operation.ID), sheet.Text(c.Reference))
			row = c.Difference.cells(amounts(slices.Insert(row, 0, sheet.Instant(c.Moved)), c.Closed.Net, c.Now.Net))
			return append(row, sheet.Day(c.Booked), sheet.Text(c.Position.String()))
		}),
	}, {
		Key: "wallets", Title: "Closing balances", Columns: walletColumns("available_closed", "available_now", "held_closed", "held_now"),
		Rows: sheet.RowsOf(c.Wallets, func(b *ComparedBalance) []sheet.Cell {
			return amounts(walletCells(b.Wallet), b.Closed.Available, b.Now.Available, b.Closed.Held, b.Now.Held)
		}),
	}}, err
}
