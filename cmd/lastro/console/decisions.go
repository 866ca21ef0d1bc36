package console

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// decisionRow is a decision in a list, without the parts that can be long.
type decisionRow struct {
	ID       string         `json:"id"`
	Kind     schema.Kind    `json:"kind"`
	Author   string         `json:"author"`
	At       ledger.Instant `json:"at"`
	Reason   string         `json:"reason"`
	UndoneBy string         `json:"undone_by,omitempty"`
	// Month is set for a close, and Import, without its balances, for an import.
	Month  ledger.Month   `json:"month,omitempty"`
	Import *schema.Import `json:"import,omitempty"`

	Whole *books.Decision `json:"-"`
}

// decisionRows lists the decisions of some kinds, or of all, newest first.
func decisionRows(view *books.View, kinds ...schema.Kind) ([]decisionRow, error) {
	decisions, err := view.Decisions()
	rows := []decisionRow{}
	for i := range slices.Backward(decisions) {
		d := &decisions[i]
		if cmp.Or(kinds...) != "" && !slices.Contains(kinds, d.Kind) {
			continue
		}
		row := decisionRow{ID: d.ID, Kind: d.Kind, Author: d.Author, At: d.At, Reason: d.Reason, UndoneBy: d.UndoneBy, Whole: d}
		if d.Close != nil {
			row.Month = d.Close.Month
		}
		if d.Import != nil {
			row.Import = new(*d.Import)
			row.Import.Balances = nil
		}
		rows = append(rows, row)
	}
	return rows, err
}

type decisionList struct{ paged[decisionRow] }

func (decisionList) Kinds() []schema.Kind {
	return []schema.Kind{
		schema.KindImport, schema.KindAccept, schema.KindMatch, schema.KindAdopt, schema.KindAdjust,
		schema.KindOpening, schema.KindVoid, schema.KindFees, schema.KindClose, schema.KindUndo,
	}
}

func (decisionList) Subjects() []schema.Subject {
	return []schema.Subject{schema.WalletStatement, schema.BankStatement, schema.Orders}
}

func (r *request) decisionsOf(kinds ...schema.Kind) (decisionList, error) {
	rows, err := decisionRows(r.view, kinds...)
	return decisionList{pageOf(&r.input, "page", rows)}, err
}

func (c *Console) decisions(r *request) (decisionList, error) {
	return r.decisionsOf(oneOf(&r.input, "kind", decisionList{}.Kinds()...))
}

func (c *Console) imports(r *request) (decisionList, error) { return r.decisionsOf(schema.KindImport) }

func decisionWithID(view *books.View, id string) (*books.Decision, error) {
	decisions, err := view.Decisions()
	if at := slices.IndexFunc(decisions, func(d books.Decision) bool { return d.ID == id }); at >= 0 {
		return &decisions[at], nil
	}
	return nil, cmp.Or(err, refuse(http.StatusNotFound, "unknown_decision"))
}

func (c *Console) decision(r *request) (*books.Decision, error) {
	r.need("id")
	return decisionWithID(r.view, r.text("id"))
}

func (c *Console) undo(r *request) (books.Decision, error) {
	r.need("id")
	return decide(r, c.Desk.Undo, r.text("id"))
}
