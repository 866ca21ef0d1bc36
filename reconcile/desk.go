// Package reconcile proves the books against the outside, and records what people decide about the differences.
//
// Reconciling is a query of a view: it appends nothing, so its exceptions clear by themselves.
// Deciding appends one record to the log; only the projector writes the books.
package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Books gives snapshots of the books at the log's end.
type Books interface {
	View(ctx context.Context) (*books.View, error)
}

// Log is the log as a desk uses it.
type Log interface {
	schema.Log
	AppendAll(ctx context.Context, records []schema.Record) error
	// AppendDecision returns schema.ErrStale unless lastDecision is still the last decision's sequence.
	AppendDecision(ctx context.Context, record schema.Record, lastDecision uint64) (schema.Position, error)
}

// Desk is where finance works. Commands and the console call the same methods.
// It is safe for concurrent use, and any number of desks may share a log.
//
// Methods that take a view only read. Those that take a context record a decision,
// and return it once the books have it.
type Desk struct {
	Books Books
	Log   Log
	// Now is the clock. The default is time.Now.
	Now func() time.Time
	// ProviderOf names a configured source's provider, or returns "". Sources that have delivered need no entry.
	ProviderOf func(source string) string
	// Checkpoint signs the log up to a position, for a close.
	Checkpoint func(ctx context.Context, position schema.Position) (string, error)
	// Window is how many business days after its movement a line may be dated. Zero means one.
	Window int

	cache *cache
}

// By says who decides, and why. Only imports, fee schedules and clean closes need no reason.
type By struct {
	Author string `json:"author"`
	Reason string `json:"reason"`
	// ID, if set, becomes the decision's. Asking again with it records nothing, and returns the first answer.
	ID string `json:"-"`
}

func (b By) id() string { return cmp.Or(b.ID, schema.NewID()) }

// Cause is why a request was refused.
type Cause string

// The causes.
const (
	// Invalid requests are wrong in themselves.
	Invalid Cause = "invalid"
	// NotFound requests name something that the books do not have.
	NotFound Cause = "not_found"
	// Conflict requests do not fit the books as they stand.
	Conflict Cause = "conflict"
)

