package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Audit is what an audit file shows.
type Audit struct {
	Checkpoint
	// Month is the close's own, and Days are the booking days that it fixed.
	Month ledger.Month
	Days  books.Period
	// RestsOn is the month of the previous close. The opening figures are those that
	// closes up to it recorded: they are in the signed history, but are not recomputed.
	RestsOn ledger.Month
	// WrittenUnder is the version of the rules that wrote the file, where it is not this program's.
	WrittenUnder string
	// Shown and Withheld count the records with and without their bodies.
	Shown, Withheld int
	// WithheldLater counts the withheld deliveries received between the month's end and its close.
	WithheldLater int
	// Wallets and Movements are recomputed from the bodies.
	Wallets   []AuditedWallet
	Movements []AuditedMovement
	Findings

	// Close is the decision that closed the month. NamesOverridden is unset where the file only counts what it overrode.
	Close           books.Decision
	NamesOverridden bool

	// then is the recomputed books as the close saw them.
	then     *books.View
	recorded books.RecordedClose
}

// AuditedWallet is a wallet at both ends of the audited days.
type AuditedWallet struct{ Opening, Closing books.Balance }

// AuditedMovement is what one movement did to one wallet over the audited days.
type AuditedMovement struct {
	Wallet   ledger.Wallet
	Movement ledger.Movement
	ledger.Effect
}

// CheckExport checks a file that Export wrote, recomputes its month, and lends what it found. It needs no data folder.
// The Audit has a Month only if the file could be recomputed, and its lists can be read only until use returns.
func CheckExport(ctx context.Context, file *os.File, keys []note.Verifier, kept []string, progress projector.Progress, use func(*Audit) error) error {
	a := auditor{history: newHistory(keys), withheld: map[kindAndDay]*withheldRecords{}, withheldLists: map[string]bool{}}
	conclude := func(err error) error {
		if err != nil {
			a.found.Month = 0
		}
		if err := a.Differences.addFlaw(err); err != nil {
			return err
		}
		a.Differences.sort()
		a.found.Findings = a.Findings
		return use(&a.found)
	}
	opened, err := unseal(file, keys, auditFormat)
	if err != nil {
		return conclude(err)
	}
	log, err := newFileLog()
	if err != nil {
		return err
	}
	defer log.close()
	if err := a.read(ctx, opened, kept, log, progress); err != nil || a.Differences != nil {
		return conclude(err)
	}
	return projector.Scratch{Log: log, End: a.last.Sequence(), Progress: progress, Partial: a.withholdsDeliveries}.With(ctx, func(view *books.View) error {
		return conclude(a.recompute(view, opened.Books))
	})
}

type auditor struct {
	*history
	found    Audit
	withheld map[kindAndDay]*withheldRecords
	// withheldLists has the ids of the closes' lists that the file does not show whole.
	withheldLists       map[string]bool
	withholdsDeliveries bool
}

// kindAndDay is all that decides, with its position, whether a record may be withheld.
type kindAndDay struct {
	kind schema.Kind
	day  ledger.Day
}

type withheldRecords struct {
	first *schema.StoredRecord
	count int
}

// read holds the file's records against its checkpoints, and copies them to a log that can be replayed.
func (a *auditor) read(ctx context.Context, file *sealed, kept []string, log *fileLog, progress projector.Progress) error {
	a.found.Checkpoint = file.Checkpoint
	a.signed = append(a.signed, namedCheckpoint{file.Checkpoint, "the file's seal", 0})
	for _, position := range append(file.Closes, file.Position) {
		a.expect(position)
	}
	for _, checkpoint := range kept {
		a.addKept(checkpoint)
	}
	if later := slices.IndexFunc(a.signed, func(c namedCheckpoint) bool { return c.Position > file.Position }); later >= 0 {
		return fmt.Errorf("the checkpoint given is of position %s, past the file's end at %s; give an earlier one, or check a later month's file",
			a.signed[later].Position, file.Position)
	}
	err := file.each(ctx, func(l *leaf, record *schema.StoredRecord, body tlog.Hash) error {
		if l.Withheld != nil {
			a.countWithheld(record)
		}
		a.add(record, body)
		progress.Report(record.Position.Sequence(), file.Position.Sequence())
		return log.append(record, l.Withheld == nil)
	})
	if err != nil {
		return err
	}
	if a.last > file.Position {
		return &flawError{a.last, "the file has records that its seal's root does not cover"}
	}
	a.found.Shown = int(a.edge.Size) - a.found.Withheld
	a.settle()
	return log.flush()
}

