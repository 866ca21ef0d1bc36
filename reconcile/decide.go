package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// By says who decides, why, and on what terms. Only imports, fee schedules, settings and clean closes need no reason.
type By struct {
	Author string
	Reason string
	// DryRun asks what the decision would do, and records nothing. It needs no reason.
	DryRun bool
	// Seen, if set, is a dry run's Decided.Digest. The decision is refused if it would now do anything else.
	Seen string
	// NewWallet lets the decision name a wallet that the books do not have.
	NewWallet bool
	// Retry, if set, makes asking again record nothing and return the first answer.
	Retry schema.RetryKey
	// spelt is set where a wallet's name has already been compared with the known ones.
	spelt bool
}

// The limits on what a person types.
const (
	MaxAuthorBytes = 200
	MaxReasonBytes = 4000
	maxNameBytes   = schema.MaxTextBytes
)

func (b By) hasReason() bool { return strings.TrimSpace(b.Reason) != "" }

func (b By) check(kind schema.Kind) error {
	needsReason := !b.DryRun && !slices.Contains([]schema.Kind{schema.KindImport, schema.KindFees, schema.KindSettings, schema.KindClose}, kind)
	switch {
	case strings.TrimSpace(b.Author) == "":
		return Invalid.refuse("no_author", "a decision needs an author")
	case needsReason && !b.hasReason():
		return Invalid.refuse("no_reason", "give a reason: it is recorded with the decision")
	case len(b.Author) > MaxAuthorBytes || len(b.Reason) > MaxReasonBytes:
		return Invalid.refuse("too_long", "an author may have %d bytes and a reason %d", MaxAuthorBytes, MaxReasonBytes)
	}
	return nil
}

func (b By) begin(kind schema.Kind, id string) Decided {
	return Decided{DryRun: b.DryRun, Decision: books.Decision{
		ID: id, Kind: kind, Author: strings.TrimSpace(b.Author), Decision: schema.Decision{Reason: strings.TrimSpace(b.Reason), Retry: b.Retry},
	}}
}

// draft fills in a decision that fits a view. It runs again if another decision is recorded first.
type draft func(view *books.View, decided *Decided) error

// reviewing makes a draft of one that rests on the view's differences.
func (d *Desk) reviewing(fill func(*Review, *Decided) error) draft {
	return func(view *books.View, decided *Decided) error {
		return d.Review(view, func(r *Review) error { return fill(r, decided) })
	}
}

// errNothingToDo, from a draft, ends a decision that would change nothing.
var errNothingToDo = errors.New("nothing to record")

// A decision that others keep overtaking is given up after so many tries, once Desk.Patience has also run out.
const leastTries = 3

func (d *Desk) patience() time.Duration { return cmp.Or(d.Patience, 20*time.Second) }

// decide is the path by which a decision reaches the log, and by which it is tried out.
func (d *Desk) decide(ctx context.Context, kind schema.Kind, by By, draft draft) (Decided, error) {
	if err := by.check(kind); err != nil {
		return Decided{}, err
	}
	id := schema.NewID()
	for began, tries := time.Now(), 1; ; tries++ {
		decided := by.begin(kind, id)
		err := d.withView(ctx, func(view *books.View) error { return d.attempt(ctx, view, by, draft, &decided) })
		switch {
		case errors.Is(err, schema.ErrStale) && (tries < leastTries || time.Since(began) < d.patience()):
			time.Sleep(rand.N(time.Duration(min(tries, 50)) * time.Millisecond)) // so that rivals fall out of step
			continue
		case errors.Is(err, schema.ErrStale):
			return Decided{}, Conflict.refuse("overtaken", "other decisions were recorded first %d times in a row, and this one was not recorded; try again when they are done", tries)
		case err != nil:
			return Decided{}, err
		case decided.DryRun:
			decided.ID = ""
			return decided, nil
		}
		measure := func(view *books.View) error { return decided.measure(view, decided.Position) }
		if err = d.withView(ctx, measure); books.IsDamage(err) {
			err = d.withView(ctx, measure) // on rebuilt books
		}
		if err != nil {
			//nolint:errorlint // no cause may lead a caller to ask again
			err = fmt.Errorf("decision %s is recorded, but the books have not caught up with it: %v", decided.ID, err)
		}
		return decided, err
	}
}

