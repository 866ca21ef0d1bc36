package books

import (
	"database/sql"
	"errors"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/projector/tree"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// TreeView adds the queries of the log's Merkle tree, as the books saw it. It is never a view of the past.
type TreeView struct{ *View }

// Edge returns the tree of every record in the books.
func (v TreeView) Edge() (tree.Edge, error) {
	edge, err := sqlite.First(each(v.View, func(rows *sql.Rows) (edge tree.Edge, err error) {
		var packed []byte
		if err = rows.Scan(&edge.Size, &packed); err == nil {
			var whole bool
			if edge, whole = tree.Unpack(edge.Size, packed); !whole {
				err = ErrAltered
			}
		}
		return edge, err
	}, "SELECT records, hashes FROM tree_edge"))
	return edge, v.missingIsDamage(err)
}

// Node returns the hash of a node at tree.StoredLevel or above, and the position of its last record.
func (v TreeView) Node(level int, number int64) (hash tlog.Hash, last schema.Position, err error) {
	hash, err = sqlite.First(each(v.View, func(rows *sql.Rows) (tlog.Hash, error) {
		var stored []byte
		if err := rows.Scan(&stored, &last); err != nil || len(stored) != tlog.HashSize {
			return tlog.Hash{}, errors.Join(err, ErrAltered)
		}
		return tlog.Hash(stored), nil
	}, "SELECT hash, position FROM tree WHERE level = ? AND number = ?", level, number))
	return hash, last, v.missingIsDamage(err)
}

func (v TreeView) missingIsDamage(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return v.Note(ErrAltered)
	}
	return err
}
