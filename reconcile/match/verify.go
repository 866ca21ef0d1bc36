package match

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Verify compares the matches stored in a books folder with those made from nothing, at the position that they
// have reached. It changes nothing, and returns the first row that differs in each table.
// It reports false where there are none to compare: none are stored, or the next reader would make them anew.
func Verify(ctx context.Context, dir string) (differences []string, compared bool, err error) {
	path, _ := books.Current(dir)
	if _, err := os.Stat(path + fileSuffix); err != nil {
		return nil, false, nil
	}
	stored, storedBooks := connect(ctx, disk.InspectURL(path+fileSuffix)), connect(ctx, disk.InspectURL(path))
	defer stored.close()
	defer storedBooks.close()
	stored.exec("BEGIN")
	reached := stored.progress() // before the view is taken, so that they are not ahead of it
	if storedBooks.exec("BEGIN"); storedBooks.err != nil {
		return nil, false, storedBooks.err
	}
	view, err := books.Over(ctx, storedBooks.conn)
	if err != nil {
		return nil, false, err
	}
	if stored.err == nil && reached.position != 0 && reached.position <= view.Position {
		fresh := new(matching)
		if fresh.View, err = view.KnownAt(reached.position); err != nil {
			return nil, false, err
		}
		wanted, _, err := fresh.prepare(0)
		if err != nil || !reached.leadsTo(fresh.View, wanted) {
			return nil, false, err
		}
		err = fresh.matchAside(wanted)
		defer fresh.store.close()
		if differences, compared = compare(stored, fresh.store), true; cmp.Or(err, fresh.store.err) != nil {
			return nil, false, cmp.Or(err, fresh.store.err)
		}
	}
	if stored.err != nil && ctx.Err() == nil {
		return []string{"they cannot be read: " + stored.err.Error()}, true, nil
	}
	return differences, compared, ctx.Err()
}

func compare(stored, fresh *store) (differences []string) {
	// An index can be made to disagree with its table, and queries would then miss rows.
	for soundness := range each(stored, sqlite.Value[string], "PRAGMA integrity_check(1)") {
		if soundness != "ok" {
			return []string{"their database is not sound: " + soundness}
		}
	}
	for _, table := range slices.DeleteFunc(fresh.tables(), func(table string) bool { return table == "progress" }) {
		columns := slices.Collect(each(fresh, sqlite.Value[string], "SELECT quote(name || ' ') || ' || quote(' || name || ')' FROM pragma_table_info(?)", table))
		key := slices.Collect(each(fresh, sqlite.Value[string], "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table))
		query := fmt.Sprintf("SELECT concat_ws(', ', %s) FROM %s ORDER BY %s", strings.Join(columns, ", "), table, strings.Join(key, ", "))
		next, stop := iter.Pull(each(stored, sqlite.Value[string], query))
		var want, got string
		for want = range each(fresh, sqlite.Value[string], query) {
			if got, _ = next(); got != want {
				break
			}
		}
		if got == want {
			want = ""
			got, _ = next()
		}
		if stop(); got != want {
			differences = append(differences, fmt.Sprintf("table %s has (%.200s) where matching from nothing gives (%.200s)", table, got, want))
		}
	}
	return differences
}
