package projector

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/tree"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// commitRecords bounds a live transaction, and so how long readers wait for their turn.
const commitRecords = 20_000

// writer applies records to one database. Live projection, rebuild and verify all go through it.
// After an error it must be closed.
type writer struct {
	db *database
	// beats is the file that shows other processes that this one is running, while it has the write lock.
	beats    string
	log      schema.Log
	progress Progress
	// partial is Scratch.Partial.
	partial bool
	rows    rows
	state
}

// state is what the writer remembers between batches. It is good only at its position.
type state struct {
	position     schema.Position
	lastDecision uint64
	// The last ids given out.
	lastOperation, lastEntry, lastLine int64

	edge  tree.Edge
	chart *books.Chart
	cache cache
	// index is set while building from nothing, when names are kept in memory and written last.
	index       *nameIndex
	active      activeDecisions
	openingDays openingDays

	// lookups counts the searches for adoptions that are still in brief.
	lookups          int
	walletOperations walletOperations
	// While settlingLater is set, the operations whose events change gather in unsettled.
	settlingLater bool
	unsettled     []bucketMember

	// Gathered since the last flush.
	tally   books.Tally
	sources map[string]*books.Source
	delays  map[books.DelayKey]books.DelayCount
	// months wait until someone may read them, since a month's entries share few rows.
	months monthlySums
	// touched holds the names, since the last commit, whose claims need checking.
	touched []string
	// recentNames wait until their operations may leave the cache; lineNames, until their block is full.
	recentNames, lineNames []int64
}

func openWriter(path string, log schema.Log, options mode) (*writer, error) {
	db, err := openDatabase(path, options)
	if err != nil {
		return nil, err
	}
	return &writer{db: db, beats: filepath.Join(filepath.Dir(path), writingFile), log: log, rows: newRows()}, nil
}

func (w *writer) close() error { return w.db.close() }

// build fills an empty database in one transaction.
func (w *writer) build(ctx context.Context, end uint64, progress Progress) error {
	if err := w.db.exec(bulkPragmas+"BEGIN;"+schema.BooksSQL+"INSERT INTO progress VALUES (?, 0, 0)", books.Version()); err != nil {
		return err
	}
	if err := w.restore(ctx); err != nil {
		return err
	}
	index, err := newNameIndex(filepath.Dir(w.beats))
	if err != nil {
		return err
	}
	defer index.spill.Close()
	w.index, w.progress = index, progress
	if err := w.replay(ctx, end, math.MaxInt); err != nil {
		return err
	}
	if err := w.writeIndex(); err != nil {
		return err
	}
	if err := w.checkClaims(ctx, books.WriterView.AllTargets); err != nil {
		return err
	}
	return w.db.exec("COMMIT")
}

