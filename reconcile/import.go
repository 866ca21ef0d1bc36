package reconcile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Import is a file or an API's answer, to be brought into the log.
type Import struct {
	Subject schema.Subject
	// Wallet is needed for a wallet's statement, Account for a bank's.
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
	// UnknownWallet warns that the books have other wallets under the source, and not this one.
	UnknownWallet bool `json:"unknown_wallet"`
}

const (
	chunkBytes      = 256 << 10
	chunksPerAppend = 32
)

// Preview says what Import would do.
func (d *Desk) Preview(view *books.View, file Import) (Imported, error) {
	imported, _, err := d.compare(view, &file, file.Statement.Keys())
	if errors.Is(err, errNothingToDo) {
		err = nil
	}
	return imported, err
}

// Import records a file's lines, days and balances. It records nothing if all of them are known.
func (d *Desk) Import(ctx context.Context, by By, file Import) (imported Imported, err error) {
	id, keys := schema.NewID(), file.Statement.Keys()
	logged := false
	decision, err := d.decideAs(ctx, id, schema.KindImport, by, func(view *books.View) (decision schema.Decision, err error) {
		if imported, decision.Import, err = d.compare(view, &file, keys); err != nil || logged {
			return decision, err
		}
		// Lines that another import has are logged too, so that either import can be withdrawn.
		logged = true
		return decision, d.appendLines(ctx, schema.Record{Kind: schema.KindLines, ID: id, Author: by.Author, At: d.now()}, file.Statement.Lines, keys)
	})
	if errors.Is(err, errNothingToDo) {
		err = nil
	}
	imported.Decision = decision.ID
	return imported, err
}

func (d *Desk) appendLines(ctx context.Context, chunk schema.Record, lines []schema.Line, keys []schema.LineKey) error {
	var chunks []schema.Record
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	var line schema.KeyedLine
	for i := range lines {
		line = schema.KeyedLine{Key: keys[i], Line: lines[i]}
		if err := encoder.Encode(&line); err != nil {
			return err
		}
		last := i == len(lines)-1
		if body.Len() > schema.MaxDeliveryBytes {
			return Invalid.refuse("line_too_long", "line %d is too long to be a statement's", line.Number)
		}
		if body.Len() >= chunkBytes || last {
			chunk.Body = bytes.Clone(body.Bytes())
			chunks = append(chunks, chunk)
			body.Reset()
		}
		if len(chunks) == chunksPerAppend || last {
			if err := d.Log.AppendAll(ctx, chunks); err != nil {
				return err
			}
			chunks = nil
		}
	}
	return nil
}

// compare works out what a file adds to the standing imports. If it adds nothing, the error is errNothingToDo.
func (d *Desk) compare(view *books.View, file *Import, keys []schema.LineKey) (Imported, *schema.Import, error) {
	record, lineDays, err := d.describe(view, file)
	if err != nil {
		return Imported{}, nil, err
	}
	imports, err := view.Standing(schema.KindImport)
	if err != nil {
		return Imported{}, nil, err
	}
	knownKeys, knownBalances := map[schema.LineKey]struct{}{}, map[ledger.Instant]schema.StatedBalance{}
	var knownDays spans
	for _, earlier := range imports {
		if targetOf(earlier.Import) != targetOf(record) {
			continue
		}
		if during, ok := covers(earlier.Import, earlier.At); ok {
			knownDays = knownDays.with(spanOf(during.days()))
		}
		for _, balance := range earlier.Import.Balances {
			knownBalances[balance.At] = balance
		}
		if len(keys) == 0 {
			continue
		}
		for key, err := range view.LineKeys(earlier.ID, lineDays) {
			if err != nil {
				return Imported{}, nil, err
			}
			knownKeys[key] = struct{}{}
		}
	}

	imported := Imported{Added: len(keys), Period: books.Period{From: record.From, To: record.To}, Balances: len(record.Balances)}
	for _, key := range keys {
		if _, known := knownKeys[key]; known {
			imported.Added, imported.Skipped = imported.Added-1, imported.Skipped+1
		}
	}
	if record.Subject == schema.WalletStatement {
		siblings := view.Wallets(books.Selection{Source: record.Wallet.Source})
		imported.UnknownWallet = len(siblings) > 0 && !slices.Contains(siblings, record.Wallet)
	}
	during, coversDays := covers(record, d.now())
	addsDays := coversDays && !knownDays.contain(during)
	addsBalances := slices.ContainsFunc(record.Balances, func(b schema.StatedBalance) bool { return knownBalances[b.At] != b })
	if imported.Added == 0 && !addsDays && !addsBalances {
		err = errNothingToDo
	}
	return imported, record, err
}

// describe checks a file, and returns its record and the days of its lines.
func (d *Desk) describe(view *books.View, file *Import) (record *schema.Import, lineDays books.Period, err error) {
	statement := &file.Statement
	record = &schema.Import{Subject: file.Subject, File: file.File, Lines: len(statement.Lines)}
	switch file.Subject {
	case schema.WalletStatement:
		record.Wallet, record.Balances = file.Wallet, statement.Balances
		_, err = d.checkWallet(view, &record.Wallet)
	case schema.BankStatement:
		if record.Account = strings.TrimSpace(file.Account); record.Account == "" || len(record.Account) > maxNameBytes {
			err = Invalid.refuse("no_account", "name the bank account, in up to %d bytes", maxNameBytes)
		}
	case schema.Orders:
	default:
		err = Invalid.refuse("bad_subject", "a file is a statement, bank or orders, not %q", file.Subject)
	}
	if err != nil {
		return nil, lineDays, err
	}
	if len(statement.Lines) > schema.MaxStatementLines {
		return nil, lineDays, Invalid.refuse("too_many", "an import may have %d lines; take a shorter period", schema.MaxStatementLines)
	}
	for i := range statement.Lines {
		line := &statement.Lines[i]
		if line.Day <= 0 || line.Amount.Abs() > ledger.MaxAmount || file.Sightings && line.OperationID == "" {
			return nil, lineDays, Invalid.refuse("bad_line", "line %d lacks a date, an amount within the limit, or a sighting's id", line.Number)
		}
		lineDays = books.Period{From: min(cmp.Or(lineDays.From, line.Day), line.Day), To: max(lineDays.To, line.Day)}
	}
	if !file.Sightings {
		from, to := cmp.Or(statement.From, lineDays.From), cmp.Or(statement.To, lineDays.To)
		if (from == 0) != (to == 0) || from > to {
			return nil, lineDays, Invalid.refuse("bad_period", "give both the first and the last day that the file covers, in that order")
		}
		record.From, record.To = from, to
	}
	if file.Through != 0 {
		record.Since, record.Through, record.From, record.To = file.Since, file.Through, file.Since.Day(), file.Through.Day()
	}
	return record, lineDays, nil
}
