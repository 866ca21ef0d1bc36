// Package reconcile proves the books against the outside, and records what people decide about the differences.
//
// Reconciling is a query of a view: it appends nothing, so its exceptions clear by themselves.
// Deciding appends one record to the log; only the projector writes the books.
package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Books gives snapshots of the books at the log's end.
type Books interface {
	View(ctx context.Context) (*books.View, error)
	// Try lends the books as they would be with one more decision, after its parts. It may return schema.ErrStale, as AppendDecision does.
	Try(ctx context.Context, records []schema.Record, lastDecision uint64, look func(*books.View) error) error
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
// and return it once the books have it; in a dry run they return what it would do.
type Desk struct {
	Books Books
	Log   Log
	// Now is the clock. The default is time.Now.
	Now func() time.Time
	// ProviderOf names a configured source's provider, or returns "". Sources that have delivered need no entry.
	ProviderOf func(source string) string
	// Checkpoint signs the log up to a position, for a close.
	Checkpoint func(ctx context.Context, position schema.Position) (string, error)
	// Window, if set, takes the place of the logged setting, for a look. No decision is made under another than the logged one.
	Window int
	// Patience is how long a decision is tried again while others are recorded first. The default is 20 s.
	Patience time.Duration
}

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

func (d *Desk) now() ledger.Instant {
	if d.Now == nil {
		return ledger.InstantOf(time.Now())
	}
	return ledger.InstantOf(d.Now())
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

func (d *Desk) catchUp(ctx context.Context) error {
	return d.withView(ctx, func(*books.View) error { return nil })
}
