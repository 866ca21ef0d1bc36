package pull

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// previewLife is how long a preview can be confirmed.
const previewLife = 15 * time.Minute

// previews keeps only the latest, since it may hold a whole statement.
type previews struct {
	sync.Mutex
	latest *preview
}

type preview struct {
	id, author string
	at         ledger.Instant
	// known is the books' position before the first request.
	known   schema.Position
	results []Result
	// recorded is set once results are those of the confirmation.
	recorded bool
}

// Preview pulls without recording, and keeps what it fetched. Confirm takes the id.
// A provider's answer changes by the second, so a second fetch would not be what was shown.
func (p *Puller) Preview(ctx context.Context, options Options) (results []Result, id string, err error) {
	known, err := inView(ctx, p.reconciler, func(view *books.View) (schema.Position, error) { return view.Position, nil })
	if err != nil {
		return nil, "", err
	}
	options.By.DryRun = true
	id = rand.Text()
	shown := &preview{id: id, author: options.By.Author, known: known, results: p.Pull(ctx, options)}
	shown.at, results = p.now(), slices.Clone(shown.results)
	p.previews.Lock()
	defer p.previews.Unlock()
	p.previews.latest = shown
	time.AfterFunc(previewLife, func() { p.forget(id) })
	return results, id, nil
}

func (p *Puller) forget(id string) {
	p.previews.Lock()
	defer p.previews.Unlock()
	if p.previews.latest != nil && p.previews.latest.id == id {
		p.previews.latest = nil
	}
}

// Confirm records what a preview fetched, and asks the providers nothing. Asking again gives the same answer.
func (p *Puller) Confirm(ctx context.Context, by decide.By, id string) ([]Result, error) {
	p.previews.Lock()
	defer p.previews.Unlock()
	shown := p.previews.latest
	switch {
	case shown == nil || shown.id != id || shown.author != by.Author || shown.at < p.now().Add(-previewLife):
		return nil, reconcile.Conflict.Refuse(text.PullOutdated)
	case shown.recorded:
		return shown.results, nil
	}
	if overtaken, err := inView(ctx, p.reconciler, shown.overtaken); err != nil {
		return nil, err
	} else if overtaken {
		return nil, reconcile.Conflict.Refuse(text.PullOutdated)
	}
	by.NewWallet, by.DryRun, shown.recorded = true, false, true
	for i := range shown.results {
		result := &shown.results[i]
		result.Imported = importing.Imported{}
		for _, fetched := range result.fetched {
			imported, err := p.importer.Import(ctx, by, fetched)
			if result.add(imported); err != nil {
				result.Failure, result.Trouble = err.Error(), Other
			}
		}
		result.fetched = nil
	}
	for i := range shown.results {
		if result := &shown.results[i]; result.Name != "" && (i == 0 || shown.results[i-1].Source != result.Source) {
			result.Rules = p.importer.ApplyRules(ctx, by, books.Selection{Source: result.Source, Environment: result.Environment}, nil)
		}
	}
	return shown.results, nil
}

// overtaken reports whether a decision since the preview could change what it adds, or what the rules take.
// Only an import of something else, as another source's scheduled pull is, cannot.
func (shown *preview) overtaken(view *books.View) (bool, error) {
	decisions, err := view.DecisionsInBrief()
	return slices.ContainsFunc(decisions, func(d books.Decision) bool {
		return d.Position > shown.known && (d.Import == nil || slices.ContainsFunc(shown.results, func(r Result) bool { return r.Wallet == d.Import.Wallet }))
	}), err
}
