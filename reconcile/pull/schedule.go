package pull

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/schema"
)

// Every command reads every decision, so a schedule makes few of them.
const (
	// routineWait and routineLines bound how long, and how many, lines that agree with the books wait to be recorded.
	routineWait  = 6 * time.Hour
	routineLines = 5_000
	// unsteadyWait is the least time between records of a gap that is never the same twice, as at a busy wallet.
	unsteadyWait = time.Hour
)

// Every pulls now and at each interval, until ctx ends. Failures are logged, and the next pull tries again.
func (p *Puller) Every(ctx context.Context, interval time.Duration, by decide.By, logger *slog.Logger) {
	var group sync.WaitGroup
	defer group.Wait()
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		round := p.newRound(ctx, Options{By: by, Scheduled: true})
		for _, s := range p.sources {
			// A source that is still being pulled sits this round out.
			if s.busy.TryLock() {
				group.Go(func() {
					defer s.busy.Unlock()
					round.pullAndLog(ctx, s, logger.With("source", s.Name))
				})
			}
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func (r *round) pullAndLog(ctx context.Context, s *source, logger *slog.Logger) {
	defer func() {
		// One source's fault must not stop the others, or sign everyone out of the console.
		if fault := recover(); fault != nil {
			logger.Error("the pull met a fault in Lastro; please report it", "cause", fault)
		}
	}()
	for _, result := range r.pull(ctx, s) {
		if result.Failure != "" && ctx.Err() == nil {
			logger.Error("the pull failed; the next one tries again", "wallet", result.Name, "cause", result.Failure)
		}
		if rules := result.Rules; rules != nil && rules.Failure != "" && ctx.Err() == nil {
			logger.Error("the standing rules failed; the next pull tries again", "cause", rules.Failure)
		} else if rules != nil && len(rules.Taken) > 0 {
			logger.Info("standing rules took lines", "taken", len(rules.Taken), "left", len(rules.Left))
		}
		if result.Decision == "" {
			continue
		}
		logger.Info("pulled", "wallet", result.Name, "added", result.Added, "decision", result.Decision)
		if result.Warning != "" {
			logger.Warn("the pull left something out", "cause", result.Warning)
		}
	}
}

// gap is a provider's balance less the books'.
type gap struct{ available, held ledger.Money }

// gapsAt compares balances with the books as they are now, so that webhooks which have come since count.
func gapsAt(view *books.View, wallet ledger.Wallet, balances ...schema.StatedBalance) ([]gap, error) {
	gaps := make([]gap, len(balances))
	for i, stated := range balances {
		if stated.Moved == 0 { // there is none, or the provider gives none
			continue
		}
		found, err := view.Balances(books.Selection(wallet), stated.At)
		if err != nil {
			return nil, err
		}
		ours := cmp.Or(found...)
		gaps[i] = gap{stated.Available - ours.Available, stated.Held.Or(ours.Held) - ours.Held}
	}
	return gaps, nil
}

// due reports whether findings are worth a record now. If not, a later pull finds the same lines again.
func (j *job) due(view *books.View, past *past, found *findings) (bool, error) {
	balance, previous, last := cmp.Or(found.Statement.Balances...), j.seen[found.Wallet.Name], past.lastPulled
	j.seen[found.Wallet.Name] = balance
	if last.At == 0 || last.At.Day() < found.at.Day() || found.urgent || balance.Blocked != last.Blocked || j.From != 0 {
		return true, nil
	}
	gaps, err := gapsAt(view, found.Wallet, balance, previous, last, past.pulledBefore)
	if err != nil {
		return false, err
	}
	current, steady, recorded, recordedBefore := gaps[0], gaps[0] == gaps[1], gaps[2], gaps[3]

	older := func(age time.Duration) bool { return last.At <= found.at.Add(-age) }
	// A new gap is recorded twice: the first time it may pass for money in flight.
	differs := current != recorded || current != (gap{}) && current != recordedBefore && older(reconcile.WebhookDelay)
	moved := found.fresh > 0 || balance.Available != last.Available || balance.Held != last.Held
	if j.Scheduled {
		return differs && (steady || older(unsteadyWait)) || moved && older(routineWait) || found.fresh >= routineLines, nil
	}
	return differs || moved, nil
}
