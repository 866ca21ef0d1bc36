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
	facts := sheet.Facts().When(!decided.DryRun).Text("decision", decided.ID)
	facts.Always().Text("kind", string(decided.Kind)).Text("what", decided.Kind.Summarise(&decided.Decision.Decision))
	facts.When(!decided.DryRun).Position(decided.Position).Always()
	if decided.LateOn != 0 {
		facts.Day("booked_late_on", decided.LateOn)
	}
	if decided.Void != nil {
		facts.Count("deliveries_disowned", decided.Voided)
	}
	// CSV holds one table, and of a decision that was recorded a script needs the id.
	if !decided.DryRun && a.output.Format.IsCSV() {
		return facts.Report()
	}
	return facts.Report(decidedTables(decided)...)
}

func decidedTables(decided *decide.Decided) []sheet.Table {
	if decided.Close == nil {
		return []sheet.Table{sheet.List("balances", decided.Balances, addChange).IfEmpty("No balance changes.")}
	}
	balances := sheet.List("balances", decided.Closed, func(row *sheet.Row, b *decide.ClosedBalance) {
		row.Wallet(b.After.Wallet).Money("available_before", b.Before.Available).Money("held_before", b.Before.Held)
		row.Money("available_after", b.After.Available).Money("held_after", b.After.Held)
	}).Titled("Balances before and after the days closed").IfEmpty("No wallets.")
	return []sheet.Table{balances, report.OverriddenTable(sheet.Each(decided.Overridden), &decided.Decision)}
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
