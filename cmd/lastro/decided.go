package main

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

// printDecided prints what a decision did, or would do, and what to watch for.
func (a *app) printDecided(decided *decide.Decided) error {
	if decided.Void != nil && !decided.DryRun {
		fmt.Fprintf(a.stderr, "Deliveries disowned: %d\n", decided.Voided)
	}
	if decided.StillBooked != nil {
		fmt.Fprintf(a.stderr, "Other deliveries keep money of the same operation in the books. If they are wrong too, void them: %s\n",
			strings.Trim(fmt.Sprint(decided.StillBooked), "[]"))
	}
	if err := a.print(a.decidedReport(decided)); err != nil || !decided.DryRun {
		return err
	}
	fmt.Fprintln(a.stderr, "This was a dry run. Nothing was recorded.")
	if decided.Overridden != nil && decided.Reason == "" {
		fmt.Fprintln(a.stderr, "The close would be refused: resolve what is open, or give a --reason.")
		return errDifferences
	}
	return nil
}

func (a *app) decidedReport(decided *decide.Decided) sheet.Report {
	var id, position sheet.Cell
	if !decided.DryRun {
		id, position = sheet.Text(decided.ID), sheet.Text(decided.Position.String())
	}
	result := sheet.Report{Facts: []sheet.Fact{
		{Key: "decision", Value: id},
		{Key: "kind", Value: sheet.Text(decided.Kind)},
		{Key: "what", Value: sheet.Text(decided.Kind.Summarise(&decided.Decision.Decision))},
		{Key: "position", Value: position},
	}}
	if decided.LateOn != 0 {
		result.Facts = append(result.Facts, sheet.Fact{Key: "booked_late_on", Value: sheet.Day(decided.LateOn)})
	}
	if decided.Void != nil {
		result.Facts = append(result.Facts, sheet.Fact{Key: "deliveries_disowned", Value: sheet.Count(decided.Voided)})
	}
	// CSV holds one table, and of a decision that was recorded a script needs the id.
	if decided.DryRun || a.output.Format != sheet.CSV && a.output.Format != sheet.BrazilianCSV {
		result.Tables = decidedTables(decided)
	}
	return result
}

func decidedTables(decided *decide.Decided) []sheet.Table {
	if decided.Close == nil {
		changes := accountChangesTable(decided.Balances, "No balance changes.")
		changes.Key = "balances"
		return []sheet.Table{changes}
	}
	overridden := func(yield func(schema.Overridden, error) bool) {
		for _, item := range decided.Overridden {
			if !yield(item, nil) {
				return
			}
		}
	}
	return []sheet.Table{{
		Key: "balances", Title: "Balances before and after the days closed", Empty: "No wallets.",
		Columns: append(sheet.WalletColumns(), sheet.Columns("available_before", "held_before", "available_after", "held_after")...),
		Rows: sheet.RowsOf(decided.Closed, func(b *decide.ClosedBalance) []sheet.Cell {
			return append(sheet.Wallet(b.After.Wallet),
				sheet.Money(b.Before.Available), sheet.Money(b.Before.Held), sheet.Money(b.After.Available), sheet.Money(b.After.Held))
		}),
	}, report.OverriddenTable(overridden, &decided.Decision)}
}

// confirmClose shows what a close would override and asks. It returns the digest of what was shown.
func (a *app) confirmClose(ctx context.Context, request decide.Request, decisions *decide.Service, by decide.By) (string, error) {
	by.DryRun = true
	tried, err := request.Submit(ctx, decisions, by)
	if err != nil || tried.Overridden == nil {
		return tried.Digest, err
	}
	if err := sheet.Write(a.stderr, sheet.Report{Tables: decidedTables(&tried)}, sheet.Options{ShowCPFs: a.output.ShowCPFs}); err != nil {
		return "", err
	}
	fmt.Fprintf(a.stderr, "\nClose %s with these open? [y/N] ", tried.Close.Month)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // no answer is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		if slices.Contains([]string{"y", "yes", "s", "sim"}, word) {
			return tried.Digest, nil
		}
	case <-ctx.Done():
	}
	return "", fmt.Errorf("%s was not closed", tried.Close.Month)
}
