package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// table says how to list one table's rows in the stored books and in the rebuilt ones.
type table struct {
	name    string
	columns []string
	// order is the primary key, so that SQLite merges the two sides without sorting either.
	order string
	// stored names the tables of the stored books that together hold the rebuilt table's rows.
	stored []string
}

// compare adds the first row that differs in each table. It covers whatever the SQL creates, so a new table needs no code here.
func (s *storedBooks) compare(ctx context.Context, differences *Differences) error {
	// An index can be made to disagree with its table, and queries would then miss rows.
	var soundness string
	var checking errgroup.Group
	checking.Go(func() error { return s.second.tx.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&soundness) })
	err := s.compareTables(ctx, differences)
	if err := checking.Wait(); err != nil {
		return err
	}
	if soundness != "ok" {
		differences.add(InBooks, 0, "the database is not sound: %s", soundness)
	}
	return err
}

func (s *storedBooks) compareTables(ctx context.Context, differences *Differences) error {
	tables, err := books.Collect(sqlite.Each(ctx, s.tx, scanTable, `
		SELECT t.name, group_concat(c.name, ',' ORDER BY c.cid), ifnull(group_concat(c.name, ',' ORDER BY c.pk) FILTER (WHERE c.pk), '1')
		FROM rebuilt.sqlite_schema t, pragma_table_info(t.name, 'rebuilt') c
		WHERE t.type = 'table' AND t.name != 'recent_names' GROUP BY t.name ORDER BY t.rowid`))
	if err != nil {
		return err
	}
	// Views and triggers are compared as rows of the catalogue.
	catalogue := table{"sqlite_schema", []string{"name", "type", "sql"}, "name", []string{"sqlite_schema"}}
	for _, t := range slices.Insert(tables, 0, catalogue) {
		if err := s.compareTable(ctx, t, differences); err != nil {
			return fmt.Errorf("table %s: %w", t.name, err)
		}
	}
	return nil
}

func scanTable(rows *sql.Rows) (t table, err error) {
	var columns string
	err = rows.Scan(&t.name, &columns, &t.order)
	t.columns, t.stored = strings.Split(columns, ","), []string{t.name}
	if t.name == "names" {
		t.stored = append(t.stored, "recent_names") // a build leaves it empty
	}
	return t, err
}

func (s *storedBooks) compareTable(ctx context.Context, t table, differences *Differences) error {
	selectFrom := "SELECT " + strings.Join(t.columns, ", ") + " FROM "
	rebuilt := selectFrom + "rebuilt." + t.name
	stored := func(operator string) string {
		return selectFrom + "main." + strings.Join(t.stored, " "+operator+" "+selectFrom+"main.")
	}
	lacking, err := s.firstRow(ctx, t, rebuilt+" EXCEPT "+stored("EXCEPT"))
	if err != nil {
		return err
	}
	surplus, err := sqlite.One[int64](ctx, s.tx, "SELECT (SELECT count(*) FROM main."+strings.Join(t.stored, ") + (SELECT count(*) FROM main.")+
		") - (SELECT count(*) FROM rebuilt."+t.name+")")
	if err != nil || lacking.text == "" && surplus == 0 {
		return err
	}
	extra, err := s.firstRow(ctx, t, stored("UNION")+" EXCEPT "+rebuilt)
	switch position := cmp.Or(lacking.position, extra.position); {
	case lacking.text != "" && extra.text != "":
		differences.add(InBooks, position, "table %s has (%s) where the log gives (%s)", t.name, extra.text, lacking.text)
	case lacking.text != "":
		differences.add(InBooks, position, "table %s lacks (%s)", t.name, lacking.text)
	case extra.text != "":
		differences.add(InBooks, position, "table %s has (%s), which the log does not give", t.name, extra.text)
	case len(t.stored) == 1:
		differences.add(InBooks, 0, "table %s has a row twice", t.name)
	}
	return err
}

// row is a row spelt out, with the place in the log that it comes from where it says so.
type row struct {
	text     string
	position schema.Position
}

// firstRow returns a query's first row in the table's order, or the zero row.
func (s *storedBooks) firstRow(ctx context.Context, t table, query string) (first row, err error) {
	spelt := make([]string, len(t.columns))
	for i, column := range t.columns {
		spelt[i] = fmt.Sprintf("'%s ' || substr(quote(%[1]s), 1, 80)", column)
	}
	position := "0"
	if slices.Contains(t.columns, "sequence") {
		position = "sequence << 16"
	} else if slices.Contains(t.columns, "position") {
		position = "position"
	}
	err = s.tx.QueryRowContext(ctx, fmt.Sprintf("SELECT concat_ws(', ', %s), max(0, CAST(%s AS INTEGER)) FROM (%s ORDER BY %s LIMIT 1)",
		strings.Join(spelt, ", "), position, query, t.order)).Scan(&first.text, &first.position)
	if errors.Is(err, sql.ErrNoRows) {
		return row{}, nil
	}
	return first, err
}