func (d *Desk) attempt(ctx context.Context, view *books.View, by By, draft draft, decided *Decided) error {
	if earlier, err := by.earlier(view); err != nil || earlier != nil {
		if earlier != nil {
			decided.Decision = *earlier
		}
		return err
	}
	if err := d.checkWindow(view, by); err != nil {
		return err
	}
	// A draft may close the view once it has read it.
	lastDecision := view.LastDecision
	if err := draft(view, decided); err != nil {
		return err
	}
	decided.At = d.now()
	records, err := decided.records()
	if err != nil {
		return err
	}
	watched, err := d.watchAcceptances(view, decided)
	if err != nil {
		return err
	}

	var shown Decided
	if by.DryRun || by.Seen != "" || len(watched) > 0 {
		err = d.Books.Try(ctx, records, lastDecision, func(tried *books.View) error {
			shown = *decided
			return cmp.Or(shown.measure(tried, tried.Position), d.dropLapsed(tried, watched, decided))
		})
	}
	switch {
	case err != nil || by.DryRun:
		*decided = shown
		return err
	case by.Seen != "" && by.Seen != shown.Digest:
		return Conflict.refuse("preview_outdated", "the books have changed since the preview, and the decision would now do something else; look again")
	}
	if decided.Lapsed != nil {
		if records, err = decided.records(); err != nil {
			return err
		}
	}
	return d.record(ctx, decided, records, lastDecision)
}

func (d *Desk) record(ctx context.Context, decided *Decided, records []schema.Record, lastDecision uint64) (err error) {
	last := len(records) - 1
	if err = d.Log.AppendAll(ctx, records[:last]); err == nil {
		decided.Position, err = d.Log.AppendDecision(ctx, records[last], lastDecision)
	}
	return err
}

// earlier returns the decision that the same request has already recorded, if there is one.
func (b By) earlier(view *books.View) (*books.Decision, error) {
	if b.Retry.Key == "" || b.DryRun {
		return nil, nil
	}
	decisions, err := view.Decisions()
	i := slices.IndexFunc(decisions, func(d books.Decision) bool { return d.Retry.Key == b.Retry.Key })
	switch {
	case i < 0:
		return nil, err
	case decisions[i].Retry != b.Retry:
		return nil, Conflict.refuse("key_reused", "that key recorded decision %s, from another request; a new decision needs a new key", decisions[i].ID)
	}
	return &decisions[i], nil
}

// checkWindow keeps a decision from resting on exceptions that the log alone would not give.
func (d *Desk) checkWindow(view *books.View, by By) error {
	if d.Window == 0 || by.DryRun {
		return nil
	}
	settings, err := view.Settings()
	if err == nil && settings.Window != d.Window {
		err = Conflict.refuse("other_window", "decisions go by the ledger's window, which is %d; change it first with `lastro settings set --window %d`", settings.Window, d.Window)
	}
	return err
}

// records returns the decision's parts, if it is long enough to have any, and then its own record.
func (d *Decided) records() ([]schema.Record, error) {
	record, err := d.Record(d.Kind, d.ID, d.Author, d.At)
	if err != nil {
		return nil, Invalid.refuse("malformed", "%v", err)
	}
	for i := range d.parts {
		d.parts[i].Author, d.parts[i].At = d.Author, d.At
	}
	return append(slices.Clip(d.parts), schema.Split(record)...), nil
}

// Configure records the settings that reconciliation goes by from now on.
func (d *Desk) Configure(ctx context.Context, by By, settings schema.Settings) (Decided, error) {
	return d.decide(ctx, schema.KindSettings, by, func(_ *books.View, decided *Decided) error {
		if err := settings.Check(); err != nil {
			return Invalid.refuse("bad_window", "%v", err)
		}
		decided.Settings = &settings
		return nil
	})
}

// DecisionWithID returns a decision, undone or not.
func DecisionWithID(view *books.View, id string) (*books.Decision, error) {
	decisions, err := view.Decisions()
	if i := slices.IndexFunc(decisions, func(d books.Decision) bool { return d.ID == id }); i >= 0 {
		return &decisions[i], nil
	}
	return nil, cmp.Or(err, NotFound.refuse("unknown_decision", "there is no decision %.80q; `lastro decisions` lists them", id))
}

func keyIn(wallet ledger.Wallet, provider schema.Provider, kind ledger.Kind, id string) ledger.Key {
	return ledger.Key{Source: wallet.Source, Environment: wallet.Environment, Kind: kind, ID: id, Scope: provider.Scope(wallet.Name)}
}
