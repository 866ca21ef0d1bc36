package pull

import (
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/schema"
)

// fetchDays returns the statement of the days that have ended and are not yet covered, or nil if there are none.
func (j *job) fetchDays(ctx context.Context, api schema.DailyStatements, past *past, found *findings) (*importing.Import, error) {
	from, to := past.start.Day(), found.at.Day()-1
	if j.From == 0 {
		from = max(from, (past.last + 1).Day())
	}
	if from > to {
		return nil, nil
	}
	statement, err := api.Days(ctx, j.client, from, to)
	if err != nil {
		return nil, err
	}
	_, err = inView(ctx, j.reconciler, func(view *books.View) (struct{}, error) {
		return struct{}{}, checkOwner(view, found.Wallet, statement.Lines)
	})
	statement.From, statement.To = from, to
	number(statement.Lines)
	return &importing.Import{Subject: schema.WalletStatement, Wallet: found.Wallet, File: found.File, Statement: statement}, err
}

// lookUpToday finds the receipts and refunds that the books lack and no statement has yet.
func (j *job) lookUpToday(ctx context.Context, api schema.DailyStatements, found *findings) error {
	lines, err := api.Receipts(ctx, j.client, found.at.Day().Start())
	if err != nil {
		return err
	}
	for i := range lines {
		lines[i].ID, lines[i].IDIsIdentity = "", false
	}
	return j.keepUnknown(ctx, lines, found)
}

// keepUnknown gives the findings those of some partial lines that neither the books nor an earlier pull have.
func (j *job) keepUnknown(ctx context.Context, lines []schema.Line, found *findings) error {
	lines, err := j.unknown(ctx, lines)
	if err == nil {
		slices.SortStableFunc(lines, schema.ByTime)
		found.Statement.Lines, found.fresh, found.urgent = lines, len(lines), len(lines) > 0
	}
	return err
}

func (j *job) unknown(ctx context.Context, lines []schema.Line) ([]schema.Line, error) {
	known, err := inView(ctx, j.reconciler, func(view *books.View) (map[move]bool, error) { return knownMoves(view, j.Name, lines) })
	return slices.DeleteFunc(slices.Clone(lines), func(line schema.Line) bool { return known[moveOf(line.OperationID, line.Amount)] }), err
}

func number(lines []schema.Line) {
	for i := range lines {
		lines[i].Number = i + 1
	}
}

// latest returns the last instant at which a line may have happened.
func latest(line *schema.Line) ledger.Instant {
	if line.At == 0 {
		return line.Day.End()
	}
	return line.At
}
