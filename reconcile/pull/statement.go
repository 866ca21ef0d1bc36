package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// overlap is how much covered time is fetched again, for a line that showed late.
	overlap = time.Hour
	// barrenPages is how many pages may bring nothing new before paging is taken to loop.
	barrenPages = 10
	// ownerSample is how many lines are looked up to tell whose statement it is.
	ownerSample = 200
)

// fetchStatement finds every line of the time not yet covered, and the earlier ones that say something new.
func (j *job) fetchStatement(ctx context.Context, pager schema.StatementPager, past *past, found *findings) error {
	since, from := past.start, past.start
	if j.From == 0 && past.last >= since {
		since = min(past.last+1, found.at)
		from = max(since.Add(-overlap), past.first)
	}
	lines, err := j.fetchPages(ctx, pager, from, 0)
	if err != nil {
		return err
	}
	found.Partial, found.Since, found.Through = false, since, found.at
	for i := range found.Statement.Balances {
		balance := &found.Statement.Balances[i]
		if balance.Moved = from; len(lines) > 0 {
			balance.Moved = min(latest(&lines[len(lines)-1]), found.at)
		}
	}

	known, err := inView(ctx, j.reconciler, func(view *books.View) (known knownLines, err error) {
		if err = checkOwner(view, found.Wallet, lines); err == nil {
			known, err = past.lines(view, from)
		}
		return known, err
	})
	if err != nil {
		return err
	}
	if known.foreign >= since.Day() && j.From != 0 {
		return fmt.Errorf("a file without the provider's line ids covers up to %s, and its lines would count twice: "+
			"pull from a later day, or withdraw it with `lastro undo`", known.foreign)
	}
	lines = slices.DeleteFunc(lines, func(line schema.Line) bool {
		covered := latest(&line) < since
		isNew := !known.ids[line.ID] && (!covered || line.Day > known.foreign)
		if isNew {
			found.fresh++
			found.urgent = found.urgent || covered
		}
		// The first pull that has a line with no time says best when it was.
		return !isNew && (covered || line.At == 0)
	})
	// With no balance to differ, only the lines show a schedule that a webhook was lost.
	if found.Statement.Balances == nil && j.Scheduled {
		unknown, err := j.unknown(ctx, lines)
		if err != nil {
			return err
		}
		found.urgent = found.urgent || len(unknown) > 0 && unknown[0].At < found.at.Add(-reconcile.WebhookDelay)
	}

	// A refund's line keeps its id and changes its status. Only that says that its webhook is overdue.
	for _, pending := range j.pendingRefunds {
		if pending.At >= since {
			continue
		}
		again, err := j.fetchPages(ctx, pager, pending.At, pending.At)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(again, func(line schema.Line) bool { return line.ID == pending.ID && line.Status != pending.Status }); i >= 0 {
			lines, found.urgent = append(lines, again[i]), true
		}
	}
	slices.SortStableFunc(lines, schema.ByTime)
	number(lines)
	found.Statement.Lines = lines
	return nil
}

// fetchPages returns the lines from an instant on, oldest first and each once.
func (j *job) fetchPages(ctx context.Context, pager schema.StatementPager, from, to ledger.Instant) ([]schema.Line, error) {
	var lines []schema.Line
	seen := map[string]bool{}
	for cursor, barren := "", 0; barren < barrenPages; {
		page, next, err := pager.StatementPage(ctx, j.client, from, to, cursor)
		if err != nil {
			return nil, err
		}
		had := len(seen)
		for _, line := range slices.Backward(page) {
			if !seen[line.ID] && latest(&line) >= from {
				lines = append(lines, line)
			}
			seen[line.ID] = true
		}
		if len(seen) == had {
			barren++
		}
		if len(seen) > schema.MaxStatementLines {
			return nil, fmt.Errorf("the statement has more than %d lines; import its older part from files, or pull with --from", schema.MaxStatementLines)
		}
		if cursor = next; cursor == "" {
			slices.Reverse(lines)
			slices.SortStableFunc(lines, schema.ByTime)
			return lines, nil
		}
	}
	return nil, errors.New("the statement's pages repeat and never end, so none was recorded; pull again later")
}

// knownLines are those that active imports have.
type knownLines struct {
	ids map[string]bool
	// foreign is the last day with a line from a file that lacks the provider's line ids, so that it cannot be recognised.
	foreign ledger.Day
}

func (p *past) lines(view *books.View, from ledger.Instant) (knownLines, error) {
	known := knownLines{ids: map[string]bool{}}
	for _, decision := range p.imports {
		if decision.Import.To < from.Day() {
			continue
		}
		for line, err := range view.Lines(books.LineFilter{Import: decision.ID, Days: books.Period{From: from.Day()}}) {
			if err != nil {
				return known, err
			}
			if line.IDIsIdentity {
				known.ids[line.ID] = true
			} else {
				known.foreign = max(known.foreign, line.Day)
			}
		}
	}
	return known, nil
}

// checkOwner refuses a statement whose receipts the books have only in another wallet, as when two credentials are swapped.
func checkOwner(view *books.View, wallet ledger.Wallet, lines []schema.Line) error {
	var names []string
	for i := len(lines) - 1; i >= 0 && len(names) < ownerSample; i-- {
		if name := cmp.Or(lines[i].OperationID, lines[i].EndToEndID); name != "" && lines[i].Amount > 0 {
			names = append(names, name)
		}
	}
	operations, err := view.Find(names...)
	var other ledger.Wallet
	for i := range operations {
		if kind := operations[i].Kind; kind != ledger.Payment && kind != ledger.Deposit {
			continue
		}
		if owner := operations[i].Settled().Result.Wallet; owner == wallet {
			return nil
		} else if owner.Name != "" {
			other = owner
		}
	}
	if other.Name != "" {
		return fmt.Errorf("this credential's statement is that of %s, so nothing was recorded: check the credential and wallet under [sources.%s.api]", other, wallet.Source)
	}
	return err
}
