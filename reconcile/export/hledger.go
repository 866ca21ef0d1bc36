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
	if err := checkAccountsDiffer(r, nil, options); err != nil {
		return err
	}
	out := bufio.NewWriterSize(to, 64<<10)
	fmt.Fprintf(out, "; Lastro, %s, at log position %s. Dates are booking days in %s.\n", r.Wallets.Environment, r.View.Position, ledger.ZoneName)
	for entry, err := range journal(r, options) {
		if err == nil {
			_, err = out.Write(entry.appendTransaction(out.AvailableBuffer(), options))
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func (e *entry) appendTransaction(text []byte, options Options) []byte {
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(text, options.mask(part)...)
		}
	}
	// Escaping would part a CPF from its label.
	escape := func(text string) string { return ledger.Escape(options.mask(text)) }
	// ledger reads one tag to a line. The real date is not named "date", which hledger would obey.
	tag := func(name, value string) {
		if value != "" {
			add("    ; ", name, ": ", value, "\n")
		}
	}
	add("\n", e.booked.String(), " (", e.id, ") ", string(e.movement))
	if e.providerID != "" {
		add(" ", escape(e.providerID))
	}
	add("\n")
	tag("moved", e.moved.String())
	if e.late() {
		tag("late", "its own month was closed")
	}
	tag("reverses", e.reverses)
	tag("reference", escape(e.reference))
	for _, p := range e.postings {
		add("    ", p.account, "  ", p.amount.String(), " BRL\n")
	}
	return text
}
