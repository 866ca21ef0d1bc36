package reconcile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Remedy is an exception's advice in figures.
type Remedy struct {
	// Import is the days whose statement could explain the exception, and is the first thing to try.
	Import books.Period `json:"import,omitzero"`
	// Undo lists the decisions to take back before the rest.
	Undo       []string        `json:"undo,omitempty"`
	Opening    *ledger.Opening `json:"opening,omitempty"`
	Correction *Correction     `json:"correction,omitempty"`
	Redate     *schema.Redate  `json:"redate,omitempty"`

	UndoesOthers  int  `json:"undoes_others,omitempty" doc:"How many other wallets' opening balances that undo takes back too"`
	FromStatement bool `json:"from_statement,omitempty" doc:"Taking opening balances from statements gives the same one"`
}

// advise gives the finding of a wallet's nth stated balance the opening balance or correction that closes exactly its gap.
func (r *Review) advise(f *Difference, c *comparison, n int) error {
	at, remedy := c.points[n].At, new(Remedy)
	var since ledger.Instant
	switch {
	case n > 0:
		since, remedy.Correction = c.points[n-1].At, &Correction{Wallet: c.Wallet, Amount: f.Amount, At: at}
	case c.opening != nil:
		opening := c.opening.Opening
		opening.Available += f.Amount
		since, remedy.Undo, remedy.Opening = opening.At, []string{c.opening.ID}, &opening
		remedy.UndoesOthers = c.opening.Others
	default:
		// An opening balance from before all else replaces nothing, so it is the gap itself.
		first, err := r.firstDay(c)
		if err != nil {
			return err
		}
		since = first.Start() - 1
		remedy.Opening = &ledger.Opening{Wallet: c.Wallet, At: since, Available: f.Amount}
		if len(c.Covered) > 0 {
			own, err := r.FirstBalance(c.Wallet)
			if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
				return err
			}
			remedy.FromStatement = err == nil && own.Available == f.Amount
		}
	}
	if between := (ledger.Between(since+1, at)); since < at && (n > 0 || !c.Covered.Contain(between)) {
		remedy.Import = books.DaysOf(between)
	}
	f.Remedy, f.Advice = remedy, remedy.advice()
	return nil
}

// firstDay returns the first day on which the books or a statement know anything of a wallet.
func (r *Review) firstDay(c *comparison) (ledger.Day, error) {
	first := (c.points[0].At + 1).Day()
	if len(c.Covered) > 0 {
		first = min(first, c.Covered[0].From.Day())
	}
	for _, imported := range c.Imports {
		first = min(first, cmp.Or(imported.First, first))
	}
	// What was booked late is on the first open day at the latest.
	for total, err := range r.View.EachTotal(books.Selection(c.Wallet), books.Period{To: max(first, r.firstOpen)}) {
		if err != nil {
			return 0, err
		}
		first = min(first, total.Day)
	}
	return first, nil
}

func (r *Remedy) advice() string {
	var sentences []string
	if r.Import.To != 0 {
		sentences = append(sentences, fmt.Sprintf("Import a whole statement from %s to %s, and adopt what the books lack.", r.Import.From, r.Import.To))
	}
	var commands []string
	for _, id := range r.Undo {
		commands = append(commands, "`lastro undo "+id+"`")
	}
	lead := "Run "
	if o := r.Opening; o != nil {
		command := fmt.Sprintf("lastro adjust opening %s --at %s --available=%s", walletArguments(o.Wallet), o.At.Short(), o.Available)
		for _, hold := range o.Holds {
			command += " --hold " + quoted(fmt.Sprintf("%s:%s:%s", hold.Cause, hold.Operation.ID, hold.Amount))
		}
		if lead, commands = "If the wallet had money before Lastro, run ", append(commands, "`"+command+"`"); r.Undo != nil {
			lead = "If the opening balance is wrong, run "
		}
	}
	if c := r.Correction; c != nil {
		lead, commands = "If no line explains it, run ", append(commands,
			fmt.Sprintf("`lastro adjust correction %s --at %s --amount=%s`", walletArguments(c.Wallet), c.At.Short(), c.Amount))
	}
	sentences = append(sentences, lead+strings.Join(commands, ", then ")+", with a --reason.")
	if r.FromStatement {
		sentences = append(sentences, "Or take it, and every other wallet's, from the statements: lastro adjust openings-from-statements.")
	}
	if r.UndoesOthers > 0 {
		sentences = append(sentences, fmt.Sprintf("The undo also takes back those of other wallets (%d): give them again as before, without this one.", r.UndoesOthers))
	}
	return strings.Join(sentences, " ")
}

func walletArguments(wallet ledger.Wallet) string {
	arguments := "--source " + quoted(wallet.Source) + " --wallet " + quoted(wallet.Name)
	if wallet.Environment != ledger.Production {
		arguments += " --environment " + string(wallet.Environment)
	}
	return arguments
}

var plainWord = regexp.MustCompile(`^[\w.:-]+$`)

// quoted keeps a provider's text one word when a command is pasted into a shell.
func quoted(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Correction moves a wallet's available balance, up or down, against an account.
type Correction struct {
	Wallet ledger.Wallet  `json:"wallet"`
	Amount ledger.Money   `json:"amount"`
	At     ledger.Instant `json:"at"`
	// Against is one of ledger.CounterAccounts. The default is suspense.
	Against ledger.Account `json:"against,omitempty"`
	// Reference names what is corrected, so that a search for it finds the correction.
	Reference string `json:"reference,omitempty"`
}
