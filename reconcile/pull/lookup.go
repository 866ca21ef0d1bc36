package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// followUpEvery spares a schedule from reconciling, and from a request for each open item, at every pull.
	followUpEvery = time.Hour
	// mostFollowUps bounds the open items that one pull looks up.
	mostFollowUps = 500
)

// listOpenItems finds the unpaid orders and pending refunds that the provider may know more of.
func (j *job) listOpenItems(ctx context.Context) (leftOut, err error) {
	if j.Environment != ledger.Production || j.Scheduled && j.followedUp > j.now().Add(-followUpEvery) {
		return nil, nil
	}
	_, looksUp := j.Provider.(schema.LookupAPI)
	if !looksUp && j.Provider.Lags(ledger.Refund).Debit == 0 {
		return nil, nil
	}
	worthIt, err := inView(ctx, j.reconciler, func(view *books.View) (bool, error) {
		imports, err := view.ActiveDecisions(schema.KindImport)
		return slices.ContainsFunc(imports, func(d books.Decision) bool {
			return looksUp && d.Import.Subject == schema.Orders || !looksUp && d.Import.Subject == schema.WalletStatement && d.Import.Wallet.Source == j.Name
		}), err
	})
	if !worthIt {
		return nil, err
	}
	open, err := j.open()
	if err != nil {
		return nil, err
	}
	if !j.By.DryRun {
		j.followedUp = j.now()
	}
	for _, timing := range open.Timing {
		if timing.Lag == reconcile.RefundPending && timing.Source == j.Name && len(timing.Items) == 0 && timing.Lines[0].IDIsIdentity {
			j.pendingRefunds = append(j.pendingRefunds, timing.Lines[0].Line)
		}
	}
	asked := map[string]bool{}
	for _, f := range open.Exceptions {
		if f.Is(ledger.LineNotBooked) && len(f.Lines) > 0 {
			asked[f.Lines[0].Reference] = true
		}
	}
	for _, f := range open.Exceptions {
		if !looksUp || !f.Is(ledger.OrderUnpaid) || f.Source != "" && f.Source != j.Name {
			continue
		}
		name := f.Reference // all that is kept of an order past reconcile.MostDetailed
		if len(f.Lines) > 0 {
			name = cmp.Or(f.Lines[0].Reference, f.Lines[0].OperationID, f.Lines[0].ID)
		}
		if name != "" && !asked[name] {
			j.unpaid, asked[name] = append(j.unpaid, name), true
		}
	}
	if len(j.unpaid) > mostFollowUps {
		leftOut = fmt.Errorf("more than %d orders look unpaid, and each pull looks up that many at random; a statement would settle them all", mostFollowUps)
	}
	j.unpaid, j.pendingRefunds = sample(j.unpaid), sample(j.pendingRefunds)
	return leftOut, nil
}

// sample picks at random, so that items that never clear cannot keep the rest from their turn.
func sample[T any](items []T) []T {
	rand.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
	return items[:min(len(items), mostFollowUps)]
}

// lookUp finds the holds and payments that neither the books nor an earlier pull have. With an error it may still find some.
func (j *job) lookUp(ctx context.Context, api schema.LookupAPI, past *past, found *findings) error {
	lines, holdsErr := api.Holds(ctx, j.client, found.Wallet.Name)
	if lines = slices.DeleteFunc(lines, func(line schema.Line) bool { return line.At < past.start }); holdsErr != nil {
		lines = nil
	}
	var paymentsErr error
	j.unpaid = slices.DeleteFunc(j.unpaid, func(reference string) bool {
		if paymentsErr != nil {
			return false
		}
		var paid []schema.Line
		if paid, paymentsErr = api.Payments(ctx, j.client, found.Wallet.Name, reference); paymentsErr != nil {
			return false
		}
		lines = append(lines, paid...)
		return len(paid) > 0
	})

	return errors.Join(holdsErr, paymentsErr, j.keepUnknown(ctx, lines, found))
}

// move is an operation moving the available balance one way, or not at all.
type move struct {
	id   string
	sign int
}

func moveOf(id string, amount ledger.Money) move { return move{id, cmp.Compare(amount, 0)} }

// knownMoves looks in all of a source's wallets, since an API may show one wallet what is another's.
func knownMoves(view *books.View, source string, lines []schema.Line) (map[move]bool, error) {
	ids := make([]string, len(lines))
	for i := range lines {
		ids[i] = lines[i].OperationID
	}
	operations, err := view.Find(ids...)
	if err != nil {
		return nil, err
	}
	known := map[move]bool{}
	for i := range operations {
		settled := operations[i].Settled()
		for _, entry := range settled.Entries {
			if settled.Source == source {
				known[moveOf(settled.ID, entry.EffectOn(settled.Result.Wallet).Available)] = true
			}
		}
	}

	imports, err := view.ActiveDecisions(schema.KindImport)
	if err != nil {
		return nil, err
	}
	pulls := map[string]bool{}
	for _, decision := range imports {
		pulls[decision.ID] = decision.Import.Wallet.Source == source && decision.Import.From == 0
	}
	recorded, err := books.Collect(view.Lines(books.LineFilter{Names: ids}))
	for _, line := range recorded {
		if pulls[line.Import] {
			known[moveOf(line.OperationID, line.Amount)] = true
		}
	}
	return known, err
}
