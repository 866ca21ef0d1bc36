package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Preview is the money that a rebuild would change.
type Preview struct {
	// Version and Position are those of the books in service. Version is empty where there are none.
	Version  string
	Position schema.Position
	Accounts []projector.Change
	// Operations can be as long as the books, so it streams.
	Operations iter.Seq2[OperationChange, error]
}

// OperationChange is what one operation posts to one account at one time, before and after a rebuild.
type OperationChange struct {
	projector.Change
	Kind ledger.Kind
	ID   string
	At   ledger.Instant
}

// DryRun builds scratch books up to the position of those in service, which may be of any version
// and are left as they are, and lends the differences in money to show.
func DryRun(ctx context.Context, log schema.Log, booksDir string, progress projector.Progress, show func(Preview) error) error {
	old, err := openSnapshot(ctx, booksDir)
	if errors.Is(err, books.ErrNone) {
		return show(Preview{Operations: func(func(OperationChange, error) bool) {}})
	}
	var before books.Summary
	if err == nil {
		defer old.close()
		before, err = books.SummaryOf(ctx, old.tx)
	}
	if err != nil {
		return fmt.Errorf("the books cannot be read, so there is nothing to compare; `lastro rebuild` replaces them: %w", err)
	}
	if _, err := projector.LogEnd(ctx, log, before.Position); err != nil {
		return err
	}
	return projector.Scratch{Log: log, End: before.Position.Sequence(), Progress: progress, Beside: old.tx}.With(ctx, func(rebuilt *books.View) error {
		after, err := rebuilt.AccountBalances(books.Selection{}, 0)
		if err != nil {
			return err
		}
		return show(Preview{old.version, before.Position, projector.Changes(before.Balances, after), old.operationChanges(ctx)})
	})
}

// changedPostings is good for books of any version, since all keep the postings view. Each side takes a condition.
const changedPostings = `
SELECT source, environment, wallet, account, kind, provider_id, unixepoch(at_utc), sum(before), sum(after) FROM (
	SELECT *, amount AS before, 0 AS after FROM main.postings WHERE %[1]s
	UNION ALL
	SELECT *, 0, amount FROM rebuilt.postings WHERE %[1]s)
GROUP BY at_utc, provider_id, kind, source, environment, wallet, account
HAVING sum(before) != sum(after)
ORDER BY at_utc, provider_id, kind, source, environment, wallet, account`

// Where both books have the same SQL and number their wallets and accounts alike, entries that are
// the same in both cancel out. Leaving them out spares sorting every posting.
const (
	laidOutAlike = `SELECT
	(SELECT group_concat(sql ORDER BY name) FROM main.sqlite_schema) IS (SELECT group_concat(sql ORDER BY name) FROM rebuilt.sqlite_schema)`
	numberedAlike = `SELECT
	NOT EXISTS (SELECT 1 FROM main.accounts a JOIN rebuilt.accounts b USING (id) WHERE a.name != b.name) AND
	NOT EXISTS (SELECT 1 FROM main.wallets a JOIN rebuilt.wallets b USING (id) WHERE (a.source, a.environment, a.name) != (b.source, b.environment, b.name))`
	withUnlikeEntries = `WITH unlike AS MATERIALIZED (
	SELECT a.id FROM main.entries a CROSS JOIN main.operations ao ON ao.id = a.operation
	LEFT JOIN rebuilt.entries b ON b.id = a.id LEFT JOIN rebuilt.operations bo ON bo.id = b.operation
	WHERE (a.at, a.postings, ao.kind, ao.provider_id) IS NOT (b.at, b.postings, bo.kind, bo.provider_id)
	UNION ALL
	SELECT id FROM rebuilt.entries b WHERE NOT EXISTS (SELECT 1 FROM main.entries a WHERE a.id = b.id))`
)

func (s *snapshot) changesQuery(ctx context.Context) (string, error) {
	for _, question := range []string{laidOutAlike, numberedAlike} {
		if alike, err := sqlite.One[bool](ctx, s.tx, question); err != nil || !alike {
			return fmt.Sprintf(changedPostings, "1"), err
		}
	}
	return withUnlikeEntries + fmt.Sprintf(changedPostings, "entry IN unlike"), nil
}

func (s *snapshot) operationChanges(ctx context.Context) iter.Seq2[OperationChange, error] {
	return func(yield func(OperationChange, error) bool) {
		query, err := s.changesQuery(ctx)
		if err != nil {
			yield(OperationChange{}, err)
			return
		}
		sqlite.Each(ctx, s.tx, scanChange, query)(yield)
	}
}

func scanChange(rows *sql.Rows) (c OperationChange, err error) {
	var seconds int64
	err = rows.Scan(&c.Source, &c.Environment, &c.Name, &c.Account, &c.Kind, &c.ID, &seconds, &c.Before, &c.After)
	c.At = ledger.InstantOf(time.Unix(seconds, 0))
	return c, err
}