// Refusal is a mistake of the person who asked. No decision was recorded.
type Refusal struct {
	Cause Cause `json:"cause"`
	// Code names the exact refusal, and keys its translations.
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

func (c Cause) refuse(code, format string, args ...any) error {
	return &Refusal{c, code, fmt.Sprintf(format, args...)}
}

// The limits on what a person types.
const (
	MaxAuthorBytes = 200
	MaxReasonBytes = 4000
	maxNameBytes   = 200
)

func (b By) check(needsReason bool) error {
	switch {
	case strings.TrimSpace(b.Author) == "":
		return Invalid.refuse("no_author", "a decision needs an author")
	case needsReason && strings.TrimSpace(b.Reason) == "":
		return Invalid.refuse("no_reason", "give a reason: it is recorded with the decision")
	case len(b.Author) > MaxAuthorBytes || len(b.Reason) > MaxReasonBytes:
		return Invalid.refuse("too_long", "an author may have %d bytes and a reason %d", MaxAuthorBytes, MaxReasonBytes)
	}
	return nil
}

func (d *Desk) now() ledger.Instant {
	if d.Now == nil {
		return ledger.InstantOf(time.Now())
	}
	return ledger.InstantOf(d.Now())
}

// draft makes a decision that fits a view. It runs again if another decision is recorded first.
type draft func(view *books.View) (schema.Decision, error)

// errNothingToDo, from a draft, ends a decision that would change nothing.
var errNothingToDo = errors.New("nothing to record")

func (d *Desk) decide(ctx context.Context, kind schema.Kind, by By, draft draft) (books.Decision, error) {
	return d.decideAs(ctx, by.id(), kind, by, draft)
}

// decideAs is the one path by which decisions reach the log.
func (d *Desk) decideAs(ctx context.Context, id string, kind schema.Kind, by By, draft draft) (books.Decision, error) {
	if err := by.check(kind != schema.KindImport && kind != schema.KindFees && kind != schema.KindClose); err != nil {
		return books.Decision{}, err
	}
	decision := books.Decision{ID: id, Kind: kind, Author: strings.TrimSpace(by.Author)}
	for {
		err := d.withView(ctx, func(view *books.View) (err error) {
			if recorded, _ := decisionWithID(view, id); recorded != nil {
				decision = *recorded
				return nil
			}
			if decision.Decision, err = draft(view); err != nil {
				return err
			}
			decision.Reason, decision.At = strings.TrimSpace(by.Reason), d.now()
			record, err := decision.Record(kind, id, decision.Author, decision.At)
			if err != nil {
				return Invalid.refuse("malformed", "%v", err)
			}
			if record.StoredSize() > schema.MaxFrameBytes {
				return Invalid.refuse("too_many", "that is too much for one decision; take it in parts")
			}
			decision.Position, err = d.Log.AppendDecision(ctx, record, view.LastDecision)
			return err
		})
		if errors.Is(err, schema.ErrStale) {
			continue
		}
		if err != nil {
			return books.Decision{}, err
		}
		if err = d.catchUp(ctx); err != nil {
			err = fmt.Errorf("decision %s is recorded, but the books have not caught up with it: %w", id, err)
		}
		return decision, err
	}
}

func (d *Desk) withView(ctx context.Context, use func(*books.View) error) error {
	view, err := d.Books.View(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	return use(view)
}

// Provider returns the provider of a source that has delivered or is configured.
func (d *Desk) Provider(view *books.View, source string) (schema.Provider, error) {
	sources, err := view.Sources()
	if err != nil {
		return nil, err
	}
	var name string
	if i := slices.IndexFunc(sources, func(s books.Source) bool { return s.Name == source }); i >= 0 {
		name = sources[i].Provider
	} else if d.ProviderOf != nil {
		name = d.ProviderOf(source)
	}
	if name == "" {
		return nil, NotFound.refuse("unknown_source", "there is no source named %q; lastro.toml lists them", source)
	}
	return providers.Named(name)
}

// checkWallet completes a wallet's name and returns its provider. A wallet need not have delivered anything.
func (d *Desk) checkWallet(view *books.View, wallet *ledger.Wallet) (schema.Provider, error) {
	wallet.Environment = cmp.Or(wallet.Environment, ledger.Production)
	switch {
	case wallet.Source == "" || wallet.Name == "":
		return nil, Invalid.refuse("no_wallet", "name the source and the wallet")
	case wallet.Environment != ledger.Production && wallet.Environment != ledger.Sandbox:
		return nil, Invalid.refuse("bad_environment", "the environment is production or sandbox, not %q", wallet.Environment)
	case len(wallet.Name) > maxNameBytes || strings.ContainsFunc(wallet.Name, func(r rune) bool { return r <= ' ' || r == ':' }):
		return nil, Invalid.refuse("bad_wallet", "%.80q cannot be a wallet's name: give the provider's own, with no space or colon", wallet.Name)
	}
	return d.Provider(view, wallet.Source)
}

// Undo takes back an earlier decision: an import, acceptance, match, adoption, adjustment, void or fee schedule.
func (d *Desk) Undo(ctx context.Context, by By, id string) (books.Decision, error) {
	return d.decide(ctx, schema.KindUndo, by, func(view *books.View) (schema.Decision, error) {
		undone, err := decisionWithID(view, id)
		switch {
		case err != nil:
		case undone.UndoneBy != "":
			err = Conflict.refuse("already_undone", "decision %s was already undone, by %s", id, undone.UndoneBy)
		case undone.Close != nil:
			err = Conflict.refuse("close_is_final", "a closed month stays closed; a correction is booked in the oldest open month")
		case !undone.CanBeUndone():
			err = Conflict.refuse("undo_is_final", "an undo cannot be undone; make the decision again")
		}
		return schema.Decision{Undoes: id}, err
	})
}

func decisionWithID(view *books.View, id string) (*books.Decision, error) {
	decisions, err := view.Decisions()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(decisions, func(d books.Decision) bool { return d.ID == id }); i >= 0 {
		return &decisions[i], nil
	}
	return nil, NotFound.refuse("unknown_decision", "there is no decision %.80q; `lastro decisions` lists them", id)
}

func (d *Desk) catchUp(ctx context.Context) error {
	return d.withView(ctx, func(*books.View) error { return nil })
}
