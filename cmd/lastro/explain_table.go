package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// happening is one row of a story's timeline.
type happening struct {
	position schema.Position
	at       ledger.Instant
	item     string
	amount   ledger.Figure
	detail   string
	// under marks a row that belongs to the one above, whose position it does not repeat on a terminal.
	under     bool
	operation string
}

// storyTables gives a terminal a timeline for each operation, and CSV all of them as one.
func (a *app) storyTables(told *explanation) (tables []sheet.Table) {
	var all []happening
	add := func(title string, rows []happening) {
		if all = append(all, rows...); len(rows) > 0 {
			tables = append(tables, a.timelineTable(rows).Titled(title))
		}
	}
	for i := range told.Operations {
		add(operationTitle(&told.Operations[i]), operationTimeline(&told.Operations[i]))
	}
	add("Imported lines", lineRows(told))
	add("Exceptions from reconciling", otherExceptionRows(told))
	add("Decisions", decisionRows(told))
	if a.output.Format != sheet.Terminal {
		return []sheet.Table{a.timelineTable(all)}
	}
	return tables
}

func (a *app) timelineTable(rows []happening) sheet.Table {
	return sheet.List("timeline", rows, func(row *sheet.Row, h *happening) {
		position, item := h.position, h.item
		if h.under && a.output.Format == sheet.Terminal {
			position, item = 0, "  "+item
		}
		row.Wide().Text("operation", h.operation).Narrow().When(position != 0).Position(position)
		row.Always().Instant("time", h.at).Text("item", item).Figure("amount", h.amount).Text("detail", h.detail)
	})
}

