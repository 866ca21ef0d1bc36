package importing

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

// Warning is a reason to look twice at a file that can be imported.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file"`
	// Args are the message's particulars, in order, for a translation of it.
	Args []string `json:"-"`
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

func (c *fileCheck) warn(code, format string, args ...string) {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg
	}
	if !slices.ContainsFunc(c.warnings, func(w Warning) bool { return w.Code == code }) {
		c.warnings = append(c.warnings, Warning{code, fmt.Sprintf(format, values...), c.record.File, args})
	}
}

func (im *Importer) warningsOf(view *books.View, file *Import, checked *pending, outcome overlap.Outcome) ([]Warning, error) {
	c, read := fileCheck{view: view, file: file, record: checked.record, keys: checked.keys}, file.Reading
	if read == nil {
		return nil, nil
	}
	if today := im.reconciler.Now().Day(); checked.lineDays.To > today {
		first := file.Statement.Lines[slices.IndexFunc(file.Statement.Lines, func(line schema.Line) bool { return line.Day > today })]
		c.warn("future_dates", "line %s is dated %s, in the future; check --date-order, and whether the file has scheduled movements", strconv.Itoa(first.Number), first.Day.String())
	}
	if fault := read.Disagreement; fault != nil {
		c.warn("forced", "the file disagrees with its own reading at line %s, %q, and is taken as it is", strconv.Itoa(fault.Line), fmt.Sprintf("%.80s", fault.Value))
	}
	if read.OtherMethods != nil {
		c.warn("other_methods", "orders paid by %s are expected as Pix; give --unpaid WORD for any that is not", fmt.Sprintf("%.200s", strings.Join(read.OtherMethods, ", ")))
	}
	if outcome.Misread != "" {
		c.warn("misread_before", "an earlier version misread this file, in import %s; once this one is recorded, withdraw that with `lastro undo`", outcome.Misread)
	}
	if outcome.Separated != 0 {
		c.warn("taken_as_separate", "line %s has the day and amount of one that is already in, in other words, and is taken for another movement; if it is the same, give --overlap same", strconv.Itoa(outcome.Separated))
	}
	c.warnOfSort(read.LooksLike)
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
		c.warn("like_orders", "this looks like a shop's orders, which `import orders` reads")
	case statement.ForBank:
		c.warn("like_bank", "this looks like a bank's statement, which `import bank` reads")
	case statement.ForWallet:
		c.warn("like_statement", "this looks like a wallet's statement, which `import statement` reads")
	}
}

func (c *fileCheck) warnOfOwner(owner string) {
	c.warn("other_owner", "this looks like the file of %s", owner)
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
			c.warn("account_case", "account %q differs from %q only in letter case, and counts as another account", c.record.Account, other.Account)
		}
		if !ours && (other.Subject == schema.Orders) == ofOrders && other.Lines > 0 && other.From <= c.record.To && c.record.From <= other.To {
			alike = append(alike, &imports[i])
		}
	}
	// A provider's wallets may all be of one account, so its number tells only where it has changed.
	switch {
	case ofOrders, ownNumber == form.Account:
	case ownNumber != "":
		c.warn("other_number", "the file is of account number %s, and earlier ones of %s were of %s", form.Account, ownerOf(c.record), ownNumber)
	case numberOwner != "" && c.record.Subject == schema.BankStatement:
		c.warnOfOwner(numberOwner)
	}
	return c.compareLines(alike)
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
			c.warn("other_orders", "these orders are already in, by import %s, as paid through something else, so each would be expected twice; withdraw that with `lastro undo`", other.ID)
		} else if found > len(sample)/2 {
			c.warnOfOwner(ownerOf(other.Import))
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
		c.warnOfOwner(most.String())
	}
	return err
}

var walletInTitle = regexp.MustCompile(`(?i)\b(?:carteira|wallet|subconta)\W+([\pL\d_.-]+)`)

func (c *fileCheck) compareWithTitle(title string) {
	named := c.record.Wallet
	if match := walletInTitle.FindStringSubmatch(title); match != nil && c.record.Subject == schema.WalletStatement && !strings.EqualFold(match[1], named.Name) {
		for _, named.Name = range [...]string{match[1], strings.ToLower(match[1])} {
			if c.view.Knows(named) {
				c.warnOfOwner(named.String())
			}
		}
	}
}