func (a *auditor) countWithheld(record *schema.StoredRecord) {
	key := kindAndDay{record.Kind, record.At.Day()}
	if a.withheld[key] == nil {
		a.withheld[key] = &withheldRecords{first: record}
	}
	a.withheld[key].count++
	a.found.Withheld++
	a.withholdsDeliveries = a.withholdsDeliveries || record.Kind == schema.KindDelivery
	if isReviewList(record.Kind) {
		a.withheldLists[record.ID] = true
	}
}

// recompute reads the month from books in which no withheld record has booked anything.
func (a *auditor) recompute(view *books.View, version string) error {
	closes, err := view.ActiveDecisions(schema.KindClose)
	if err != nil {
		return err
	}
	if len(closes) == 0 || closes[len(closes)-1].Position != a.last {
		return &flawError{a.last, "the file does not end with a close"}
	}
	c, _ := closingOf(closes, closes[len(closes)-1].Close.Month)
	a.found.Close, a.found.Month, a.found.Days, a.found.RestsOn = c.Decision, c.Close.Month, c.days(), c.previous.Month

	for key, records := range a.withheld {
		if c.mustShow(records.first) {
			a.Differences.add(InFile, records.first.Position, "the file withholds a record that the month may depend on: %s, %s", key.kind, key.day)
		}
		if key.kind == schema.KindDelivery && key.day > c.days().To {
			a.found.WithheldLater += records.count
		}
	}
	then, err := view.KnownAt(c.Close.Position)
	if err != nil {
		return err
	}
	a.found.then = then
	roll, err := c.opened(view)
	if err != nil {
		return err
	}
	days, err := view.Recorded(c.Close).Days(c.days())
	if err != nil {
		return err
	}
	for _, day := range days {
		recorded, recordedErr := books.Collect(view.Recorded(c.Close).Totals(books.Period{From: day, To: day}))
		var totals []schema.ClosedTotal
		if c.days().Has(day) {
			totals, err = then.ClosedTotals(day)
		}
		if err = cmp.Or(recordedErr, err); err != nil {
			return err
		}
		a.compareTotals(recorded, totals)
		roll.move(totals)
	}
	a.found.Wallets, a.found.Movements = roll.result()
	if err := a.checkLists(view); err != nil {
		return err
	}
	if version != books.Version() {
		a.found.WrittenUnder = version
	}
	if a.Differences != nil && a.found.WrittenUnder != "" {
		a.Differences.add(InFigures, 0, "the file was written under %s and this program has %s; check it with the version that wrote it", version, books.Version())
	}
	return nil
}

func (a *auditor) compareTotals(recorded, recomputed []schema.ClosedTotal) {
	if slices.Equal(recorded, recomputed) {
		return
	}
	sides := map[schema.ClosedTotal][2]ledger.Money{}
	for side, totals := range [2][]schema.ClosedTotal{recorded, recomputed} {
		for _, total := range totals {
			amount := total.Amount
			total.Amount = 0
			amounts := sides[total]
			amounts[side] += amount
			sides[total] = amounts
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(sides), compareTotalKeys) {
		if amounts := sides[key]; amounts[0] != amounts[1] {
			a.Differences.add(InFigures, 0, "%s, %s, %s, %s: the close recorded %s and the records give %s",
				key.Day, key.Wallet, key.Movement, key.Account, amounts[0], amounts[1])
		}
	}
}

func compareTotalKeys(a, b schema.ClosedTotal) int {
	return cmp.Or(cmp.Compare(a.Day, b.Day), a.Compare(b.Wallet), cmp.Compare(a.Movement, b.Movement), cmp.Compare(a.Account, b.Account))
}
