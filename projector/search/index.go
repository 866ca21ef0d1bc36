// Package search indexes operations by amount, time, payer and any part of their ids, in a file beside the books.
//
// The stored index is only a head start. A search reads from the books whatever the index lacks,
// so it is right, and waits for nobody, even while another process is writing the index.
package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/mattn/go-sqlite3"

	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

const (
	// fewChanges is how many operations it is quicker to read again for each search than to store, which writes whole segments.
	fewChanges = 128
	// segmentsPerCommit bounds what an interruption loses.
	segmentsPerCommit = 16
)

// Index is the search index of one ledger.
type Index struct {
	Log schema.Log
	// KeyPath is the file of the key under which names and documents are hashed. With another key the index is made again.
	KeyPath string
	// Progress, if set, is told of a long catching up.
	Progress projector.Progress
}

// session is the index with the books that it goes with.
type session struct {
	Index
	ctx   context.Context
	view  *books.View
	key   key
	store store
	// lastRow is that of the view's operations.
	lastRow int64
}

// open runs some work, and runs it again on a new index if this one is damaged.
func (x Index) open(ctx context.Context, view *books.View, suffix string, work func(*session) error) (err error) {
	s := &session{Index: x, ctx: ctx, view: view}
	if s.key, err = readKey(x.KeyPath); err != nil {
		return err
	}
	if s.lastRow, err = (books.FollowerView{View: view}).LastRow(); err != nil {
		return err
	}
	attempt := func(path string) (err error) {
		if s.store, err = openStore(path); err != nil {
			return err
		}
		defer s.store.close()
		return work(s)
	}
	path := view.Path + suffix
	if err = attempt(path); isDamage(err) {
		for _, part := range []string{"", "-wal", "-shm"} {
			_ = os.Remove(path + part) // one that stays fails the next attempt
		}
		err = attempt(path)
	}
	if cannotWrite(err) {
		err = attempt("") // a database with no file
	}
	if err != nil {
		return fmt.Errorf("search: %w", err)
	}
	return nil
}

func cannotWrite(err error) bool {
	return sqlite.IsBusy(err) || sqlite.HasCode(err, sqlite3.ErrFull, sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrIoErr)
}

// CatchUp brings the stored index close to a view, unless another process is doing so or it cannot be written.
func (x Index) CatchUp(ctx context.Context, view *books.View) error {
	return cmp.Or(x.open(ctx, view, fileSuffix, (*session).catchUp), x.open(ctx, view, documentsSuffix, func(s *session) error {
		if err := s.addRuns(); !cannotWrite(err) {
			return err
		}
		return nil
	}))
}

func (s *session) catchUp() error {
	for {
		done, err := s.commitSome()
		_ = s.store.exec("ROLLBACK") // there is a transaction only if nothing was committed
		if cannotWrite(err) {
			return nil
		} else if done || err != nil {
			return err
		}
	}
}

// commitSome stores every changed operation, and some segments of new ones.
func (s *session) commitSome() (done bool, err error) {
	if err = s.store.exec("BEGIN"); err != nil {
		return false, err
	}
	stored, segments, changed, err := s.stored()
	behind := s.lastRow - stored.lastRow
	for _, rows := range changed {
		behind += int64(len(rows))
	}
	if err != nil || stored.position > s.view.Position || behind <= fewChanges {
		return true, err
	}
	frame, err := s.view.LastFrame()
	next := progress{s.view.Position, frame.Digest, min(s.lastRow, (stored.lastRow/segmentRows+segmentsPerCommit)*segmentRows-1), s.key.id()}
	if stored.position == 0 && err == nil {
		err = s.store.reset()
	}
	// Writing fails at once if another process has written since the transaction began.
	if err = cmp.Or(err, s.store.setProgress(next)); err != nil {
		return false, err
	}
	changed.addRange(stored.lastRow+1, next.lastRow)
	for _, number := range slices.Sorted(maps.Keys(changed)) {
		g := cmp.Or(segments[number], &segment{number: number})
		if err = cmp.Or(s.refresh(g, changed[number]), s.store.write(g)); err != nil {
			return false, err
		}
		if delete(segments, number); s.Progress != nil && behind > segmentsPerCommit*segmentRows {
			s.Progress(uint64(min((number+1)*segmentRows, s.lastRow)), uint64(s.lastRow))
		}
	}
	return next.lastRow == s.lastRow, s.store.exec("COMMIT")
}

// rowsBySegment are rows of the books' operations, by their segment's number.
type rowsBySegment map[int64][]int64

func (r rowsBySegment) add(row int64) { r[row/segmentRows] = append(r[row/segmentRows], row) }

func (r rowsBySegment) addRange(first, last int64) {
	for row := first; row <= last; row++ {
		r.add(row)
	}
}

// stored returns what the index has, and which of its operations have changed since.
func (s *session) stored() (p progress, segments map[int64]*segment, changed rowsBySegment, err error) {
	changed = rowsBySegment{}
	if p, err = s.store.progress(s.view, s.key); err != nil || p.position == 0 {
		return p, nil, changed, err
	}
	if segments, err = s.store.segments(); err == nil && int64(len(segments)) != p.lastRow/segmentRows+1 {
		err = errAltered
	}
	if err != nil || p.position >= s.view.Position {
		return p, segments, changed, err
	}
	rows, err := books.FollowerView{View: s.view}.ChangedAfter(p.position)
	slices.Sort(rows)
	for _, row := range slices.Compact(rows) {
		if row <= p.lastRow {
			changed.add(row)
		}
	}
	return p, segments, changed, err
}

// refresh reads some of a segment's operations from the books, and their payers from the log.
func (s *session) refresh(g *segment, rows []int64) error {
	if len(rows) == 0 {
		return nil
	}
	operations, err := s.view.Operations(rows)
	if err != nil {
		return err
	}
	voided := make([]bool, len(operations))
	for i := range operations {
		voided[i] = Restore(&operations[i])
	}
	payers, err := explain.Explainer{View: s.view, Log: s.Log, ShowCPFs: true}.CounterpartsOf(s.ctx, operations)
	people, entries := s.key.hasher(g.number), make(map[int]entry, len(operations))
	for i := range operations {
		o := &operations[i]
		e := entry{factsColumn: factsOf(o.Settled(), voided[i]).pack(), peopleColumn: people.appendPerson(nil, payers[o.Row])}
		e.addTexts(o, people)
		entries[int(o.Row%segmentRows)] = e
	}
	g.replace(entries)
	return cmp.Or(err, g.err, s.ctx.Err())
}

// Restore makes the events of a voided operation count again, in memory, so that it can be found and shown as it was.
// It reports whether the operation was void.
func Restore(operation *books.Operation) (voided bool) {
	voided = !slices.ContainsFunc(operation.Arrivals, func(a schema.Arrival) bool { return a.Copies > 0 })
	for i := 0; voided && i < len(operation.Arrivals); i++ {
		operation.Arrivals[i].Copies = 1
	}
	return voided
}
