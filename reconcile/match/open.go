// Package match pairs imported lines with the books' entries, and keeps the result as a projection of the books.
//
// Matching has two steps. Ids and people's decisions come first, and concern only what shares a name. What they leave
// is then paired by amount and date. A new record repeats the first step for what shares its names, and the second for
// the amounts that this frees or takes. Matching from nothing is the same code, with every import new.
// The result depends on neither the clock nor acceptances.
package match

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema/disk"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Options say how to read the matches.
type Options struct {
	// Window, if set, takes the place of the logged setting. Matches under another are made from nothing, and not kept.
	Window int
	// Latest returns the books at the log's end. It is called where the stored matches are ahead of the view given.
	Latest func(context.Context) (*books.View, error)
}

// matching is a store with the books that it goes with.
type matching struct {
	// View has the rows that the members name.
	View     *books.View
	Calendar *Calendar

	*catalog
	store     *store
	decisions []books.Decision
	movements []ledger.Movement
}

func (m *matching) follower() books.FollowerView { return books.FollowerView{View: m.View} }

// WalletOf returns an item's wallet.
func (m *matching) WalletOf(item *Member) ledger.Wallet {
	return m.View.Chart.Wallets[item.Wallet-1].Wallet
}

// ImportOf returns a line's import.
func (m *matching) ImportOf(line *Member) *Import { return m.imports[line.order] }

// Snapshot is the matches at one position. It is not safe for concurrent use.
// Its queries give nothing after a failure, which Err then returns.
type Snapshot struct {
	matching
	// ownView is set where View is a later one than the caller's.
	ownView bool
	// unsettled has the sides that have anything left, once that is known.
	unsettled map[int32]bool
}

// Err returns the first failure of the queries. A table or a row that should be there and is not is damage.
func (m *matching) Err() error {
	if errors.Is(m.store.err, sql.ErrNoRows) || sqlite.HasCode(m.store.err, sqlite3.ErrError) {
		return m.View.Note(fmt.Errorf("%w: %w", m.store.err, books.ErrAltered))
	}
	return m.View.Note(m.store.err)
}

// Close ends the snapshot.
func (s *Snapshot) Close() {
	if s.store != nil {
		s.store.close()
	}
	if s.ownView {
		s.View.Close()
	}
}

// Open brings the stored matches up to a view and returns a snapshot of them, which the caller closes.
// If another reader has already taken them further, the snapshot is of later books: see its View.
func Open(view *books.View, options Options) (*Snapshot, error) {
	s := &Snapshot{matching: matching{View: view}}
	if err := s.open(options); err != nil {
		err = s.View.Note(err)
		s.Close()
		return nil, fmt.Errorf("match the imports with the books: %w", err)
	}
	return s, nil
}

// CatchUp brings the stored matches up to a view, unless that would mean waiting for another writer.
func CatchUp(view *books.View) error {
	m := &matching{View: view}
	wanted, keep, err := m.prepare(0)
	if err != nil || !keep {
		return err
	}
	m.store = openStore(m.follower().Context(), view.Path+fileSuffix)
	defer m.store.close()
	m.catchUp(wanted, progress{})
	return m.Err()
}

// beats returns the file by which a writer shows that it is running.
func (m *matching) beats() string { return filepath.Join(filepath.Dir(m.View.Path), "matching") }

func (s *Snapshot) open(options Options) error {
	writer := disk.Waiter{Path: s.beats()}
	// seen is the furthest that the matches were before the view was taken.
	for seen := (progress{}); ; {
		wanted, keep, err := s.prepare(options.Window)
		if err != nil {
			return err
		}
		if !keep || writer.Silent > disk.Silence {
			return s.matchAside(wanted)
		}
		s.store = openStore(s.follower().Context(), s.View.Path+fileSuffix)
		stored := s.catchUp(wanted, seen)
		if s.store.err == nil && stored.position == wanted.position {
			return nil
		}
		switch s.store.close(); {
		case sqlite.IsBusy(s.store.err):
			writer.Look()
			time.Sleep(2 * time.Millisecond)
		case sqlite.HasCode(s.store.err, sqlite3.ErrFull, sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrIoErr):
			return s.matchAside(wanted)
		case s.store.err != nil:
			return s.Err()
		default:
			later, err := options.Latest(s.follower().Context())
			if err != nil {
				return err
			}
			if s.ownView {
				s.View.Close()
			}
			s.View, s.ownView, seen = later, true, stored
		}
	}
}

// prepare reads what a view says of matching, and whether its matches are the ones to store.
func (m *matching) prepare(window int) (wanted progress, keep bool, err error) {
	if m.decisions, err = m.View.DecisionsInBrief(); err != nil {
		return wanted, false, err
	}
	settings, settingsErr := m.View.Settings()
	window = cmp.Or(window, settings.Window)
	m.Calendar, m.catalog, m.movements = NewCalendar(window), newCatalog(m.decisions), ledger.Movements()
	wanted, err = m.progress(window)
	hasWork := slices.ContainsFunc(m.decisions, func(d books.Decision) bool { return d.Import != nil || d.Fees != nil })
	return wanted, hasWork && m.View.Path != "" && window == settings.Window, cmp.Or(settingsErr, err)
}

// matchAside matches from nothing, in a store that nobody else sees. It serves for the past,
// and wherever the stored matches cannot be written or are held by a process that is suspended.
func (m *matching) matchAside(wanted progress) error {
	m.store, m.catalog = openStore(m.follower().Context(), ""), newCatalog(m.decisions)
	m.store.exec("PRAGMA journal_mode = OFF; BEGIN")
	m.update(progress{}, wanted)
	return m.store.err
}

// catchUp leaves the store in a transaction, and returns how far its matches are. That is less than wanted only after an error.
func (m *matching) catchUp(wanted, seen progress) progress {
	s := m.store
	s.exec("BEGIN")
	// Matches that were ahead of the log's end are of a log that has since been cut.
	isAhead := func(stored progress) bool {
		return stored.position > wanted.position && stored.position != seen.position && !m.View.Tried
	}
	stored := s.progress()
	if stored.position == wanted.position && stored.leadsTo(m.View, wanted) {
		m.readImports()
		return stored
	}
	if !isAhead(stored) {
		s.exec("COMMIT; BEGIN IMMEDIATE")
		stored = s.progress()
	}
	if s.err != nil || isAhead(stored) {
		return stored
	}
	defer disk.Beat(m.beats())()
	if m.update(stored, wanted); !m.View.Tried {
		s.exec("COMMIT; BEGIN")
	}
	return s.progress()
}

// readImports fills in the imports that the store knows, and returns how many those are.
func (m *matching) readImports() (known int) {
	for range each(m.store, func(rows *sql.Rows) (_ struct{}, err error) {
		var days sql.RawBytes
		if known >= len(m.imports) {
			return struct{}{}, books.ErrAltered
		}
		if err = rows.Scan(&m.imports[known].providerIDs, &days); err == nil {
			err = m.imports[known].unpackDays(days)
		}
		return
	}, "SELECT provider_ids, days FROM imports ORDER BY number") {
		known++
	}
	return known
}
