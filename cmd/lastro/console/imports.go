package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

func (c *Console) importRoutes() []route {
	return []route{
		reads("/imports", "imports", c.imports).as("listImports", "Imports, newest first", pageParam),
		newRoute(http.MethodPost, uploadPath, "", true, c.upload).
			as("upload", "Send a file, or several under the one name, of up to 256 MiB in all. They wait for an hour, and nothing is recorded"),
		newRoute(http.MethodGet, "/imports/preview", "preview", true, c.preview).
			as("previewImport", "What confirming an upload would do. A file that cannot be imported is a 200 with a refusal", importParams(), newWalletParam),
		decides("/imports/confirm", c.confirm).as("confirmImport", "Import an upload", importParams()),
	}
}

// previewLines is how many of a file's first lines a preview shows, and how many of its last.
const previewLines = 10

func (r *request) readingOptions(subject schema.Subject) statement.Options {
	period := r.period()
	words := func(name string) []string {
		return strings.FieldsFunc(strings.ReplaceAll(r.text(name), ", ", ","), func(c rune) bool { return c == ',' })
	}
	options := statement.Options{
		Purpose: statement.Purpose(subject), Only: r.text("only"), Sheet: r.text("sheet"), Encoding: r.text("encoding"),
		From: period.From, To: period.To, Force: r.flag("force"),
		Choices: schema.Choices{
			Columns: map[statement.Field]string{}, Ignore: words("ignore"), Paid: words("paid"), Unpaid: words("unpaid"), Debit: words("debit"),
			Decimal: r.text("decimal"), DateOrder: r.text("date_order"), Separator: r.text("separator"), Centavos: r.flag("centavos"),
			Tables: r.text("tables"), Items: r.text("items"),
		},
	}
	for _, field := range statement.Fields() {
		if column := r.text(statement.ColumnOption(field)); column != "" {
			options.Columns[field] = column
		}
	}
	return options
}

// withUpload reads an upload as the fields say, and gives use its imports, or why it was refused.
func (c *Console) withUpload(r *request, use func(importing.Files, []importing.Import, error) error) error {
	id := r.text("upload")
	files := importing.Files{
		Subject: schema.Subject(r.text("subject")), Wallet: ledger.Wallet(r.wallets("")), Account: r.text("account"),
		Forget: r.flag("forget"), Overlap: overlap.Answer(r.text("overlap")),
	}
	// A page sends the fields that it hides, too.
	if files.Subject == schema.Orders && r.medium == asPage {
		files.Wallet = ledger.Wallet(r.wallets("shop_"))
	} else if files.Subject == schema.BankStatement {
		files.Wallet = ledger.Wallet{}
	}
	if files.Subject != schema.BankStatement {
		files.Account = ""
	}
	files.Options = r.readingOptions(files.Subject)
	terms := decide.By{NewWallet: r.flag("new_wallet")}
	if err := r.check(); err != nil {
		return err
	}
	if err := c.heavy.Acquire(r.ctx, 1); err != nil {
		return err
	}
	defer c.heavy.Release(1)
	sent, err := c.uploads.find(id, r.Who.Name)
	if err != nil {
		return err
	}
	files.Files = sent.parts
	imports, err := c.importer.Read(r.view, terms, files)
	return use(files, imports, err)
}

// importedFiles is what several imports come to, and each of them if there is more than one.
type importedFiles struct {
	importing.Imported
	Imports []importedFile `json:"imports,omitempty" doc:"Each import, where there are several files or wallets"`
}

type importedFile struct {
	importing.Imported
	Wallet  ledger.Wallet     `json:"wallet,omitzero"`
	Reading *statement.Result `json:"reading"`
}

func summarise(imports []importing.Import, results []importing.Imported) importedFiles {
	all := importedFiles{Imported: importing.Total(results)}
	for i := 0; i < len(results) && len(results) > 1; i++ {
		all.Imports = append(all.Imports, importedFile{results[i], results[i].Wallet, imports[i].Reading})
		all.Imports[i].Rules = nil // the total has it
	}
	return all
}

