package reconcile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"golang.org/x/sync/errgroup"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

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
	// Sightings says that the lines are not all that happened, so they cover no day. Each needs an
	// OperationID, and is missing in the books until that operation moves money the same way.
	// One of no amount is a hold of its Gross that ended with nothing given back.
	Sightings bool
	// Since and Through, if set, are the first and last instants that a pulled statement covers.
	Since, Through ledger.Instant
}

// Imported says what an import did, or would do.
type Imported struct {
	// Decision is the id that withdraws it. It is empty if nothing was recorded.
	Decision string `json:"decision"`
	// Added counts the lines that no standing import of the same wallet, account or shop has; Skipped, the rest.
	Added   int `json:"added"`
	Skipped int `json:"skipped"`
	// Period is the days that it covers.
	books.Period
	Balances int `json:"balances"`
	// Cancelled counts the orders that an earlier file had as paid, and this one does not.
	Cancelled int `json:"cancelled"`
	// UnknownWallet warns that the books have other wallets under the source, and not this one.
	UnknownWallet bool `json:"unknown_wallet"`
}

const (
	chunkBytes      = 256 << 10
	chunksPerAppend = 8
)

// pending is an import that has been checked, without its lines.
type pending struct {
	record   *schema.Import
	keys     []schema.LineKey
	lineDays books.Period
	// addsNames is set when it gives ids to lines that are already known.
	addsNames bool
	// cancelled has a line for each order that is no longer paid. Reverts is set if one goes back to what an older file said.
	cancelled []schema.Line
	reverts   bool
}

// Preview says what Import would do.
func (d *Desk) Preview(view *books.View, by By, file Import) (imported Imported, err error) {
	checked, err := d.describe(view, by, &file)
	if err == nil {
		imported, err = d.compare(view, checked, &file.Statement)
	}
	if errors.Is(err, errNothingToDo) {
		err = nil
	}
	return imported, err
}

// Import records a file's lines, days and balances. It records nothing if all of them are known.
func (d *Desk) Import(ctx context.Context, by By, file Import) (imported Imported, err error) {
	if by.DryRun {
		err = d.withView(ctx, func(view *books.View) error {
			imported, err = d.Preview(view, by, file)
			return err
		})
		return imported, err
	}
	imported.Skipped = len(file.Statement.Lines) // the answer to a retry
	var checked *pending
	decision, err := d.decide(ctx, schema.KindImport, by, func(view *books.View, decided *Decided) (err error) {
		retrying := checked != nil
		if !retrying {
			if checked, err = d.describe(view, by, &file); err != nil {
				return err
			}
		}
		decided.Import = checked.record
		if imported, err = d.compare(view, checked, &file.Statement); err != nil || retrying {
			return err
		}
		view.Close() // an open snapshot would keep the books' journal growing
		lines, keys := file.Statement.Lines, checked.keys
		lines, keys = append(lines, checked.cancelled...), append(keys, schema.Statement{Lines: checked.cancelled}.Keys()...)
		file.Statement = schema.Statement{} // so that their memory can go
		// Lines that another import has are logged too, so that either import can be withdrawn.
		return d.appendLines(ctx, schema.Record{Kind: schema.KindLines, ID: decided.ID, Author: by.Author, At: d.now()}, lines, keys)
	})
	if errors.Is(err, errNothingToDo) {
		err = nil
	}
	imported.Decision = decision.ID
	return imported, err
}

// appendLines encodes the next chunks while the last are being synced, and earlier ones booked.
func (d *Desk) appendLines(ctx context.Context, chunk schema.Record, lines []schema.Line, keys []schema.LineKey) error {
	var booking errgroup.Group
	booking.SetLimit(1)
	defer booking.Wait() //nolint:errcheck // the decision catches the books up again, and reports what fails
	book := func() error { return d.catchUp(ctx) }

	appending, failed := errgroup.WithContext(ctx)
	appending.SetLimit(1)
	var chunks []schema.Record
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	var line schema.KeyedLine
	for i := range lines {
		line = schema.KeyedLine{Key: keys[i], Line: lines[i]}
		err := encoder.Encode(&line)
		if body.Len() > schema.MaxDeliveryBytes {
			err = Invalid.refuse("line_too_long", "line %d is too long to be a statement's", line.Number)
		}
		if err != nil {
			return cmp.Or(appending.Wait(), err)
		}
		last := i == len(lines)-1
		if body.Len() >= chunkBytes || last {
			chunk.Body = bytes.Clone(body.Bytes())
			chunks = append(chunks, chunk)
			body.Reset()
		}
		if len(chunks) == chunksPerAppend || last {
			if err := failed.Err(); err != nil {
				return cmp.Or(appending.Wait(), err)
			}
			full := chunks
			chunks = nil
			appending.Go(func() error {
				defer booking.TryGo(book)
				return d.Log.AppendAll(failed, full)
			})
		}
	}
	return appending.Wait()
}

