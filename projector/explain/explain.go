// Package explain tells what happened: it finds what a reference names and tells its story,
// and it replays the log record by record. It changes nothing.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// ErrNotFound means that nothing in the ledger has the reference. The story that comes with it is empty, and can be shown.
var ErrNotFound = errors.New("nothing in the ledger has that id, end-to-end id, order reference, position or CPF")

// Explainer tells stories from one view of the books and the log behind it.
type Explainer struct {
	View *books.View
	Log  schema.Log
	// Secrets are every source's current and retired ones, with which signatures are checked again.
	Secrets []schema.Secret
	// ShowCPFs leaves a counterpart's document unmasked.
	ShowCPFs bool
	// Most, if set, keeps a story quick: it tells that many operations and lines at most, and never reads the whole log.
	// Otherwise it reads the log for what the books do not index, such as a CPF or a webhook's own id.
	Most int
	// Mentioning, if set, spares reading the whole log for a CPF or a CNPJ. It is search.Index.Mentioning.
	Mentioning func(ctx context.Context, view *books.View, documents []string) (sequences []uint64, through uint64, err error)
}

// Explain tells the story of a provider's id, an end-to-end id, an order reference, a position, or the id of
// an exception or a decision, or of a CPF or a CNPJ. The error may be ErrNotFound.
func (e Explainer) Explain(ctx context.Context, reference string) (Story, error) {
	reference = strings.TrimSpace(reference)
	found, err := e.search(ctx, reference)
	if err != nil {
		return Story{}, err
	}
	return e.tell(ctx, reference, found)
}

// ExplainOperation tells the story of exactly one operation and those related to it. The error may be ErrNotFound.
func (e Explainer) ExplainOperation(ctx context.Context, key ledger.Key) (Story, error) {
	var found findings
	if err := found.addKeys(e.View, key); err != nil {
		return Story{}, err
	}
	return e.tell(ctx, key.ID, found)
}

func (e Explainer) tell(ctx context.Context, reference string, found findings) (Story, error) {
	story := Story{Reference: reference, Position: e.View.Position, Operations: []Operation{}, Lines: []Line{}, Decisions: []books.Decision{}}
	if found.empty() {
		return story, fmt.Errorf("%q: %w", story.Reference, ErrNotFound)
	}
	decided, err := readDecided(e.View)
	if err != nil {
		return Story{}, err
	}
	originals, claims, err := e.View.Related(found.operations)
	if err != nil {
		return Story{}, err
	}
	var operations []books.Operation
	relations := map[int64]Relation{}
	include := func(relation Relation, some []books.Operation) {
		for _, o := range some {
			if relations[o.Row] == "" {
				operations, relations[o.Row] = append(operations, o), relation
			}
		}
	}
	include(Named, found.operations)
	include(Original, originals)
	include(Claim, claims)
	// What is cut from the story still bears on the rest.
	known, aftermath := ledger.Relations{}, ledger.Aftermath{}
	for i := range operations {
		settled := operations[i].Settled()
		known.Add(settled)
		aftermath.Add(settled)
	}
	operations, story.Cut = atMost(operations, e.Most)
	records, err := readDeliveries(ctx, e.Log, e.View, operations)
	if err != nil {
		return Story{}, err
	}
	var names []string
	for i := range operations {
		settled := operations[i].Settled()
		told, err := e.tellOperation(&operations[i], settled, records[operations[i].Row], decided)
		if err != nil {
			return Story{}, err
		}
		told.Relation, told.Amount, told.Fates = relations[told.Row], known.AmountOf(settled), aftermath.Of(settled)
		story.Operations = append(story.Operations, told)
		names = append(names, told.ID, told.EndToEndID, operations[i].Names().Reference)
	}
	lines, err := books.Collect(e.View.Lines(books.LineFilter{Names: names}))
	told, cut := atMost(tellLines(append(found.lines, lines...), decided.decisions), e.Most)
	story.Lines, story.Cut = told, story.Cut || cut
	story.Decisions = tellDecisions(&story, found.decisions, decided.decisions)
	return story, err
}

