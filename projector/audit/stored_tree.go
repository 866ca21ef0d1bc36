// Package audit proves that the log is unaltered and that the books follow from it: it signs checkpoints,
// verifies a ledger, and writes and checks the proofs and audit files that an outsider is given.
package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sort"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/tree"
	"github.com/lastro-ledger/lastro/schema"
)

func bodyDigest(record *schema.StoredRecord) tlog.Hash { return sha256.Sum256(record.Body) }

// storedTree is the log's tree as the books keep it. Whatever it gives has been held against
// their edge, which is stored apart, so that a damaged hash is never signed.
type storedTree struct {
	ctx  context.Context
	log  schema.Log
	view books.TreeView
	edge tree.Edge
	// tiles are those that have been read, by number.
	tiles map[int64]*tile
}

// tile is the records under one node of tree.StoredLevel, with every hash below that.
type tile struct {
	positions []schema.Position
	hashes    [tree.StoredLevel][]tlog.Hash
}

const tileRecords = 1 << tree.StoredLevel

func openTree(ctx context.Context, log schema.Log, view *books.View) (t *storedTree, err error) {
	t = &storedTree{ctx: ctx, log: log, view: books.TreeView{View: view}, tiles: map[int64]*tile{}}
	t.edge, err = t.view.Edge()
	return t, err
}

func (t *storedTree) tile(number int64) (_ *tile, err error) {
	if t.tiles[number] != nil {
		return t.tiles[number], nil
	}
	after, through := schema.Position(0), t.view.Position
	if number > 0 {
		_, after, err = t.view.Node(tree.StoredLevel, number-1)
	}
	if err == nil && number < t.edge.Size/tileRecords {
		_, through, err = t.view.Node(tree.StoredLevel, number)
	}
	if err != nil || after == through {
		return new(tile), err
	}
	var made tile
	var edge tree.Edge
	for record, err := range schema.ReadRecords(t.ctx, checkedLog{t.log, t.view.View}, after+1, through) {
		if err != nil {
			return nil, err
		}
		made.positions = append(made.positions, record.Position)
		edge.Add(tree.Leaf(&record, bodyDigest(&record)), func(node tree.Node) {
			if node.Level < tree.StoredLevel {
				made.hashes[node.Level] = append(made.hashes[node.Level], node.Hash)
			}
		})
	}
	if edge.Size != min(tileRecords, t.edge.Size-number*tileRecords) {
		return nil, t.view.Note(books.ErrAltered)
	}
	t.tiles[number] = &made
	return &made, nil
}

// ReadHashes implements tlog.HashReader.
func (t *storedTree) ReadHashes(indexes []int64) (hashes []tlog.Hash, err error) {
	hashes = make([]tlog.Hash, len(indexes))
	for i := 0; i < len(indexes) && err == nil; i++ {
		level, number := tlog.SplitStoredHashIndex(indexes[i])
		if level >= tree.StoredLevel {
			hashes[i], _, err = t.view.Node(level, number)
			continue
		}
		var lower *tile
		if lower, err = t.tile(number << level / tileRecords); err == nil {
			hashes[i] = lower.hashes[level][number%(tileRecords>>level)]
		}
	}
	return hashes, err
}

// headAt returns the head of the records up to a position.
func (t *storedTree) headAt(position schema.Position) (head Head, err error) {
	if position > t.view.Position {
		return head, fmt.Errorf("position %s: %w", position, schema.ErrNoRecord)
	}
	whole := int64(sort.Search(int(t.edge.Size/tileRecords), func(number int) bool {
		_, last, nodeErr := t.view.Node(tree.StoredLevel, int64(number))
		err = cmp.Or(err, nodeErr)
		return last >= position
	}))
	last, tileErr := t.tile(whole)
	if err = cmp.Or(err, tileErr); err != nil {
		return head, err
	}
	count, _ := slices.BinarySearch(last.positions, position+1)
	if head.Records = whole*tileRecords + int64(count); count > 0 {
		head.Position = last.positions[count-1]
	} else if whole > 0 {
		_, head.Position, err = t.view.Node(tree.StoredLevel, whole-1)
	}
	root, rootErr := tlog.TreeHash(head.Records, t)
	if head.Root, err = root, cmp.Or(err, rootErr); err != nil || head.Records == 0 {
		return head, err
	}
	proof, err := tlog.ProveTree(t.edge.Size, head.Records, t)
	if err == nil && tlog.CheckTree(proof, t.edge.Size, t.edge.Root(), head.Records, head.Root) != nil {
		err = t.view.Note(books.ErrAltered)
	}
	return head, err
}

// prove returns a record as a leaf with its path to a head.
func (t *storedTree) prove(record *schema.StoredRecord, to Head) (leaf, error) {
	own, err := t.headAt(record.Position)
	proved := leafOf(record)
	if proved.Index = own.Records - 1; err == nil {
		proved.Path, err = tlog.ProveRecord(to.Records, proved.Index, t)
	}
	if err == nil && tlog.CheckRecord(proved.Path, to.Records, to.Root, proved.Index, tree.Leaf(record, bodyDigest(record))) != nil {
		err = t.view.Note(books.ErrAltered)
	}
	return proved, err
}
