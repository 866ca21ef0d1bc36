// Package importing brings the lines of statements, bank files and orders into the log, each line once.
package importing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Importer records imports, each as a decision, and posted orders. It is safe for concurrent use.
type Importer struct {
	decisions  *decide.Service
	reconciler *reconcile.Reconciler
	calls      callQueue
}

// New returns an importer that records through a service.
func New(decisions *decide.Service) *Importer {
	return &Importer{decisions: decisions, reconciler: decisions.Reconciler, calls: callQueue{turn: make(chan struct{}, 1)}}
}

// Import is a file or an API's answer, to be brought into the log.
type Import struct {
	Subject schema.Subject
	// Wallet is needed for a wallet's statement, Account for a bank's.
	// For orders, Wallet's source and then its name may narrow what they are paid through.
	Wallet  ledger.Wallet
	Account string
	// File says where it came from.
	File string
	// Statement covers the period that it states, else its first line to its last.
	Statement schema.Statement
	// Partial says that the lines are not all that happened, so they cover no day. Each needs an
	// OperationID, and is missing in the books until that operation moves money the same way.
	// One of no amount is a hold of its Gross that ended with nothing given back.
	Partial bool
	// Since and Through, if set, are the first and last instants that a pulled statement covers.
	Since, Through ledger.Instant
	// Reading says how a file was understood, and Overlap answers an *overlap.Question about it.
	Reading *statement.Result
	Overlap overlap.Answer
	// named is set where the file itself named the wallet.
	named bool
}

// Imported says what an import did, or would do.
type Imported struct {
	// File and Wallet tell it from the others of a set.
	File   string        `json:"file"`
	Wallet ledger.Wallet `json:"-"`
	// Decision is the id that withdraws it. It is empty if nothing was recorded.
	Decision string `json:"decision"`
	// Added counts the lines that no active import of the same wallet, account or shop has; Skipped, the rest.
	Added   int `json:"added"`
	Skipped int `json:"skipped"`
	// Period is the days that it covers.
	books.Period
	Balances  int `json:"balances"`
	NotPix    int `json:"not_pix,omitempty" doc:"Lines of a bank account that are no Pix, and were left out"`
	Cancelled int `json:"cancelled" doc:"Orders that were paid in an earlier file or call, and are not in this one"`
	Corrected int `json:"corrected" doc:"Skipped lines that this import mends: an earlier version misread them, or a pull gave them without their fee"`
	// In and Out add up all its lines.
	In       ledger.Money `json:"in"`
	Out      ledger.Money `json:"out"`
	Warnings []Warning    `json:"warnings,omitempty"`
	// UnknownWallet warns that the books have other wallets under the source, and not this one.
	UnknownWallet bool `json:"unknown_wallet"`
	// Rules run once after a set of imports, so only its first has this.
	Rules *decide.RuleResult `json:"rules,omitempty"`
}

// pending is an import that has been checked, without its lines.
type pending struct {
	record   *schema.Import
	keys     []schema.LineKey
	lineDays books.Period
	// notPix counts the lines that were left out, and restated those that give a pulled line other figures.
	notPix, restated int
	// first is the result of the first comparison. A retry builds on it, since by then the lines have been freed.
	first *Imported
	// cancelled has a line for each order that is no longer paid. Reverts is set if one goes back to what an older file said.
	cancelled []schema.Line
	reverts   bool
}

// Import records a file's lines, days and balances. It records nothing if all of them are known.
// Whoever imports a wallet's statement with it calls ApplyRules after the last, as ImportAll does.
func (im *Importer) Import(ctx context.Context, by decide.By, file Import) (imported Imported, err error) {
	if by.DryRun {
		results, err := im.importTogether(ctx, by, []Import{file})
		return Total(results), err
	}
	imported = Imported{File: file.File, Wallet: file.Wallet, Skipped: len(file.Statement.Lines)} // the answer to a retry
	var checked *pending
	decision, err := im.decisions.Decide(ctx, schema.KindImport, by, func(view *books.View, decided *decide.Decided) (err error) {
		retrying := checked != nil
		if !retrying {
			if checked, err = im.describe(view, by, &file); err != nil {
				return err
			}
		}
		decided.Import = checked.record
		active, err := view.ActiveDecisions(schema.KindImport)
		if err != nil {
			return err
		}
		active = slices.DeleteFunc(active, func(d books.Decision) bool { return d.Import.Target() != checked.record.Target() })
		earlier := make([]earlierImport, len(active))
		for i := range active {
			earlier[i] = storedImport(view, &active[i])
		}
		if imported, err = im.compare(view, checked, &file, earlier); err != nil || retrying {
			return err
		}
		view.Close() // an open snapshot would keep the books' journal growing
		lines := checked.toLog(&file, decided.ID)
		file.Statement = schema.Statement{} // so that their memory can go
		return im.appendLines(ctx, by.Author, lines)
	})
	if errors.Is(err, errNothingToDo) {
		err = nil
	}
	imported.Decision = decision.ID
	return imported, err
}

