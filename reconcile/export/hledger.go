package export

import (
	"bufio"
	"fmt"
	"io"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/report"
)

// Hledger writes a journal that hledger and ledger both read. All text from outside goes through ledger.Escape.
func Hledger(to io.Writer, r *report.Reporter, options Options) error {
	out := bufio.NewWriterSize(to, 64<<10)
	fmt.Fprintf(out, "; Lastro, %s, at log position %s. Dates are booking days in %s.\n", r.Wallets.Environment, r.View.Position, ledger.ZoneName)
	for entry, err := range journal(r, options) {
		if err == nil {
			_, err = out.Write(entry.appendTransaction(out.AvailableBuffer()))
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func (e *entry) appendTransaction(text []byte) []byte {
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(text, part...)
		}
	}
	// ledger reads one tag to a line. The real date is not named "date", which hledger would obey.
	tag := func(name, value string) {
		if value != "" {
			add("    ; ", name, ": ", value, "\n")
		}
	}
	add("\n", e.booked.String(), " (", e.id, ") ", string(e.movement))
	if e.providerID != "" {
		add(" ", ledger.Escape(e.providerID))
	}
	add("\n")
	tag("moved", e.moved.String())
	if e.late() {
		tag("late", "its own month was closed")
	}
	tag("reverses", e.reverses)
	tag("reference", ledger.Escape(e.reference))
	for _, p := range e.postings {
		add("    ", p.account, "  ", p.amount.String(), " BRL\n")
	}
	return text
}
