package projector

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

const databasePrefix = "books-"

// Build replays the log, up to the message with sequence end, into a new database at path.
// The same log always gives the same rows, whether they are built here or projected live.
func Build(ctx context.Context, log schema.Log, path string, end uint64, progress Progress) error {
	return withNewFile(path, func() error {
		w, err := openWriter(path, log, bulk)
		if err != nil {
			return err
		}
		if err = w.build(ctx, end, progress); err == nil {
			err = w.db.exec("PRAGMA journal_mode = WAL")
		}
		return errors.Join(err, w.close())
	})
}

// withNewFile makes a private file for fill to write, and syncs it.
func withNewFile(path string, fill func() error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := fill(); err != nil {
		return err
	}
	return file.Sync()
}

func (p *Projector) newDatabasePath() string {
	return filepath.Join(p.Dir, databasePrefix+schema.NewID()+".db")
}

// Rebuilt is what a rebuild did.
type Rebuilt struct {
	// Position is where the new books stood when they went into service.
	Position schema.Position `json:"position"`
	// Changes is the money that differs from the old books, compared at their position.
	Changes []Change `json:"changes"`
}

// Change is an account whose balance differs between two sets of books.
type Change struct {
	ledger.Wallet
	Account ledger.Account `json:"account"`
	Before  ledger.Money   `json:"before"`
	After   ledger.Money   `json:"after"`
}

// Rebuild builds new books beside those in service, catches them up, and switches to them atomically.
// Until the switch, and if it is interrupted, the old books stay in service.
func (p *Projector) Rebuild(ctx context.Context) (Rebuilt, error) {
	lock, err := p.lockBuilds(ctx)
	if err != nil {
		return Rebuilt{}, err
	}
	defer lock.release()
	view, err := p.Stored(ctx)
	if err == nil {
		// A log that was cut short must not become smaller balances, and only the old books can tell.
		err = CheckOrigin(ctx, view, p.Log)
		view.Close()
	}
	if _, damaged := errors.AsType[*schema.DamageError](err); damaged || errors.Is(err, ErrOtherLog) {
		return Rebuilt{}, err
	}
	return p.replace(ctx, lock)
}

func (p *Projector) buildIfNeeded(ctx context.Context) error {
	lock, err := p.lockBuilds(ctx)
	if err != nil {
		return err
	}
	defer lock.release()
	view, reason := p.Stored(ctx)
	if reason == nil {
		view.Close() // someone else built them while we waited
	}
	if !errors.Is(reason, errNeedsBuild) {
		return reason
	}
	if !errors.Is(reason, books.ErrNone) {
		p.Logger.Warn("rebuilding the books from the log", "because", strings.TrimPrefix(reason.Error(), errNeedsBuild.Error()+"\n"))
	}
	rebuilt, err := p.replace(ctx, lock)
	for _, change := range rebuilt.Changes {
		p.Logger.Warn("the rebuild changed a balance", "wallet", change.String(), "account", change.Account,
			"before", change.Before.String(), "after", change.After.String())
	}
	return err
}

// replace does a rebuild.
func (p *Projector) replace(ctx context.Context, lock *buildLock) (rebuilt Rebuilt, err error) {
	p.sweep(lock)
	defer func() {
		if p.sweep(lock); err != nil && lock.lost() {
			err = errOvertaken // whatever it met, its files were taken away
		}
	}()

	// Old books that cannot be read have nothing to compare.
	oldPath, _ := books.Current(p.Dir)
	old, oldErr := books.ReadSummary(ctx, oldPath)
	end, err := LogEnd(ctx, p.Log, old.Position)
	if err != nil {
		return Rebuilt{}, err
	}
	path := p.newDatabasePath()
	if err := Build(ctx, p.Log, path, end, p.Progress); err != nil {
		return Rebuilt{}, err
	}
	if oldErr == nil {
		if err := checkSameMessages(ctx, oldPath, path); err != nil {
			return Rebuilt{}, err
		}
	}
	if err := catchUp(ctx, p.Log, path); err != nil {
		return Rebuilt{}, err
	}

	rebuilt, err = compareWith(ctx, path, old)
	if err != nil {
		return Rebuilt{}, err
	}
	if oldErr != nil {
		rebuilt.Changes = []Change{}
	}
	return rebuilt, lock.putInService(path)
}

// catchUp projects what came during the build, so that readers find little left to do after the switch.
func catchUp(ctx context.Context, log schema.Log, path string) error {
	end, err := log.End(ctx)
	if err != nil {
		return err
	}
	w, err := openWriter(path, log, live)
	if err != nil {
		return err
	}
	for err == nil && w.position.Sequence() < end {
		err = w.advance(ctx, end)
	}
	return errors.Join(err, w.close())
}

func compareWith(ctx context.Context, path string, old books.Summary) (Rebuilt, error) {
	built, err := books.Open(ctx, path)
	if err != nil {
		return Rebuilt{}, err
	}
	defer built.Close()
	view, err := built.View(ctx)
	if err != nil {
		return Rebuilt{}, err
	}
	defer view.Close()
	then, err := view.KnownAt(min(old.Position, view.Position))
	if err != nil {
		return Rebuilt{}, err
	}
	balances, err := then.AccountBalances(books.Selection{}, 0)
	if errors.Is(err, ledger.ErrOverflow) {
		return Rebuilt{Position: view.Position, Changes: []Change{}}, nil // the void that cures it needs books
	}
	return Rebuilt{Position: view.Position, Changes: Changes(old.Balances, balances)}, err
}

// Changes lists the accounts whose balances differ.
func Changes(before, after []ledger.Posting) []Change {
	byAccount := map[Change]*Change{}
	changeOf := func(balance ledger.Posting) *Change {
		key := Change{Wallet: balance.Wallet, Account: balance.Account}
		if byAccount[key] == nil {
			byAccount[key] = &Change{Wallet: balance.Wallet, Account: balance.Account}
		}
		return byAccount[key]
	}
	for _, balance := range before {
		changeOf(balance).Before += balance.Amount
	}
	for _, balance := range after {
		changeOf(balance).After += balance.Amount
	}
	changes := []Change{}
	for _, change := range byAccount {
		if change.Before != change.After {
			changes = append(changes, *change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(a.Compare(b.Wallet), cmp.Compare(a.Account, b.Account)) })
	return changes
}

// sweep removes every database but the one in service: replaced books and abandoned builds.
// Processes that still have one open keep reading it until they look at the pointer again.
func (p *Projector) sweep(lock *buildLock) {
	current, err := books.Current(p.Dir)
	if err != nil && !errors.Is(err, books.ErrNone) || lock.lost() {
		return
	}
	files, _ := os.ReadDir(p.Dir) // what is missed now goes in the next sweep
	for _, file := range files {
		path := filepath.Join(p.Dir, file.Name())
		if strings.HasPrefix(file.Name(), databasePrefix) && (current == "" || !strings.HasPrefix(path, current)) {
			_ = os.Remove(path)
		}
	}
}