// compare works out what a file adds to the earlier imports of its target. If it adds nothing, the error is errNothingToDo.
func (im *Importer) compare(view *books.View, checked *pending, file *Import, imports []earlierImport) (Imported, error) {
	record, keys, lines := checked.record, checked.keys, file.Statement.Lines
	knownBalances := map[ledger.Instant]schema.StatedBalance{}
	var knownDays ledger.Spans
	var knownChoices schema.Choices
	earlier := make([]overlap.Earlier, len(imports))
	for i, e := range imports {
		if during, ok := e.Covers(e.at); ok {
			knownDays = knownDays.With(books.DaysOf(during).Span())
		}
		for _, balance := range e.Balances {
			knownBalances[balance.At] = balance
		}
		if earlier[i] = e.Earlier; e.Form.Layout == record.Form.Layout {
			knownChoices = e.Form.Choices
		}
	}
	if err := takePostedKeys(imports, lines, keys, checked.lineDays); err != nil {
		return Imported{}, err
	}
	fresh := overlap.File{Import: record, Lines: lines, Keys: keys, First: checked.lineDays.From, Last: checked.lineDays.To}
	if file.Reading != nil {
		fresh.LeftOut = file.Reading.WasLeftOut
	}
	outcome, err := overlap.Recognise(fresh, earlier, file.Overlap)
	if _, undecided := errors.AsType[*overlap.Question](err); undecided {
		err = &FileError{File: record.File, Err: err}
	}
	if err != nil {
		return Imported{}, err
	}

	if checked.first == nil {
		if checked.first, err = im.summarise(view, checked, file, outcome); err != nil {
			return Imported{}, err
		}
	}
	imported := *checked.first
	imported.Added, imported.Skipped = len(keys)-outcome.Known, outcome.Known
	mayCancel, mayRevert := file.Statement.Unpaid != nil && len(imports) > 0, lines != nil && imported.Added == 0 && (len(imports) > 1 || len(imports) == 1 && imports[0].TakesPostedOrders())
	if record.Subject == schema.Orders && (mayCancel || mayRevert) {
		if checked.cancelled, checked.reverts, err = restatedOrders(imports, &file.Statement, keys); err != nil {
			return Imported{}, err
		}
	}
	imported.Cancelled, record.Lines = len(checked.cancelled), len(keys)+len(checked.cancelled)
	during, coversDays := record.Covers(im.reconciler.Now())
	addsDays := coversDays && !knownDays.Contain(during)
	addsBalances := slices.ContainsFunc(record.Balances, func(b schema.StatedBalance) bool { return knownBalances[b.At] != b })
	// The right reading of a misread file must be in, so that the wrong one can be withdrawn.
	mends := outcome.Misread != "" && !slices.ContainsFunc(imports, func(e earlierImport) bool {
		return e.Form.Layout == record.Form.Layout && e.From == record.From && e.To == record.To && e.Import.Lines >= len(keys)
	})
	if imported.Added+imported.Cancelled+imported.Corrected == 0 && knownChoices.Equal(record.Form.Choices) &&
		!checked.reverts && !addsDays && !addsBalances && !outcome.AddsNames && !mends {
		err = errNothingToDo
	}
	return imported, err
}

// summarise says what does not change if another decision is recorded first.
func (im *Importer) summarise(view *books.View, checked *pending, file *Import, outcome overlap.Outcome) (_ *Imported, err error) {
	record := checked.record
	imported := Imported{
		File: record.File, Wallet: record.Wallet, Period: books.Period{From: record.From, To: record.To}, Balances: len(record.Balances),
		Corrected: outcome.Corrected + checked.restated, NotPix: checked.notPix,
	}
	for _, line := range file.Statement.Lines { // the limits on lines and amounts leave no room for overflow
		imported.In, imported.Out = imported.In+max(line.Amount, 0), imported.Out+min(line.Amount, 0)
	}
	imported.UnknownWallet = record.Subject == schema.WalletStatement && !file.named && !view.Knows(record.Wallet) &&
		len(view.Wallets(books.Selection{Source: record.Wallet.Source})) > 0
	imported.Warnings, err = im.warningsOf(view, file, checked, outcome)
	return &imported, err
}

