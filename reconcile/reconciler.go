// Package reconcile compares the books with statements, bank files and orders, and says where they differ.
//
// It only reads: an exception is worked out anew for each view, so it clears by itself when its cause goes.
// Package decide records what people do about the differences, and package importing brings the files in.
package reconcile

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Books gives snapshots of the books at the log's end.
type Books interface {
	View(ctx context.Context) (*books.View, error)
	// Try lends the books as they would be with one more decision, after its parts. It may return schema.ErrStale, if another decision has been recorded since lastDecision.
	Try(ctx context.Context, records []schema.Record, lastDecision uint64, look func(*books.View) error) error
}

// Reconciler answers questions about a view of the books. It is safe for concurrent use.
type Reconciler struct {
	Books Books
	// Clock defaults to time.Now.
	Clock func() time.Time
	// ProviderOf names a configured source's provider, or returns "". Sources that have delivered need no entry.
	ProviderOf func(source string) string
	// PixOnly, if set, says which sources are bank accounts besides those whose provider always is.
	PixOnly func(source string) bool
	// Window, if set, replaces the logged matching window, to see what that would change. Decisions are refused while the two differ.
	Window int
}

// Now reads the clock.
func (rc *Reconciler) Now() ledger.Instant {
	if rc.Clock == nil {
		return ledger.InstantOf(time.Now())
	}
	return ledger.InstantOf(rc.Clock())
}

// WithView lends a view of the books at the log's end.
func (rc *Reconciler) WithView(ctx context.Context, use func(*books.View) error) error {
	view, err := rc.Books.View(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	return use(view)
}

// Provider returns the provider of a source that has delivered or is configured.
func (rc *Reconciler) Provider(view *books.View, source string) (schema.Provider, error) {
	sources, err := view.Sources()
	if err != nil {
		return nil, err
	}
	var name string
	if i := slices.IndexFunc(sources, func(s books.Source) bool { return s.Name == source }); i >= 0 {
		name = sources[i].Provider
	} else if rc.ProviderOf != nil {
		name = rc.ProviderOf(source)
	}
	if name == "" {
		return nil, NotFound.RefuseField("source", text.UnknownSource(source))
	}
	return providers.Named(name)
}

// IsPixOnly reports whether a source is a bank account, of which only the Pix are reconciled.
// Once it has a statement, that says so: editing the configuration changes no exception.
func (rc *Reconciler) IsPixOnly(view *books.View, source string) bool {
	imports, _ := view.ActiveDecisions(schema.KindImport) // the caller's next query meets any such error
	for _, d := range imports {
		if d.Import.Subject == schema.WalletStatement && d.Import.Wallet.Source == source {
			return d.Import.PixOnly
		}
	}
	provider, err := rc.Provider(view, source)
	return err == nil && provider.Profile().BankAccount || rc.PixOnly != nil && rc.PixOnly(source)
}

// PixOnlySources returns, in order, those of some wallets' sources that are bank accounts.
func (rc *Reconciler) PixOnlySources(view *books.View, wallets books.Selection) (sources []string) {
	seen := map[string]bool{}
	for _, wallet := range view.Chart.Wallets {
		if !seen[wallet.Source] && wallets.Has(wallet.Wallet) && view.Knows(wallet.Wallet) {
			if seen[wallet.Source] = true; rc.IsPixOnly(view, wallet.Source) {
				sources = append(sources, wallet.Source)
			}
		}
	}
	slices.Sort(sources)
	return sources
}

// UnknownWalletError names a selection that picks nothing, and the wallets that there are.
type UnknownWalletError struct {
	Selection books.Selection
	Known     []ledger.Wallet
	// Field is source or wallet: whichever does not exist.
	Field string
}

func (e *UnknownWalletError) Error() string {
	var asked []string
	if e.Selection.Name != "" {
		asked = append(asked, fmt.Sprintf("named %q", e.Selection.Name))
	}
	if e.Selection.Source != "" {
		asked = append(asked, fmt.Sprintf("under source %q", e.Selection.Source))
	}
	if e.Selection.Environment != "" {
		asked = append(asked, "in "+string(e.Selection.Environment))
	}
	const mostListed = 20
	return fmt.Sprintf("the books have no wallet %s; they have %v", strings.Join(asked, " "), e.Known[:min(len(e.Known), mostListed)])
}

// CheckSelection returns an *UnknownWalletError if a selection names a source or wallet that does not exist.
// A configured source, and its provider's default wallet, exist before their first delivery.
func (rc *Reconciler) CheckSelection(view *books.View, selection books.Selection) error {
	field := "wallet"
	if selection.Source != "" {
		if provider, err := rc.Provider(view, selection.Source); err != nil {
			field = "source"
		} else if selection.Name == "" || selection.Name == provider.DefaultWallet() {
			return nil
		}
	}
	if selection.Source == "" && selection.Name == "" ||
		slices.ContainsFunc(view.Chart.Wallets, func(w books.ChartedWallet) bool { return selection.Has(w.Wallet) && view.Knows(w.Wallet) }) {
		return nil
	}
	return &UnknownWalletError{selection, view.Wallets(books.Selection{}), field}
}
