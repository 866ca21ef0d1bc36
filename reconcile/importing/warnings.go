package importing

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// Warning is a reason to look twice at a file that can be imported.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file"`
	// Why is Message, for a page to word.
	Why text.Message `json:"-"`
}

const mostWarnings = 100

// fileCheck looks for signs that a file is not what it is imported as.
type fileCheck struct {
	view     *books.View
	file     *Import
	record   *schema.Import
	keys     []schema.LineKey
	warnings []Warning
}

func (c *fileCheck) warn(why text.Message) {
	if !slices.ContainsFunc(c.warnings, func(w Warning) bool { return w.Code == why.Code }) {
		c.warnings = append(c.warnings, Warning{why.Code, why.String(), c.record.File, why})
	}
}

func (im *Importer) warningsOf(view *books.View, file *Import, checked *pending, outcome overlap.Outcome) ([]Warning, error) {
	c, read := fileCheck{view: view, file: file, record: checked.record, keys: checked.keys}, file.Reading
	if read == nil {
		return nil, nil
	}
	if today := im.reconciler.Now().Day(); checked.lineDays.To > today {
		first := file.Statement.Lines[slices.IndexFunc(file.Statement.Lines, func(line schema.Line) bool { return line.Day > today })]
		c.warn(text.FutureDates(first.Number, first.Day))
	}
	if fault := read.Disagreement; fault != nil {
		c.warn(text.Forced(fault.Line, fault.Value))
	}
	if read.OtherMethods != nil {
		c.warn(text.OtherMethods(strings.Join(read.OtherMethods, ", ")))
	}
	if outcome.Misread != "" {
		c.warn(text.MisreadBefore(outcome.Misread))
	}
	if outcome.Separated != 0 {
		c.warn(text.TakenAsSeparate(outcome.Separated))
	}
	if string(read.LooksLike) != string(file.Subject) {
		c.warnOfSort(read.LooksLike)
	}
	if file.named {
		return c.warnings, nil
	}
	err := cmp.Or(c.compareWithImports(), c.compareWithOperations())
	c.compareWithTitle(read.Title)
	return c.warnings, err
}

func (c *fileCheck) warnOfSort(sort statement.Purpose) {
	switch sort {
	case statement.ForOrders:
		c.warn(text.LikeOrders)
	case statement.ForBank:
		c.warn(text.LikeBank)
	case statement.ForWallet:
		c.warn(text.LikeStatement)
	case statement.ForOpenings:
	}
}

func ownerOf(i *schema.Import) string {
	if i.Subject == schema.BankStatement {
		return i.Account
	}
	return i.Wallet.String()
}

// sameAccount allows for the branch's number before an account's, or a check digit after it.
func sameAccount(a, b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) }

// compareWithImports goes by the names, account numbers, layouts and lines of the imports that stand.
func (c *fileCheck) compareWithImports() error {
	imports, err := c.view.ActiveDecisions(schema.KindImport)
	if err != nil {
		return err
	}
	ofOrders, form := c.record.Subject == schema.Orders, c.record.Form
	var ownNumber, numberOwner string
	var alike []*books.Decision
	for i := range slices.Backward(imports) {
		other := imports[i].Import
		ours, known := other.Target() == c.record.Target(), form.Account != "" && other.Form.Account != ""
		switch {
		case ours && known && sameAccount(form.Account, other.Form.Account):
			ownNumber = form.Account
		case ours && known:
			ownNumber = cmp.Or(ownNumber, other.Form.Account)
		case known && other.Subject != schema.Orders && sameAccount(form.Account, other.Form.Account):
			numberOwner = ownerOf(other)
		}
		if other.Account != c.record.Account && strings.EqualFold(other.Account, c.record.Account) {
			c.warn(text.AccountCase(c.record.Account, other.Account))
		}
		if !ours && (other.Subject == schema.Orders) == ofOrders && other.Lines > 0 && other.From <= c.record.To && c.record.From <= other.To {
			alike = append(alike, &imports[i])
		}
	}
	// A provider's wallets may all be of one account, so its number tells only where it has changed.
	switch {
	case ofOrders, ownNumber == form.Account:
	case ownNumber != "":
		c.warn(text.OtherNumber(form.Account, ownerOf(c.record), ownNumber))
	case numberOwner != "" && c.record.Subject == schema.BankStatement:
		c.warn(text.OtherOwner(numberOwner))
	}
	return cmp.Or(c.compareLines(alike), c.compareWithPosted())
}

