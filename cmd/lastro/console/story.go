package console

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/schema"
)

// mostTold bounds a story, since a shop may give all its payments one reference.
const mostTold = 20

// story is all that the ledger knows about a reference. Where it knows nothing, the lists are empty.
type story struct {
	explain.Story
	Matches []reconcile.Match `json:"matches"`
	// Exceptions are the open ones that have the reference as their id, or that name one of the operations.
	Exceptions []ledger.Exception `json:"exceptions"`
}

func (c *Console) explainer(r *request) explain.Explainer {
	return explain.Explainer{View: r.view, Log: c.Desk.Log, Secrets: c.Secrets(), Most: mostTold}
}

func (c *Console) operation(r *request) (story, error) {
	r.need("source", "kind", "id")
	told, err := c.explainer(r).ExplainOperation(r.ctx, ledger.Key{
		Source: r.text("source"), Environment: r.environment("", r.text("source")),
		Kind: ledger.Kind(r.text("kind")), ID: r.text("id"), Scope: r.text("scope"),
	})
	if errors.Is(err, explain.ErrNotFound) {
		err = refuse(http.StatusNotFound, "unknown_operation")
	}
	if err != nil {
		return story{}, err
	}
	return c.complete(r, told, told.Operations[0].ID)
}

func (c *Console) search(r *request) (story, error) {
	reference := r.text("q")
	told, err := c.explainer(r).Explain(r.ctx, reference)
	if errors.Is(err, explain.ErrNotFound) {
		told = explain.Story{Reference: reference, Position: r.view.Position, Operations: []explain.Operation{}, Lines: []explain.Line{}, Decisions: []books.Decision{}}
	} else if err != nil {
		return story{}, err
	}
	return c.complete(r, told, reference)
}

// complete adds what only reconciliation knows.
func (c *Console) complete(r *request, told explain.Story, reference string) (story, error) {
	whole := story{Story: told, Matches: []reconcile.Match{}, Exceptions: []ledger.Exception{}}
	reconciled, err := c.Desk.ReconcileSome(r.view, told.Rows()...)
	if err != nil {
		return whole, err
	}
	names := map[string]bool{reference: true}
	for i := range whole.Operations {
		operation := &whole.Operations[i]
		names[operation.ID], names[operation.Reference] = true, true
		operation.Exceptions = reconciled.Unsettled(operation.Exceptions)
		for _, match := range reconciled.Matches[operation.Row] {
			if !slices.ContainsFunc(whole.Matches, func(m reconcile.Match) bool { return m.Subject == match.Subject && slices.Equal(m.Items, match.Items) }) {
				whole.Matches = append(whole.Matches, match)
			}
		}
	}
	delete(names, "")
	open, err := c.Desk.Exceptions(r.view)
	for _, exception := range open {
		if (exception.ID == reference || names[exception.Reference]) && len(whole.Exceptions) < pageSize {
			whole.Exceptions = append(whole.Exceptions, exception)
		}
	}
	return whole, err
}

// moment is one record on an operation's timeline, with the entries that it caused.
type moment struct {
	Position schema.Position
	Delivery *explain.Delivery
	StandIn  *explain.StandIn
	Entries  []explain.Entry
}

// Timeline puts an operation's deliveries, stand-ins and entries in the order of the log.
func (story) Timeline(operation explain.Operation) []*moment {
	var moments []*moment
	at := func(position schema.Position) *moment {
		i, found := slices.BinarySearchFunc(moments, position, func(m *moment, p schema.Position) int { return cmp.Compare(m.Position, p) })
		if !found {
			moments = slices.Insert(moments, i, &moment{Position: position})
		}
		return moments[i]
	}
	for _, delivery := range operation.Deliveries {
		at(delivery.Position).Delivery = &delivery
	}
	for _, standIn := range operation.StandIns {
		at(standIn.Position).StandIn = &standIn
	}
	for _, entry := range operation.Entries {
		m := at(entry.Position)
		m.Entries = append(m.Entries, entry)
	}
	return moments
}

// Counterpart returns the first payer or payee that a delivery names.
func (story) Counterpart(operation explain.Operation) (counterpart schema.Counterpart) {
	for _, delivery := range operation.Deliveries {
		counterpart = cmp.Or(counterpart, delivery.Counterpart)
	}
	return counterpart
}

// UnmatchedLines returns the lines that no match shows already.
func (s story) UnmatchedLines() []explain.Line {
	return slices.DeleteFunc(slices.Clone(s.Lines), func(line explain.Line) bool {
		return slices.ContainsFunc(s.Matches, func(m reconcile.Match) bool {
			return slices.ContainsFunc(m.Lines, func(matched books.Line) bool { return matched.Key == line.Key })
		})
	})
}

// rawDelivery is a delivery with nothing masked. Only body_base64 is exact where the body is not UTF-8.
type rawDelivery struct {
	explain.Delivery
	Operation ledger.Key     `json:"operation"`
	Headers   schema.Headers `json:"headers"`
	Text      string         `json:"body"`
	Bytes     []byte         `json:"body_base64"`
}

func (c *Console) delivery(r *request) (rawDelivery, error) {
	r.need("position")
	position := parsed[schema.Position](&r.input, "position")
	told, err := c.explainer(r).Explain(r.ctx, position.String())
	for _, operation := range told.Operations {
		for _, d := range operation.Deliveries {
			if d.Position == position {
				c.Logger.Info("showed a raw delivery", "to", r.Who.Name, "position", position)
				return rawDelivery{d, operation.Key, d.Headers, strings.ToValidUTF8(string(d.Body), "\uFFFD"), d.Body}, nil
			}
		}
	}
	if err == nil || errors.Is(err, explain.ErrNotFound) {
		err = refuse(http.StatusNotFound, "unknown_delivery")
	}
	return rawDelivery{}, err
}