// phrases joins what there is to say.
func phrases(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// labelled says nothing where there is no value.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

func operationTitle(o *explain.Operation) string {
	relation := map[explain.Relation]string{explain.Original: "Its original: ", explain.Claim: "Related: "}[o.Relation]
	return fmt.Sprintf("%s%s %s: %s", relation, o.Kind, o.ID, phrases(
		cmp.Or(string(o.State), "disowned"), aftermath(o), o.Key.Wallet(o.Wallet).String(), labelled("reference", o.Reference),
		labelled("end-to-end id", o.EndToEndID), labelled("answer by", o.Deadline.String()), o.Detail,
	))
}

// aftermath says what an operation's state leaves out: a dispute's stake or loss, a split, and what claims have done.
func aftermath(o *explain.Operation) string {
	var parts []string
	switch {
	case o.Lost != 0:
		parts = append(parts, o.Lost.String()+" paid out")
	case o.Unheld && o.Amount != 0:
		parts = append(parts, o.Amount.String()+" at stake")
	}
	if o.Unheld {
		parts = append(parts, "nothing held")
	}
	for _, befallen := range o.Fates {
		parts = append(parts, strings.ToLower(text.English.Word(string(befallen.Fate)))+" "+befallen.Amount.String())
	}
	for _, share := range o.Shares {
		parts = append(parts, fmt.Sprintf("split %s to %s", share.Amount, cmp.Or(share.Wallet, "an unknown wallet")))
	}
	return phrases(parts...)
}

func authenticated(d *explain.Delivery) string {
	how := "signature " + string(d.Signature)
	if d.Signature == providers.Unsigned {
		how = "unsigned, by " + strings.ReplaceAll(string(d.Authentication), "_", " ")
	}
	if d.OtherOperations > 0 {
		how += fmt.Sprintf(", other operations in it: %d", d.OtherOperations)
	}
	return how
}

func operationTimeline(o *explain.Operation) (rows []happening) {
	for _, moment := range o.Timeline() {
		if d := moment.Delivery; d != nil {
			item, says := "delivery", phrases(string(d.Step), strings.TrimSpace(d.Counterpart.Name+" "+d.Counterpart.Document))
			if d.DuplicateOf != 0 {
				item, says = "duplicate", "same body as "+d.DuplicateOf.String()
			}
			amount := d.Amount
			if o.Kind == ledger.Dispute && amount.Value == 0 {
				amount = ledger.Figure{} // it is what was blocked
			}
			rows = append(rows, happening{position: d.Position, at: d.Received, item: item, amount: amount,
				detail: phrases(says, labelled("disowned by", d.VoidedBy), labelled("secret", d.SecretID), authenticated(d))})
		}
		for _, s := range moment.ManualEvents {
			row := happening{position: s.Position, at: s.At, item: "stand-in", amount: s.Amount, detail: phrases(string(s.Step), "from decision "+s.Decision)}
			if !s.Stands {
				row.detail += ", since replaced or undone"
			}
			rows = append(rows, row)
		}
		for i := range moment.Entries {
			rows = append(rows, entryRows(&moment.Entries[i])...)
		}
	}
	for _, e := range o.Exceptions {
		row := exceptionRow(&e.Exception)
		if !e.Open {
			row.item = "accepted exception"
		}
		rows = append(rows, row)
	}
	for i := range rows {
		rows[i].operation = o.ID
	}
	return rows
}

func exceptionRow(e *ledger.Exception) happening {
	return happening{at: e.Since, item: "exception", amount: ledger.Given(e.Amount), detail: fmt.Sprintf("%s %s: %s", e.ID, e.Kind, e.What)}
}

// otherExceptionRows lists the exceptions that no operation's timeline has.
func otherExceptionRows(told *explanation) (rows []happening) {
	shown := map[string]bool{}
	for _, operation := range told.Operations {
		for _, e := range operation.Exceptions {
			shown[e.ID] = true
		}
	}
	for _, e := range told.Exceptions {
		if !shown[e.ID] {
			rows = append(rows, exceptionRow(&e))
		}
	}
	return rows
}

func entryRows(e *explain.Entry) []happening {
	head := happening{position: e.Position, at: e.At, item: "entry", detail: e.ID + ": " + e.Rule}
	if e.Reversal {
		head.item, head.detail = "correction", phrases(e.ID, labelled("reverses", e.Reverses))
	}
	if e.Booked != e.At.Day() {
		head.item += ", booked " + e.Booked.String()
	}
	rows := []happening{head}
	for _, p := range e.Postings {
		side := "debit"
		if p.Amount < 0 {
			side = "credit"
		}
		account := p.Account.FullName(p.Wallet)
		if p.Share {
			account += ", its share of the split"
		}
		rows = append(rows, happening{position: e.Position, item: side, amount: ledger.Given(p.Amount), detail: account, under: true})
	}
	return rows
}

// lineRows lists the matched lines, then those that only share a name with the story.
func lineRows(told *explanation) (rows []happening) {
	add := func(subject schema.Subject, line *books.Line, operation, status string) {
		rows = append(rows, happening{position: line.Position, at: line.At, item: string(subject) + " line", amount: ledger.Given(line.Amount), operation: operation,
			detail: phrases(status, line.Day.String(), line.Description, postedAs(line), "key "+line.Key.String(), "import "+line.Import)})
	}
	for _, match := range told.Matches {
		for _, line := range match.Lines {
			add(match.Subject, &line, match.Operation.ID, fmt.Sprintf("matched to %s %s (%s)", match.Operation.Kind, match.Operation.ID, match.Rule))
		}
	}
	for _, line := range told.UnmatchedLines() {
		add(line.Subject, &line.Line, "", "matched to none of the above")
	}
	return rows
}

// postedAs says when the API took an order, and with what status.
func postedAs(line *books.Line) string {
	if line.Posted == 0 {
		return ""
	}
	return "posted as " + cmp.Or(line.Status, "paid") + " at " + line.Posted.Time().Format(time.DateTime)
}

func decisionRows(told *explanation) (rows []happening) {
	for _, d := range told.Decisions {
		detail := []string{
			d.ID, labelled("by", d.Author), labelled("approved by", d.Approver()), labelled("ends request", d.RequestEnded()), labelled("under rule", d.ByRule),
			labelled("undoes", strings.Join(d.Undone(), " ")), labelled("undone by", d.UndoneBy), d.Reason,
		}
		for _, evidence := range d.Evidence {
			detail = append(detail, labelled("evidence", evidence.String()))
		}
		rows = append(rows, happening{position: d.Position, at: d.At, item: string(d.Kind), detail: phrases(detail...)})
	}
	return rows
}