// advance commits one transaction's worth of the messages up to end.
func (w *writer) advance(ctx context.Context, end uint64) error {
	if err := w.db.exec(livePragmas + "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	defer disk.Beat(w.beats)()
	if err := w.restore(ctx); err != nil {
		return err
	}
	if err := w.replay(ctx, end, commitRecords); err != nil {
		return err
	}
	if err := w.checkClaims(ctx, w.touchedTargets); err != nil {
		return err
	}
	if err := w.settleRecentNames(ctx); err != nil {
		return err
	}
	return w.db.exec("COMMIT")
}

// restore reads the state from the books, unless this writer was the last to change them.
func (w *writer) restore(ctx context.Context) error {
	position, err := sqlite.One[schema.Position](ctx, w.db, "SELECT position FROM progress")
	if err == nil && w.tally != nil && position == w.position {
		return nil
	}
	view, err := books.Over(ctx, w.db) // which meets any such error again
	if err != nil {
		return err
	}
	w.state = state{
		position: view.Position, lastDecision: view.LastDecision,
		chart: view.Chart, cache: cache{buckets: map[uint32]*bucket{}},
		tally: books.Tally{}, months: monthlySums{}, openingDays: openingDays{}, sources: map[string]*books.Source{}, delays: map[books.DelayKey]books.DelayCount{},
	}
	if w.edge, err = (books.TreeView{View: view}).Edge(); err != nil {
		return err
	}
	w.active, err = readActiveDecisions(view)
	return errors.Join(err, w.db.conn.QueryRowContext(ctx, `SELECT
		(SELECT ifnull(max(id), 0) FROM operations), (SELECT ifnull(max(id), 0) FROM entries), (SELECT ifnull(max(id), 0) FROM lines)`,
	).Scan(&w.lastOperation, &w.lastEntry, &w.lastLine))
}

// replay applies whole batches until the message with sequence end, or until it has applied enough records.
func (w *writer) replay(ctx context.Context, end uint64, enough int) error {
	if w.position.Sequence() >= end {
		return nil
	}
	for batch := range decode(ctx, w.log, w.position.Sequence()+1, end) {
		if err := cmp.Or(w.db.failed, batch.err); err != nil {
			return err
		}
		for _, frame := range batch.frames {
			w.rows.frames.Add(int64(frame.Sequence), int64(frame.Appended), int64(frame.Records), frame.Digest)
		}
		for _, leaf := range batch.leaves {
			w.edge.Add(leaf.hash, func(node tree.Node) {
				if node.Level >= tree.StoredLevel {
					w.rows.tree.Add(int64(node.Level), node.Number, int64(leaf.position), bytes.Clone(node.Hash[:]))
				}
			})
		}
		for items := batch.items; len(items) > 0; {
			count, err := w.applyNext(ctx, items)
			if err != nil {
				return err
			}
			enough -= count + len(items[0].lines)
			items = items[count:]
		}
		w.progress.Report(w.position.Sequence(), end)
		if enough <= 0 {
			break
		}
	}
	w.flushAll()
	return nil
}

// applyNext applies a run of deliveries, or else one record of a person's, and returns how many items that was.
func (w *writer) applyNext(ctx context.Context, items []item) (int, error) {
	run := 0
	for run < len(items) && items[run].Kind == schema.KindDelivery {
		run++
	}
	if run > 0 {
		return run, w.inBatch(ctx, items[:run], w.deliver)
	}
	record := &items[0]
	w.position = record.Position
	switch kind := record.Kind; {
	case kind == schema.KindLines:
		return 1, w.addLines(ctx, record)
	case kind == schema.KindOrders:
		return 1, w.addOrders(ctx, record)
	case kind.IsPart():
		w.addPart(record.ID, &record.Record)
		w.flush()
		return 1, nil
	case kind == schema.KindLoss:
		return 1, w.noteLoss(ctx, &record.StoredRecord)
	case kind.IsDecision():
		w.lastDecision = record.Position.Sequence()
		return 1, w.decide(ctx, &record.StoredRecord)
	default:
		// Books that passed over it could be wrong in any figure.
		return 1, fmt.Errorf("the record at position %s, of kind %.40q, was %w", record.Position, kind, schema.ErrNewerFormat)
	}
}

// inBatch fetches the items' operations, then applies each while the previous batch's rows are written.
func (w *writer) inBatch(ctx context.Context, items []item, apply func(context.Context, *item) error) error {
	if err := w.fetch(ctx, items); err != nil {
		return err
	}
	if w.cache.batch++; w.cache.batch%keptBatches == 0 {
		w.cache.evict()
		addSorted(&w.rows.names, &w.recentNames)
	}
	w.flush()
	for i := range items {
		if err := apply(ctx, &items[i]); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) deliver(ctx context.Context, delivery *item) error {
	w.position = delivery.Position
	source := w.sources[delivery.Source]
	if source == nil {
		source = new(books.Source)
		w.sources[delivery.Source] = source
	}
	source.Provider, source.LastReceived = delivery.Provider, max(source.LastReceived, delivery.At)
	if !delivery.further {
		source.Deliveries++
	}

	copies := 1
	if w.active.isVoided(delivery) {
		copies = 0
	}
	isNew, err := w.arrive(ctx, delivery.bucket, &delivery.keyed, copies, w.active.shiftOf(delivery))
	if isNew && delivery.newest != 0 {
		w.noteDelay(delivery)
	}
	return err
}

func (w *writer) addLines(ctx context.Context, chunk *item) error {
	if chunk.lines == nil {
		return w.refuse(ctx, &chunk.StoredRecord, errors.New("a chunk of an import cannot be read"))
	}
	for i := range chunk.lines {
		w.addLine(&chunk.lines[i], chunk.ID, 0, 0)
	}
	w.flush()
	return nil
}

// addOrders passes over an order whose import is not in the log before it, as after a loss: like a chunk with no decision, it counts for nothing.
func (w *writer) addOrders(ctx context.Context, posted *item) error {
	if posted.lines == nil {
		return w.refuse(ctx, &posted.StoredRecord, errors.New("posted orders cannot be read"))
	}
	for i := range posted.lines {
		line := &posted.lines[i]
		if d := w.active.byID[line.postedTo]; d != nil && d.Import != nil && d.Import.TakesPostedOrders() {
			w.addLine(line, d.ID, posted.Position, posted.At)
		}
	}
	if w.rows.lines.Full() { // most records have one order, too few for a write of their own
		w.flush()
	}
	return nil
}

func (w *writer) addLine(line *importedLine, importID string, position schema.Position, posted ledger.Instant) {
	w.lastLine++
	w.rows.lines.Add(w.lastLine, importID, int64(line.day), int64(position), int64(posted), line.text)
	if w.lastLine%books.LineBlock == 0 {
		addSorted(&w.rows.lineNames, &w.lineNames)
	}
	for _, hash := range line.names {
		if hash != 0 {
			w.lineNames = append(w.lineNames, books.LineNameKey(hash-1, w.lastLine))
		}
	}
}

// view reads the rows flushed so far. Its position and last entry may be ahead of them.
func (w *writer) view(ctx context.Context) books.WriterView {
	return books.ForWriter(ctx, w.db, w.chart, w.position, w.lastDecision, w.lastEntry)
}

// currentView reads everything applied so far.
func (w *writer) currentView(ctx context.Context) books.WriterView {
	w.addTotals()
	w.months.moveTo(&w.rows.monthlyTotals)
	w.flush()
	return w.view(ctx)
}

// setExceptions replaces the exceptions that an operation raises by itself, or those of checks across operations.
func (w *writer) setExceptions(row int64, across bool, exceptions []ledger.Exception) {
	w.rows.clearedExceptions.Add(row, across)
	for _, e := range exceptions {
		w.rows.exceptions.Add(row, across, e.ID, e.Code, w.walletID(e.Wallet), int64(e.Amount), e.Reference, int64(e.Since), e.Detail)
	}
}
