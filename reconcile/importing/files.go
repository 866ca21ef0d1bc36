package importing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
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

// File is one file that a person brings.
type File struct {
	Name string
	Data func() ([]byte, error)
}

// Files are files of one sort, and how to read them.
type Files struct {
	Files   []File
	Subject schema.Subject
	// Wallet and Account are as in Import. A statement's wallet with no name stands for each that the file names.
	Wallet  ledger.Wallet
	Account string
	// Options need no purpose, provider or wallet.
	Options statement.Options
	// Forget leaves out what was chosen at earlier imports.
	Forget  bool
	Overlap overlap.Answer
}

// FileError is a fault of a file, or of how it was asked to be read.
type FileError struct {
	File string
	Err  error
	// Option is the API's name for the one to change, if that can be told.
	Option string
}

func (e *FileError) Error() string { return fmt.Sprintf("%s: %v", e.File, e.Err) }
func (e *FileError) Unwrap() error { return e.Err }

// Read reads files into imports: one for each, or for each of its wallets.
func (im *Importer) Read(view *books.View, by decide.By, files Files) (imports []Import, err error) {
	model := Import{Subject: files.Subject, Wallet: files.Wallet, Account: files.Account, Overlap: files.Overlap}
	options := files.Options
	if !slices.Contains([]overlap.Answer{"", overlap.Same, overlap.Separate}, files.Overlap) {
		return nil, reconcile.Invalid.RefuseField("overlap", text.BadOverlap(string(files.Overlap)))
	}
	options.Purpose = im.purposeOf(view, files)
	options.EveryWallet = files.Subject == schema.WalletStatement && files.Wallet.Source != "" && files.Wallet.Name == "" && options.Only == ""
	record := &schema.Import{Subject: files.Subject, Wallet: files.Wallet}
	if !options.EveryWallet {
		if record, err = im.checkTarget(view, by, &model); err != nil {
			return nil, err
		}
	}
	if files.Subject == schema.WalletStatement {
		options.Wallet, options.Environment = files.Wallet.Name, files.Wallet.Environment
		if options.Provider, err = im.reconciler.Provider(view, files.Wallet.Source); err != nil {
			return nil, err
		}
	}
	if !files.Forget {
		if options.Remembered, err = remembered(view, record); err != nil {
			return nil, err
		}
	}

	lines := 0
	for _, file := range files.Files {
		data, err := file.Data()
		if err != nil {
			return nil, err
		}
		read, err := statement.Read(data, options)
		if errors.Is(err, text.NamesNoWallet) {
			return nil, reconcile.Invalid.RefuseField("wallet", text.FileRefused(file.Name, text.NamesNoWallet))
		} else if err != nil {
			return nil, &FileError{file.Name, err, options.Blame(err)}
		}
		parts := read.Wallets
		if !options.EveryWallet {
			parts = []statement.WalletStatement{{Name: files.Wallet.Name, Statement: read.Statement}}
		}
		read.Statement, read.Wallets = schema.Statement{}, nil
		for _, part := range parts {
			model.File, model.Wallet.Name, model.Statement, model.Reading, model.named = filepath.Base(file.Name), part.Name, part.Statement, &read, options.EveryWallet
			imports, lines = append(imports, model), lines+len(part.Lines)
		}
		if lines > schema.MaxStatementLines {
			return nil, reconcile.Invalid.Refuse(text.FilesTooLong(schema.MaxStatementLines))
		}
	}
	if options.EveryWallet {
		spellAsKnown(decide.WalletNames(view, options.Provider, files.Wallet), imports)
	}
	return imports, nil
}

// purposeOf has the statement of a bank account, or of an account that may be anywhere, read with the care that a bank's needs:
// its ids are its own, and a debit may have no sign.
func (im *Importer) purposeOf(view *books.View, files Files) statement.Purpose {
	if files.Subject == schema.WalletStatement {
		provider, err := im.reconciler.Provider(view, files.Wallet.Source)
		if err == nil && (!schema.HasWebhooks(provider) || im.reconciler.IsPixOnly(view, files.Wallet.Source)) {
			return statement.ForBank
		}
	}
	return statement.Purpose(files.Subject)
}

// Peek returns the top of one of the files, or else of the first, for choosing columns once Read has refused them.
func (im *Importer) Peek(view *books.View, files Files, name string) (statement.Sample, error) {
	options := files.Options
	options.Purpose = im.purposeOf(view, files)
	data, err := files.Files[max(slices.IndexFunc(files.Files, func(f File) bool { return f.Name == name }), 0)].Data()
	if err == nil && !files.Forget {
		options.Remembered, err = remembered(view, &schema.Import{Subject: files.Subject, Wallet: files.Wallet, Account: files.Account})
	}
	if err != nil {
		return statement.Sample{}, err
	}
	return statement.Peek(data, options), nil
}

// FirstOfEachFile returns one import for each file that Read read.
func FirstOfEachFile(imports []Import) []Import {
	return slices.CompactFunc(slices.Clone(imports), func(a, b Import) bool { return a.Reading == b.Reading })
}

// spellAsKnown gives each wallet that a file names the letter case that the books have.
func spellAsKnown(names []string, imports []Import) {
	known := map[string]string{}
	for _, name := range names {
		known[strings.ToLower(name)] = name
	}
	for _, name := range names {
		known[name] = name
	}
	for i := range imports {
		name := &imports[i].Wallet.Name
		*name = cmp.Or(known[*name], known[strings.ToLower(*name)], *name)
		known[strings.ToLower(*name)] = cmp.Or(known[strings.ToLower(*name)], *name)
	}
}

