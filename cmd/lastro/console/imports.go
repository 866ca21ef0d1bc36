package console

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

// previewLines is how many of a file's first lines a preview shows, and how many of its last.
const previewLines = 10

// unreadable is a fault of the file, or of how it was asked to be read.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

func (r *request) readingOptions(file *reconcile.Import) statement.Options {
	period := r.period()
	words := func(name string) []string {
		return strings.FieldsFunc(strings.ReplaceAll(r.text(name), ", ", ","), func(c rune) bool { return c == ',' })
	}
	options := statement.Options{
		Purpose: statement.Purpose(file.Subject),
		Only:    r.text("only"), Columns: map[statement.Field]string{},
		Decimal: r.text("decimal"), DateOrder: r.text("date_order"), Separator: r.text("separator"), Sheet: r.text("sheet"), Encoding: r.text("encoding"),
		Centavos: r.flag("centavos"), From: period.From, To: period.To, Paid: words("paid"), Unpaid: words("unpaid"),
	}
	if file.Subject == schema.WalletStatement {
		options.Wallet, options.Environment = file.Wallet.Name, file.Wallet.Environment
	}
	for _, field := range statement.Fields() {
		if column := r.text("column_" + string(field)); column != "" {
			options.Columns[field] = column
		}
	}
	return options
}

// withUpload reads an upload as the fields say, and gives use the import, or why the file was refused.
func (c *Console) withUpload(r *request, use func(*upload, reconcile.Import, statement.Result, error) error) error {
	r.need("upload", "subject")
	id := r.text("upload")
	file := reconcile.Import{Subject: oneOf(&r.input, "subject", decisionList{}.Subjects()...), Wallet: ledger.Wallet(r.wallets("")), Account: r.text("account")}
	// A page sends the fields that it hides, too.
	if file.Subject == schema.Orders && r.medium == asPage {
		file.Wallet = ledger.Wallet(r.wallets("shop_"))
	} else if file.Subject == schema.BankStatement {
		file.Wallet = ledger.Wallet{}
	}
	if file.Subject != schema.BankStatement {
		file.Account = ""
	}
	options, terms := r.readingOptions(&file), reconcile.By{NewWallet: r.flag("new_wallet")}
	if err := r.check(); err != nil {
		return err
	}
	if err := c.heavy.Acquire(r.ctx, 1); err != nil {
		return err
	}
	defer c.heavy.Release(1)
	sent, data, err := c.uploads.read(id, r.Who.Name)
	if err != nil {
		return err
	}
	file.File = sent.Name
	// An empty statement is enough to learn that the wallet or the account is not named.
	if _, err = c.Desk.Preview(r.view, terms, file); err == nil && file.Subject == schema.WalletStatement {
		options.Provider, err = c.Desk.Provider(r.view, file.Wallet.Source)
	}
	if err != nil {
		return use(sent, file, statement.Result{}, err)
	}
	result, err := statement.Read(data, options)
	if file.Statement = result.Statement; err != nil {
		err = unreadable{err}
	}
	return use(sent, file, result, err)
}

// preview is what confirming an upload would do. A page shows a Refusal beside the fields that can mend it.
type preview struct {
	decisionList `json:"-"`
	File         string        `json:"file"`
	Target       schema.Import `json:"-"`
	reconcile.Imported
	Reading statement.Result `json:"reading"`
	// Count, In and Out are of all the lines, and Lines are the first and last few.
	Count int           `json:"count"`
	In    ledger.Money  `json:"in"`
	Out   ledger.Money  `json:"out"`
	Lines []schema.Line `json:"lines"`

	Refusal *failure `json:"refusal,omitempty"`
	// Choose is set where needed columns were not found.
	Choose *statement.ColumnsError `json:"choose,omitempty"`
}

func (c *Console) preview(r *request) (p preview, err error) {
	err = c.withUpload(r, func(sent *upload, file reconcile.Import, result statement.Result, err error) error {
		lines := file.Statement.Lines
		p = preview{File: sent.Name, Reading: result, Count: len(lines), Lines: append([]schema.Line{}, lines[:min(len(lines), previewLines)]...)}
		p.Target = schema.Import{Subject: file.Subject, Wallet: file.Wallet, Account: file.Account}
		p.Lines = append(p.Lines, lines[max(len(p.Lines), len(lines)-previewLines):]...)
		for i := range lines { // the limits on lines and amounts leave no room for overflow
			p.In, p.Out = p.In+max(lines[i].Amount, 0), p.Out+min(lines[i].Amount, 0)
		}
		if err == nil {
			p.Imported, err = c.Desk.Preview(r.view, reconcile.By{NewWallet: r.flag("new_wallet")}, file)
		}
		if choose, is := errors.AsType[*statement.ColumnsError](err); is {
			for _, row := range append(choose.Samples, choose.Header) {
				for i := range row {
					row[i] = excerpt(row[i])
				}
			}
			p.Choose = &statement.ColumnsError{
				Missing: choose.Missing, HeaderRow: choose.HeaderRow, Header: append([]string{}, choose.Header...),
				Samples: append([][]string{}, choose.Samples...), Found: append([]statement.Column{}, choose.Found...),
			}
		}
		_, ofFile := errors.AsType[unreadable](err)
		if _, ofDesk := errors.AsType[*reconcile.Refusal](err); ofFile || ofDesk {
			_, p.Refusal = c.explain(r, err)
			return nil
		}
		return err
	})
	return p, err
}

// ColumnFields returns a control for each field, which lists the header where that is known.
func (p preview) ColumnFields(on *page) (fields []*field) {
	found := p.Reading.Columns
	if p.Choose != nil {
		found = p.Choose.Found
	}
	for _, name := range statement.Fields() {
		f := on.Field("column_"+string(name), "text").Titled(on.language.text("column." + string(name)))
		automatic := on.language.text("form.automatic")
		if at := slices.IndexFunc(found, func(c statement.Column) bool { return c.Field == name }); at >= 0 {
			automatic += " (" + shown(found[at].Name) + ")"
		}
		if f.Placeholder = automatic; p.Choose != nil {
			f.Type, f.Options = "select", []option{{"", automatic}, {statement.NoColumn, on.language.text("preview.unread")}}
			for i, title := range p.Choose.Header {
				f.Options = append(f.Options, option{strconv.Itoa(i + 1), fmt.Sprintf("%d · %s", i+1, title)})
			}
			if f.Wrong = slices.Contains(p.Choose.Missing, name); f.Wrong {
				f.Options[0].Label = on.language.text("form.choose")
			}
		}
		fields = append(fields, f)
	}
	return fields
}

type confirmed struct{ reconcile.Imported }

func (c confirmed) next() string {
	if c.Decision == "" {
		return "/imports?unchanged=true"
	}
	return link("/imports", "done", c.Decision)
}

func (c *Console) confirm(r *request) (done confirmed, err error) {
	by := r.by()
	err = c.withUpload(r, func(_ *upload, file reconcile.Import, _ statement.Result, err error) error {
		if err == nil {
			done.Imported, err = c.Desk.Import(r.ctx, by, file)
		}
		return err
	})
	return done, err
}