func atMost[T any](all []T, most int) (kept []T, cut bool) {
	if most == 0 || len(all) <= most {
		return all, false
	}
	return all[:most], true
}

func (e Explainer) tellOperation(o *books.Operation, settled *ledger.Settled, deliveries []schema.StoredRecord, decided decided) (told Operation, err error) {
	told = Operation{
		Key: o.Key, Names: o.Names(), Row: o.Row,
		State: settled.State, Wallet: cmp.Or(settled.Result.Wallet.Name, o.Events[0].Wallet), At: settled.At,
		Deadline: settled.Deadline, Detail: settled.Detail, Shares: settled.Shares,
		Deliveries: e.tellDeliveries(o.Key, deliveries, decided), ManualEvents: tellManualEvents(o, decided.decisions),
	}
	if o.Kind == ledger.Dispute && settled.State != "" {
		told.Unheld, told.Lost = settled.Amount == 0, settled.Taken.Value
	}
	if settled.Hold.Open {
		told.Held = settled.Hold.Amount
	}
	if told.Entries, err = e.tellEntries(o.Row); err != nil {
		return told, err
	}
	told.Exceptions, err = e.tellExceptions(o.Row, decided.accepted)
	return told, err
}

func tellManualEvents(o *books.Operation, decisions []books.Decision) []ManualEvent {
	manualEvents := []ManualEvent{}
	active := o.Active().Events
	for i, event := range o.Events {
		arrival := o.Arrivals[i]
		if at := decisionAt(decisions, arrival.Position); event.Manual && at != nil {
			replaced := slices.ContainsFunc(active, func(other ledger.Event) bool { return !other.Manual && other.Step == event.Step })
			manualEvents = append(manualEvents, ManualEvent{arrival.Position, at.ID, event.Step, event.At, event.Amount, arrival.Copies > 0 && !replaced})
		}
	}
	return manualEvents
}

func (e Explainer) tellEntries(row int64) ([]Entry, error) {
	entries := []Entry{}
	for entry, err := range e.View.Entries(books.EntryFilter{Operations: []int64{row}}) {
		told := tellEntry(&entry)
		if err == nil && entry.Reversal {
			told.Reverses, err = e.View.Reverses(&entry)
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, told)
	}
	// One record's reversals come before what takes their place.
	order := func(e Entry) schema.Position {
		if e.Reversal {
			return 2 * e.Position
		}
		return 2*e.Position + 1
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(order(a), order(b)) })
	return entries, nil
}

func (e Explainer) tellExceptions(row int64, accepted books.Acceptances) ([]Exception, error) {
	raised, err := e.View.Raised(books.ExceptionFilter{Row: row})
	exceptions := []Exception{}
	for _, exception := range raised {
		exceptions = append(exceptions, Exception{exception.Exception, !accepted.Cover(&exception.Exception)})
	}
	return exceptions, err
}

// tellLines keeps the lines of active imports, each once however many files repeat it, and every word that was posted.
func tellLines(found []books.Line, decisions []books.Decision) []Line {
	type identity struct {
		wallet  ledger.Wallet
		account string
		key     schema.LineKey
		posted  schema.Position
	}
	distinct := map[identity]Line{}
	byImport := map[string][]books.Line{}
	for _, line := range found {
		byImport[line.Import] = append(byImport[line.Import], line)
	}
	for _, d := range slices.Backward(decisions) {
		for _, line := range byImport[d.ID] {
			if d.Import != nil && d.UndoneBy == "" {
				distinct[identity{d.Import.Wallet, d.Import.Account, line.Key, line.Position}] = Line{line, d.Import.Subject, d.Import.File}
			}
		}
	}
	lines := slices.AppendSeq([]Line{}, maps.Values(distinct))
	slices.SortFunc(lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Position, b.Position), cmp.Compare(a.Import, b.Import), cmp.Compare(a.Number, b.Number), slices.Compare(a.Key[:], b.Key[:]))
	})
	return lines
}