// remembered returns each layout's latest choices: those made for this account or source, else for any other.
func remembered(view *books.View, next *schema.Import) (map[string]statement.Remembered, error) {
	imports, err := view.ActiveDecisions(schema.KindImport)
	all := map[string]statement.Remembered{}
	for i := range imports {
		earlier := imports[i].Import
		if earlier.Subject != next.Subject || earlier.Form.Layout == "" {
			continue
		}
		elsewhere := earlier.Account != next.Account || earlier.Wallet.Source != next.Wallet.Source
		if known, found := all[earlier.Form.Layout]; !found || known.Elsewhere || !elsewhere {
			all[earlier.Form.Layout] = statement.Remembered{Choices: earlier.Form.Choices, Elsewhere: elsewhere}
		}
	}
	return all, err
}

// PreviewAll says what ImportAll would do: each import is compared with those before it too.
func (im *Importer) PreviewAll(ctx context.Context, view *books.View, by decide.By, files []Import) ([]Imported, error) {
	results, _, err := im.plan(view, by, files)
	if by.DryRun = true; err == nil && len(results) > 0 {
		results[0].Rules = im.rulesAfter(ctx, by, files)
	}
	return results, err
}

// plan is PreviewAll, and also returns each import that is to be recorded, and nil for one that adds nothing.
func (im *Importer) plan(view *books.View, by decide.By, files []Import) ([]Imported, []*pending, error) {
	active, err := view.ActiveDecisions(schema.KindImport)
	if err != nil {
		return nil, nil, err
	}
	byTarget := map[schema.Target][]earlierImport{}
	for i := range active {
		of := active[i].Import.Target()
		byTarget[of] = append(byTarget[of], storedImport(view, &active[i]))
	}
	results, planned := make([]Imported, len(files)), make([]*pending, len(files))
	for i := range files {
		file := &files[i]
		checked, err := im.describe(view, by, file)
		if err != nil {
			return nil, nil, err
		}
		of := checked.record.Target()
		if results[i], err = im.compare(view, checked, file, byTarget[of]); err == nil {
			planned[i], byTarget[of] = checked, append(byTarget[of], checked.asEarlier(file, im.reconciler.Now(), view.Position+1+schema.Position(i)))
		} else if !errors.Is(err, errNothingToDo) {
			return nil, nil, err
		}
	}
	return results, planned, nil
}

// ImportAll records each import as a decision of its own, or none if any would be refused, and then applies the standing rules.
// It clears their lines, to free the memory. If the log fails part of the way, it returns what was recorded with the error.
func (im *Importer) ImportAll(ctx context.Context, by decide.By, files []Import) ([]Imported, error) {
	results, err := im.importEach(ctx, by, files)
	if err == nil && len(results) > 0 {
		results[0].Rules = im.rulesAfter(ctx, by, files)
	}
	return results, err
}

func (im *Importer) importEach(ctx context.Context, by decide.By, files []Import) (results []Imported, err error) {
	if by.DryRun || len(files) > 1 {
		if results, err = im.importTogether(ctx, by, files); !errors.Is(err, schema.ErrStale) {
			return results, err
		}
		by.Retry = schema.RetryKey{} // it is the first decision's, and an import adds nothing twice
	}
	for i := len(results); i < len(files); i++ {
		file := files[i]
		files[i].Statement = schema.Statement{}
		imported, err := im.Import(ctx, by, file)
		if err != nil {
			return results, err
		}
		results = append(results, imported)
	}
	return results, nil
}

// importTogether compares all the imports with one view, since a view for each would cost the square of their number.
// It stops with schema.ErrStale where another decision comes between them.
func (im *Importer) importTogether(ctx context.Context, by decide.By, files []Import) (results []Imported, err error) {
	var planned []*pending
	var batch *decide.Batch
	err = im.reconciler.WithView(ctx, func(view *books.View) (err error) {
		if batch, err = im.decisions.NewBatch(view, schema.KindImport, by); err == nil {
			results, planned, err = im.plan(view, by, files)
		}
		return err
	})
	if err != nil || by.DryRun {
		return results, err
	}
	var lines []keyedLines
	for i, checked := range planned {
		if checked != nil {
			results[i].Decision = schema.NewID()
			lines = append(lines, checked.toLog(&files[i], results[i].Decision))
		}
	}
	if err := im.appendLines(ctx, by.Author, lines...); err != nil {
		return nil, err
	}
	for i, checked := range planned {
		if checked == nil {
			continue
		}
		if err := batch.Record(ctx, results[i].Decision, func(decided *decide.Decided) { decided.Import = checked.record }); err != nil {
			return results[:i], err
		}
	}
	return results, im.catchUp(ctx)
}

// Total adds up the results of several imports. It has a decision only if there is just one import.
func Total(results []Imported) (total Imported) {
	if len(results) == 1 {
		return results[0]
	}
	for _, r := range results {
		total.Rules, total.NotPix = cmp.Or(total.Rules, r.Rules), total.NotPix+r.NotPix
		total.Added, total.Skipped, total.Balances = total.Added+r.Added, total.Skipped+r.Skipped, total.Balances+r.Balances
		total.Cancelled, total.Corrected, total.In, total.Out = total.Cancelled+r.Cancelled, total.Corrected+r.Corrected, total.In+r.In, total.Out+r.Out
		if total.UnknownWallet = total.UnknownWallet || r.UnknownWallet; r.From != 0 {
			total.Period = widened(widened(total.Period, r.From), r.To)
		}
		for _, warning := range r.Warnings {
			if len(total.Warnings) < mostWarnings && !slices.ContainsFunc(total.Warnings, func(w Warning) bool { return w.Message == warning.Message }) {
				total.Warnings = append(total.Warnings, warning)
			}
		}
	}
	return total
}