// preview is what confirming an upload would do. A page shows a Refusal beside the fields that can mend it.
type preview struct {
	decisionList `json:"-"`
	Target       schema.Import `json:"-"`
	importedFiles
	// Reading is of the first file, and Files has an import of each.
	Reading statement.Result   `json:"reading"`
	Files   []importing.Import `json:"-"`
	// Count is of all the lines, and Lines are the first and last few.
	Count int           `json:"count"`
	Lines []schema.Line `json:"lines"`

	Refusal *failure `json:"refusal,omitempty"`
	// Choose is set where needed columns were not found.
	Choose *statement.ColumnsError `json:"choose,omitempty"`
	// Sample is the top of the file, whatever became of reading it, and faultyColumn the number of one with a cell that was refused.
	Sample       statement.Sample `json:"-"`
	faultyColumn int
}

func (p *preview) show(imports []importing.Import) {
	for _, file := range imports {
		p.Count += len(file.Statement.Lines)
	}
	before := 0
	for _, file := range imports {
		lines := file.Statement.Lines
		first := min(len(lines), max(previewLines-before, 0))
		last := min(len(lines), max(p.Count-previewLines-before, first))
		p.Lines, before = slices.Concat(p.Lines, lines[:first], lines[last:]), before+len(lines)
	}
	p.Lines = append([]schema.Line{}, p.Lines...)
	if p.Files = importing.FirstOfEachFile(imports); len(p.Files) > 0 {
		p.Reading = *p.Files[0].Reading
		p.Sample = excerpts(p.Reading.Sample)
	}
}

func (c *Console) preview(r *request) (p preview, err error) {
	err = c.withUpload(r, func(files importing.Files, imports []importing.Import, err error) error {
		if err == nil {
			var results []importing.Imported
			results, err = c.importer.PreviewAll(r.ctx, r.view, decide.By{NewWallet: r.flag("new_wallet")}, imports)
			p.importedFiles = summarise(imports, results)
		}
		p.show(imports)
		p.Target, p.File = schema.Import{Subject: files.Subject, Wallet: files.Wallet, Account: files.Account}, files.Files[0].Name
		if err == nil {
			return nil
		}
		return c.showRefusal(r, &p, files, err)
	})
	return p, err
}

// showRefusal puts in a preview why its files were refused, and what a person needs to mend that. Any other error is returned.
func (c *Console) showRefusal(r *request, p *preview, files importing.Files, err error) error {
	if fault, ofFile := errors.AsType[*importing.FileError](err); ofFile {
		p.File = fault.File
	} else if _, refused := errors.AsType[*reconcile.Refusal](err); !refused || errors.Is(err, errUnknownUpload) {
		return err
	}
	_, p.Refusal = c.explain(r, err)
	r.entry.mistakes = append(r.entry.mistakes, p.Refusal)
	if line, is := errors.AsType[*statement.LineError](err); is {
		column, _ := line.Cause.Column()
		p.faultyColumn = column.Number
	}
	if choose, is := errors.AsType[*statement.ColumnsError](err); is {
		p.Choose = &statement.ColumnsError{Missing: choose.Missing, Sample: excerpts(choose.Sample)}
		if p.Sample = p.Choose.Sample; len(files.Options.Columns) == 0 {
			return nil
		}
	}
	if r.medium == asAPI || len(p.Files) > 0 {
		return nil
	}
	sample, err := c.importer.Peek(r.view, files, p.File)
	p.Sample = excerpts(sample)
	return err
}

// SomeImports returns as many as a page lists.
func (p preview) SomeImports() []importedFile { return p.Imports[:min(len(p.Imports), pageSize)] }

type confirmed struct{ importedFiles }

func (c confirmed) next() string {
	last, recorded := c.Decision, 0
	for _, each := range c.Imports {
		if each.Decision != "" {
			last, recorded = each.Decision, recorded+1
		}
	}
	if last == "" {
		return withRuleCounts("/imports?unchanged=true", c.Rules)
	}
	return withRuleCounts(link("/imports", "done", last, "done_imports", max(recorded, 1), "done_lines", c.Added), c.Rules)
}

func (c *Console) confirm(r *request) (done confirmed, err error) {
	by := r.by()
	err = c.withUpload(r, func(_ importing.Files, imports []importing.Import, err error) error {
		if err != nil {
			return err
		}
		results, err := c.importer.ImportAll(r.ctx, by, imports)
		done.importedFiles = summarise(imports, results)
		return err
	})
	return done, err
}