// checkTarget checks whose file it is, and begins its record.
func (im *Importer) checkTarget(view *books.View, by decide.By, file *Import) (record *schema.Import, err error) {
	record = &schema.Import{Subject: file.Subject, File: file.File, Lines: len(file.Statement.Lines), Form: file.Statement.Form}
	switch file.Subject {
	case schema.WalletStatement:
		record.Wallet, record.Balances = file.Wallet, file.Statement.Balances
		by.Spelt = file.named
		_, err = im.decisions.CheckWallet(view, by, &record.Wallet)
	case schema.BankStatement:
		if record.Account = strings.TrimSpace(file.Account); record.Account == "" || len(record.Account) > schema.MaxTextBytes {
			err = reconcile.Invalid.RefuseField("account", text.NoAccount(schema.MaxTextBytes))
		}
	case schema.Orders:
		record.Wallet, err = im.checkShop(view, by, file.Wallet)
	default:
		err = reconcile.Invalid.RefuseField("subject", text.BadSubject(string(file.Subject)))
	}
	return record, err
}

func widened(days books.Period, day ledger.Day) books.Period {
	return books.Period{From: min(cmp.Or(days.From, day), day), To: max(days.To, day)}
}

// describe checks a file and makes its record.
func (im *Importer) describe(view *books.View, by decide.By, file *Import) (*pending, error) {
	var lineDays books.Period
	statement := &file.Statement
	record, err := im.checkTarget(view, by, file)
	if err != nil {
		return nil, err
	}
	if len(statement.Lines) > schema.MaxStatementLines {
		return nil, reconcile.Invalid.Refuse(text.ImportTooLong(schema.MaxStatementLines))
	}
	for i := range statement.Lines {
		line := &statement.Lines[i]
		if line.Day <= 0 || line.Amount.Abs() > ledger.MaxAmount || file.Partial && line.OperationID == "" {
			return nil, reconcile.Invalid.Refuse(text.BadLine(line.Number))
		}
		lineDays = widened(lineDays, line.Day)
	}
	if !file.Partial {
		from, to := cmp.Or(statement.From, lineDays.From), cmp.Or(statement.To, lineDays.To)
		if (from == 0) != (to == 0) || from > to {
			return nil, reconcile.Invalid.RefuseField("to", text.NoPeriod)
		}
		record.From, record.To = from, to
	}
	if file.Through != 0 {
		record.Since, record.Through, record.From, record.To = file.Since, file.Through, file.Since.Day(), file.Through.Day()
	}
	checked := &pending{record: record, lineDays: lineDays}
	if record.PixOnly = record.Subject == schema.WalletStatement && im.reconciler.IsPixOnly(view, record.Wallet.Source); record.PixOnly && file.Through == 0 {
		if n := slices.IndexFunc(statement.Lines, saysNothing); n >= 0 {
			return nil, reconcile.Invalid.Refuse(text.MayBePix(statement.Lines[n].Number))
		}
		checked.notPix, record.Balances = keepPix(statement), nil
		record.Lines = len(statement.Lines)
		checked.restated, err = takePulledNames(view, record.Wallet, statement.Lines, lineDays)
		for i := range statement.Lines {
			checked.lineDays = widened(checked.lineDays, statement.Lines[i].Day)
		}
	}
	checked.keys = statement.Keys()
	return checked, err
}

// errNothingToDo ends an import that would add nothing.
var errNothingToDo = errors.New("nothing to record")

// checkShop completes what a shop's orders are paid through: anything, one source, or one of its wallets.
func (im *Importer) checkShop(view *books.View, by decide.By, through ledger.Wallet) (_ ledger.Wallet, err error) {
	through.Environment = ledger.Production
	switch {
	case through.Name != "":
		_, err = im.decisions.CheckWallet(view, by, &through)
	case through.Source != "":
		_, err = im.reconciler.Provider(view, through.Source)
	default:
		return ledger.Wallet{}, nil
	}
	return through, err
}