// sampleLines is how many of a file's first lines are looked for elsewhere.
const sampleLines = 50

func (c *fileCheck) compareLines(imports []*books.Decision) error {
	const mostImports = 8
	sample := map[schema.LineKey]bool{}
	var days books.Period
	for i, key := range c.keys[:min(len(c.keys), sampleLines)] {
		sample[key], days = true, widened(days, c.file.Statement.Lines[i].Day)
	}
	distance := func(d *books.Decision) int { return max(d.Import.Lines-len(c.keys), len(c.keys)-d.Import.Lines) }
	slices.SortStableFunc(imports, func(a, b *books.Decision) int { return cmp.Compare(distance(a), distance(b)) })
	for _, other := range imports[:min(len(imports), mostImports, len(sample)*mostImports)] {
		found := 0
		for key, err := range c.view.LineKeys(other.ID, days) {
			if err != nil {
				return err
			}
			if sample[key] {
				found++
			}
		}
		if found > len(sample)/2 && c.record.Subject == schema.Orders {
			c.warn(text.OtherOrders(other.ID))
		} else if found > len(sample)/2 {
			c.warn(text.OtherOwner(ownerOf(other.Import)))
		}
	}
	return nil
}

// compareWithOperations looks up the first lines' ids. A bank shares only end-to-end ids with the books.
func (c *fileCheck) compareWithOperations() error {
	if c.record.Subject == schema.Orders {
		return nil
	}
	var names []string
	for _, line := range c.file.Statement.Lines[:min(len(c.keys), sampleLines)] {
		if names = append(names, line.OperationID, line.ID); c.record.Subject == schema.WalletStatement {
			names = append(names, line.EndToEndID)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	operations, err := c.view.Find(names...)
	counts := map[ledger.Wallet]int{}
	var most ledger.Wallet
	for _, operation := range operations {
		for _, event := range operation.Events {
			if !slices.Contains(names, operation.ID) && !slices.Contains(names, event.EndToEndID) || c.record.Subject == schema.BankStatement && operation.Kind == ledger.Withdrawal {
				continue
			}
			wallet := operation.Wallet(event.Wallet)
			for _, share := range event.Shares {
				counts[operation.Wallet(share.Wallet)]++
			}
			if c.record.Subject == schema.WalletStatement && wallet != c.record.Wallet && mayHaveAnotherSide(operation.Kind, event) {
				continue
			}
			if counts[wallet]++; counts[wallet] > counts[most] {
				most = wallet
			}
		}
	}
	switch {
	case counts[most] == 0:
	case c.record.Subject == schema.BankStatement:
		c.warnOfSort(statement.ForWallet)
	case counts[c.record.Wallet] == 0:
		c.warn(text.OtherOwner(most.String()))
	}
	return err
}

// mayHaveAnotherSide reports whether an event's id may rightly be on the statement of a wallet that the books do not have it in yet:
// as a transfer's other leg, or as another part of a split that was adopted from one wallet's statement.
func mayHaveAnotherSide(kind ledger.Kind, event ledger.Event) bool {
	return kind == ledger.Transfer || kind == ledger.Payment && event.Part
}

var walletInTitle = regexp.MustCompile(`(?i)\b(?:carteira|wallet|subconta)\W+([\pL\d_.-]+)`)

func (c *fileCheck) compareWithTitle(title string) {
	named := c.record.Wallet
	if match := walletInTitle.FindStringSubmatch(title); match != nil && c.record.Subject == schema.WalletStatement && !strings.EqualFold(match[1], named.Name) {
		for _, named.Name = range [...]string{match[1], strings.ToLower(match[1])} {
			if c.view.Knows(named) {
				c.warn(text.OtherOwner(named.String()))
			}
		}
	}
}
