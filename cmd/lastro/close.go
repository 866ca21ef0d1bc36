package main

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) closeCommand() *cobra.Command {
	var window uint8
	var yes bool
	command := a.deciding(&cobra.Command{
		Use:   "close MONTH",
		Short: "Fix a month's figures",
		Long: `Record a month's figures, the log's position and a signed checkpoint.
lastro undo takes back the latest close, until something is booked late because of it.

Months close in order, once they have ended. Without --reason, a month is refused while an exception
dated up to its end is open, or one of its days is unchecked. With one, the close names each of those, and
the exceptions stay open. What comes later is booked in the oldest open month, as late, with its real date.`,
		Example: "  lastro close 2026-09 --dry-run\n  lastro close 2026-09\n  lastro close 2026-09 --reason \"the provider has not answered ticket 812\"",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, w *workspace, by decide.By, args []string) (decide.Decided, error) {
		month, err := ledger.ParseMonth(args[0])
		if err != nil {
			return decide.Decided{}, usageError{err}
		}
		decisions := a.decisions(w, window)
		if !yes && !by.DryRun && by.Reason != "" && isTerminal(a.stdin) {
			if by.Seen, err = a.confirmClose(ctx, decisions, by, month); err != nil {
				return decide.Decided{}, err
			}
		}
		return decisions.CloseMonth(ctx, by, month)
	})
	windowFlag(command, &window)
	command.Flags().BoolVarP(&yes, "yes", "y", false, "on a terminal, do not ask before overriding what is open")
	return command
}

// confirmClose shows what a close would override and asks. It returns the digest of what was shown.
func (a *app) confirmClose(ctx context.Context, decisions *decide.Service, by decide.By, month ledger.Month) (string, error) {
	by.DryRun = true
	tried, err := decisions.CloseMonth(ctx, by, month)
	if err != nil || tried.Overridden == nil {
		return tried.Digest, err
	}
	if err := sheet.Write(a.stderr, sheet.Report{Tables: decidedTables(&tried)}, sheet.Options{ShowCPFs: a.output.ShowCPFs}); err != nil {
		return "", err
	}
	fmt.Fprintf(a.stderr, "\nClose %s with these open? [y/N] ", month)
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
	return "", fmt.Errorf("%s was not closed", month)
}
