package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

// playMonth does what finance would with a month's deliveries, and prints the outcome.
func (a *app) playMonth(ctx context.Context, w *workspace, history *simulator.History) error {
	fmt.Fprint(a.stderr, "Importing the statements, the bank file and the orders ...\n\n")
	start, _ := history.Options.Period()
	month, decisions := books.MonthPeriod(ledger.InstantOf(start).Day().Month()), a.decisions(w, 0)
	if err := enterContracts(ctx, decisions, history.Sources, month.From); err != nil {
		return err
	}
	if err := a.importMonth(ctx, w, history, month); err != nil {
		return err
	}

	view, err := w.projector.View(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	balances, err := view.Balances(books.Selection{}, 0)
	if err != nil {
		return err
	}
	result, err := decisions.Reconciler.Reconcile(view, reconcile.Query{Period: month})
	if err != nil {
		return err
	}
	if err := checkAgainstSimulator(history, balances, &result); err != nil {
		return fmt.Errorf("%w; please report this, with the seed", err)
	}

	wallets := balancesTable(balances)
	wallets.Title = "Balances, which equal the simulator's own to the centavo"
	report := a.reconciliationReport(&result)
	exceptions, bridges := report.Tables[0], report.Tables[len(report.Tables)-1]
	exceptions.Title = fmt.Sprintf("Exceptions: the %d differences that the simulator planted, and nothing else", len(result.Exceptions))
	report.Tables = []sheet.Table{wallets, exceptions, bridges}
	return a.print(report)
}

var demoAuthor = decide.By{Author: "demo"}

func enterContracts(ctx context.Context, decisions *decide.Service, sources []simulator.Source, from ledger.Day) error {
	for _, source := range sources {
		fees := map[ledger.Kind]simulator.Fee{
			ledger.Payment: source.Fees.Payment, ledger.Deposit: source.Fees.Deposit, ledger.Refund: source.Fees.Refund,
			ledger.Withdrawal: source.Fees.Withdrawal, ledger.Transfer: source.Fees.Transfer, ledger.Dispute: source.Fees.Dispute,
		}
		for _, kind := range decide.FeeKinds() {
			if fee := fees[kind]; fee != (simulator.Fee{}) {
				schedule := schema.FeeSchedule{Source: source.Name, Kind: kind, From: from, Fixed: ledger.Money(fee.Fixed), Rate: ledger.Rate(fee.BasisPoints) * ledger.BasisPoint}
				if _, err := decisions.SetFees(ctx, demoAuthor, schedule); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (a *app) importMonth(ctx context.Context, w *workspace, history *simulator.History, month books.Period) error {
	files, err := simulator.WriteFiles(filepath.Join(a.dataDir, "files"), history.Options)
	if err != nil {
		return err
	}
	importer := importing.New(a.decisions(w, 0))
	load := func(subject schema.Subject, wallet ledger.Wallet, path string) error {
		view, err := w.projector.View(ctx)
		if err != nil {
			return err
		}
		imports, err := importer.Read(view, demoAuthor, importing.Files{
			Files:   []importing.File{{Name: path, Data: func() ([]byte, error) { return os.ReadFile(path) }}},
			Subject: subject, Wallet: wallet, Account: "banco", Options: statement.Options{From: month.From, To: month.To},
		})
		if view.Close(); err == nil {
			_, err = importer.ImportAll(ctx, demoAuthor, imports)
		}
		return err
	}
	err = errors.Join(load(schema.BankStatement, ledger.Wallet{}, files.BankOFX), load(schema.Orders, ledger.Wallet{}, files.Orders))
	for _, file := range files.Statements {
		err = errors.Join(err, load(schema.WalletStatement, ledger.Wallet{Source: file.Wallet.Source, Environment: ledger.Production, Name: file.Wallet.Name}, file.Path))
	}
	return err
}

// checkAgainstSimulator makes sure of what the demo's titles say.
func checkAgainstSimulator(history *simulator.History, balances []books.Balance, result *reconcile.Result) error {
	for _, b := range balances {
		simulated := history.Balances[simulator.Wallet{Source: b.Source, Environment: string(b.Environment), Name: b.Name}]
		if simulated != (simulator.Balance{Available: int64(b.Available), Held: int64(b.Held)}) {
			return fmt.Errorf("the books disagree with the simulator about %s", b.Wallet)
		}
	}
	var planted, found []string
	for _, difference := range history.PlantedBy(time.Now()) {
		planted = append(planted, string(difference.Kind)+" "+difference.Wallet.Name)
	}
	for _, finding := range result.Exceptions {
		found = append(found, string(finding.Kind)+" "+finding.Name)
	}
	slices.Sort(planted)
	slices.Sort(found)
	if !slices.Equal(planted, found) {
		return fmt.Errorf("the simulator planted %q, and reconciliation found %q", planted, found)
	}
	return nil
}
