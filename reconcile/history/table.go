package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/internal/list"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Table lists the decisions that a filter picks, oldest first. In CSV, even the summary cuts nothing short.
func (h History) Table(filter Filter, format sheet.Format, say func(text.Message) string) (sheet.Table, error) {
	decisions, err := h.Select(filter)
	if err != nil {
		return sheet.Table{}, err
	}
	described, err := h.Describe(decisions)
	whole := map[string]string{}
	for i := 0; i < len(decisions) && err == nil && format.IsCSV(); i++ {
		whole[decisions[i].ID], err = text.WholeSummary(h.View, decisions[i], say)
	}
	return sheet.List("decisions", described, func(row *sheet.Row, listed *Described) {
		d := cmp.Or(listed.Decision, new(books.Decision))
		what := cmp.Or(whole[d.ID], text.Summary(d.Kind, &d.Decision).String())
		row.Text("id", d.ID).Term("kind", string(d.Kind)).Instant("at", d.At).Text("author", d.Author)
		// In a terminal the wallets, the days and the amount come before the long texts. Elsewhere the first columns keep their places.
		if format == sheet.Terminal {
			row.Text("wallets", firstWallet(listed.Wallets)).Day("affects_from", listed.Affects.From).Figure("amount", listed.Amount)
		}
		row.Text("what", what).Text("reason", d.Reason).Text("undone_by", d.UndoneBy).Wide().Position(d.Position)
		row.Figure("amount", listed.Amount).Narrow().Text("approver", d.Approver())
		row.Wide().Text("system_user", d.SystemUser).Text("evidence", strings.Join(spelt(d.Evidence), " | "))
		row.Text("wallets", strings.Join(spelt(listed.Wallets), " | ")).Day("affects_from", listed.Affects.From).Day("affects_to", listed.Affects.To)
		row.Text("ids", strings.Join(list.Distinct(idsIn(&d.Decision)), " "))
	}).IfEmpty("No decisions."), err
}

// firstWallet keeps a terminal's column narrow.
func firstWallet(wallets []ledger.Wallet) string {
	if len(wallets) > 1 {
		return fmt.Sprintf("%s +%d", wallets[0], len(wallets)-1)
	}
	return strings.Join(spelt(wallets), "")
}

func spelt[T fmt.Stringer](items []T) (texts []string) {
	for _, item := range items {
		texts = append(texts, item.String())
	}
	return texts
}

// idsIn returns all that a decision names: other decisions, exceptions, operations, lines and deliveries.
func idsIn(d *schema.Decision) []string {
	ids := d.Undone()
	for _, a := range d.Accepted {
		ids = append(ids, a.Exception)
	}
	for _, keyed := range d.Events("") {
		ids = append(ids, keyed.Key.ID)
	}
	for i := range d.ManualEvents {
		ids = append(ids, spelt(d.ManualEvents[i].Lines())...)
	}
	switch {
	case d.Match != nil:
		for _, operation := range d.Match.Operations {
			ids = append(ids, operation.ID)
		}
		ids = append(append(ids, spelt(d.Match.Lines)...), d.Match.Replaces...)
	case d.Void != nil:
		ids = append(ids, spelt(slices.Concat(d.Void.Positions, d.Void.InPart))...)
		for _, event := range d.Void.Events {
			ids = append(ids, event.Operation.ID)
		}
	case d.Rule != nil:
		ids = append(ids, d.Rule.Exception)
	case d.ByRule != "":
		ids = append(ids, d.ByRule)
	}
	if request := d.RequestEnded(); request != "" {
		ids = append(ids, request)
	}
	return ids
}