// compare works out what a file adds to the standing imports. If it adds nothing, the error is errNothingToDo.
func (d *Desk) compare(view *books.View, checked *pending, statement *schema.Statement) (Imported, error) {
	record, keys := checked.record, checked.keys
	imports, err := view.Imports(func(earlier *schema.Import) bool { return targetOf(earlier) == targetOf(record) })
	if err != nil {
		return Imported{}, err
	}
	knownKeys, knownBalances := map[schema.LineKey]struct{}{}, map[ledger.Instant]schema.StatedBalance{}
	var knownDays spans
	var overlapping []string
	for _, earlier := range imports {
		if during, ok := covers(earlier.Import, earlier.At); ok {
			knownDays = knownDays.with(spanOf(during.days()))
		}
		for _, balance := range earlier.Import.Balances {
			knownBalances[balance.At] = balance
		}
		if len(keys) == 0 {
			continue
		}
		if earlier.Import.From != 0 && record.From != 0 { // a sighting is no statement's line
			overlapping = append(overlapping, earlier.ID)
		}
		for key, err := range view.LineKeys(earlier.ID, checked.lineDays) {
			if err != nil {
				return Imported{}, err
			}
			knownKeys[key] = struct{}{}
		}
	}
	if err := checked.recognise(view, overlapping, knownKeys, statement.Lines); err != nil {
		return Imported{}, err
	}

	imported := Imported{Added: len(keys), Period: books.Period{From: record.From, To: record.To}, Balances: len(record.Balances)}
	for _, key := range keys {
		if _, known := knownKeys[key]; known {
			imported.Added, imported.Skipped = imported.Added-1, imported.Skipped+1
		}
	}
	imported.UnknownWallet = record.Subject == schema.WalletStatement && !view.Knows(record.Wallet) && len(view.Wallets(books.Selection{Source: record.Wallet.Source})) > 0
	mayCancel, mayRevert := statement.Unpaid != nil && len(imports) > 0, statement.Lines != nil && imported.Added == 0 && len(imports) > 1
	if record.Subject == schema.Orders && (mayCancel || mayRevert) {
		if checked.cancelled, checked.reverts, err = restatedOrders(view, imports, statement, keys); err != nil {
			return Imported{}, err
		}
	}
	imported.Cancelled, record.Lines = len(checked.cancelled), len(keys)+len(checked.cancelled)
	during, coversDays := covers(record, d.now())
	addsDays := coversDays && !knownDays.contain(during)
	addsBalances := slices.ContainsFunc(record.Balances, func(b schema.StatedBalance) bool { return knownBalances[b.At] != b })
	if imported.Added+imported.Cancelled == 0 && !checked.reverts && !addsDays && !addsBalances && !checked.addsNames {
		err = errNothingToDo
	}
	return imported, err
}

// describe checks a file and makes its record.
func (d *Desk) describe(view *books.View, by By, file *Import) (_ *pending, err error) {
	var lineDays books.Period
	statement := &file.Statement
	record := &schema.Import{Subject: file.Subject, File: file.File, Lines: len(statement.Lines)}
	switch file.Subject {
	case schema.WalletStatement:
		record.Wallet, record.Balances = file.Wallet, statement.Balances
		_, err = d.checkWallet(view, by, &record.Wallet)
	case schema.BankStatement:
		if record.Account = strings.TrimSpace(file.Account); record.Account == "" || len(record.Account) > maxNameBytes {
			err = Invalid.refuse("no_account", "name the bank account, in up to %d bytes", maxNameBytes)
		}
	case schema.Orders:
		record.Wallet, err = d.checkShop(view, by, file.Wallet)
	default:
		err = Invalid.refuse("bad_subject", "a file is a statement, bank or orders, not %q", file.Subject)
	}
	if err != nil {
		return nil, err
	}
	if len(statement.Lines) > schema.MaxStatementLines {
		return nil, Invalid.refuse("too_many", "an import may have %d lines; take a shorter period", schema.MaxStatementLines)
	}
	for i := range statement.Lines {
		line := &statement.Lines[i]
		if line.Day <= 0 || line.Amount.Abs() > ledger.MaxAmount || file.Sightings && line.OperationID == "" {
			return nil, Invalid.refuse("bad_line", "line %d lacks a date, an amount within the limit, or a sighting's id", line.Number)
		}
		lineDays = books.Period{From: min(cmp.Or(lineDays.From, line.Day), line.Day), To: max(lineDays.To, line.Day)}
	}
	if !file.Sightings {
		from, to := cmp.Or(statement.From, lineDays.From), cmp.Or(statement.To, lineDays.To)
		if (from == 0) != (to == 0) || from > to {
			return nil, Invalid.refuse("bad_period", "give both the first and the last day that the file covers, in that order")
		}
		record.From, record.To = from, to
	}
	if file.Through != 0 {
		record.Since, record.Through, record.From, record.To = file.Since, file.Through, file.Since.Day(), file.Through.Day()
	}
	return &pending{record: record, keys: statement.Keys(), lineDays: lineDays}, nil
}
