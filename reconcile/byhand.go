package reconcile

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// Pairing is a person's word that lines and operations are the same money.
type Pairing struct {
	// Exceptions supply their lines if Lines is empty, and their operations if Operations is.
	Exceptions []string         `json:"exceptions,omitempty"`
	Lines      []schema.LineKey `json:"lines,omitempty"`
	Operations []ledger.Key     `json:"operations,omitempty"`
	// Replaces names adjustments that the operations make redundant. Adoptions of the lines need not be named.
	Replaces []string `json:"replaces,omitempty"`
}

// Match records a match by hand. If the amounts differ, an amount_mismatch follows.
// Any of the lines that was adopted gives way to the operations, so the money counts once.
func (d *Desk) Match(ctx context.Context, by By, pairing Pairing) (books.Decision, error) {
	return d.decide(ctx, schema.KindMatch, by, func(view *books.View) (schema.Decision, error) {
		m := &schema.Match{Lines: pairing.Lines, Operations: pairing.Operations, Replaces: slices.Clone(pairing.Replaces)}
		var err error
		if len(pairing.Exceptions) > 0 {
			err = d.fillMatch(view, m, pairing.Exceptions)
		}
		m.Lines, m.Operations, m.Replaces = distinct(m.Lines), distinct(m.Operations), distinct(m.Replaces)
		for _, step := range [...]func(*books.View, *schema.Match) error{checkMembers, placeMatch, replaceAdoptions} {
			if err == nil {
				err = step(view, m)
			}
		}
		return schema.Decision{Match: m}, err
	})
}

func distinct[T comparable](values []T) (kept []T) {
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value], kept = true, append(kept, value)
		}
	}
	return kept
}

// fillMatch takes from exceptions whichever side the person did not name.
func (d *Desk) fillMatch(view *books.View, m *schema.Match, ids []string) error {
	findings, s, err := d.find(view, ids, exact)
	if err != nil {
		return err
	}
	takeLines, takeOperations := len(m.Lines) == 0, len(m.Operations) == 0
	var lineCount, itemCount int
	for _, f := range findings {
		if !f.CanMatch() || f.check.target != findings[0].check.target {
			return Conflict.refuse("cannot_match", "exception %s has no line or movement to match with the others", f.ID)
		}
		m.Subject, m.Wallet = f.check.subject, f.check.wallet
		sides, err := s.sides(view, f.check, []int{f.tie}, math.MaxInt)
		if err != nil {
			return err
		}
		for i := 0; takeLines && i < len(sides[0].Lines); i++ {
			m.Lines = append(m.Lines, sides[0].Lines[i].Key)
		}
		for _, item := range sides[0].Items {
			if takeOperations && (f.Problem != CountedTwice || !item.StandIn) {
				m.Operations = append(m.Operations, item.Operation)
			}
		}
		if verdict := f.check.Ties[f.tie].Verdict; verdict == match.Ambiguous || verdict == match.Surplus && len(sides[0].Lines) > 1 && len(sides[0].Items) > 2 {
			lineCount, itemCount = len(m.Lines), len(m.Operations)
		}
	}
	if lineCount != itemCount && (takeLines || takeOperations) {
		return Conflict.refuse("choose", "that would pair %d lines with %d operations; say which line is which operation's", lineCount, itemCount)
	}
	return nil
}

// checkMembers refuses operations that the books lack, and anything already matched by hand.
func checkMembers(view *books.View, m *schema.Match) error {
	if len(m.Lines)+len(m.Operations)+len(m.Replaces) < 2 || len(m.Replaces) > 0 && len(m.Operations) == 0 {
		return Invalid.refuse("nothing_to_match", "a match needs a line and an operation, or several of either that cancel out")
	}
	for _, key := range m.Operations {
		if operation, err := operationWithKey(view, key); err != nil || len(operation.Events) == 0 {
			return cmp.Or(err, NotFound.refuse("unknown_operation", "the books have no %s %.80q", key.Kind, key.ID))
		}
	}
	for _, id := range m.Replaces {
		replaced, err := decisionWithID(view, id)
		if err != nil {
			return err
		}
		if replaced.Kind != schema.KindAdjust || replaced.UndoneBy != "" {
			return Conflict.refuse("cannot_replace", "decision %s is not an adjustment that stands", id)
		}
	}
	return nil
}

// placeMatch finds the one statement, bank or shop whose lines a match names.
func placeMatch(view *books.View, m *schema.Match) error {
	if len(m.Lines) == 0 {
		if m.Subject == "" && len(m.Replaces) == 0 {
			return Invalid.refuse("nothing_to_match", "name a line, or the exceptions of operations that cancel out")
		}
		return nil
	}
	imports, err := view.Standing(schema.KindImport)
	if err != nil {
		return err
	}
	lines, err := view.LinesKeyed(m.Lines)
	if err != nil {
		return err
	}
	having := map[target]map[schema.LineKey]bool{}
	for _, line := range lines {
		if i := slices.IndexFunc(imports, func(d books.Decision) bool { return d.ID == line.Import }); i >= 0 {
			place := target{subject: imports[i].Import.Subject, wallet: imports[i].Import.Wallet}
			if having[place] == nil {
				having[place] = map[schema.LineKey]bool{}
			}
			having[place][line.Key] = true
		}
	}
	var places []target
	for place, keys := range having {
		if len(keys) == len(m.Lines) && (m.Subject == "" || place == target{subject: m.Subject, wallet: m.Wallet}) {
			places = append(places, place)
		}
	}
	if len(places) == 0 {
		return NotFound.refuse("unknown_line", "no one wallet, bank or shop has all of those lines; `lastro resolve show` gives their keys")
	}
	if len(places) > 1 {
		return Conflict.refuse("choose", "several statements have such lines; name the exception as well")
	}
	m.Subject, m.Wallet = places[0].subject, places[0].wallet
	matches, err := view.Standing(schema.KindMatch)
	if err != nil {
		return err
	}
	for _, key := range m.Operations {
		operation, err := operationWithKey(view, key)
		if err != nil {
			return err
		}
		spare := places[0].shows(operation)
		for _, other := range matches {
			if other.Match.Subject == m.Subject && other.Match.Wallet == m.Wallet && slices.Contains(other.Match.Operations, key) {
				if spare--; spare == 0 {
					return Conflict.refuse("already_matched", "decision %s already matches %s %s; undo it first", other.ID, key.Kind, key.ID)
				}
			}
		}
		if spare <= 0 {
			return Conflict.refuse("cannot_match", "%s %s moved no money that those lines could show", key.Kind, key.ID)
		}
	}
	return nil
}

// shows counts an operation's entries that a target's lines could be about.
func (t target) shows(operation ledger.Operation) (count int) {
	movements := []ledger.Movement{ledger.PaymentReceived, ledger.DepositReceived}
	if t.subject == schema.BankStatement {
		movements = []ledger.Movement{ledger.WithdrawalPaid, ledger.WithdrawalReturn}
	}
	for _, entry := range ledger.Settle(operation, nil).Entries {
		if entry.EffectOn(t.wallet).Available != 0 ||
			t.subject != schema.WalletStatement && operation.Environment == ledger.Production && slices.Contains(movements, entry.Movement) {
			count++
		}
	}
	return count
}

// replaceAdoptions refuses lines that are matched by hand already, and names the decisions that adopted any.
func replaceAdoptions(view *books.View, m *schema.Match) error {
	decisions, err := view.Decisions()
	lines := map[schema.LineKey]bool{}
	for _, key := range m.Lines {
		lines[key] = true
	}
	for _, earlier := range decisions {
		if earlier.UndoneBy != "" {
			continue
		}
		if other := earlier.Match; other != nil && other.Subject == m.Subject && other.Wallet == m.Wallet &&
			slices.ContainsFunc(other.Lines, func(key schema.LineKey) bool { return lines[key] }) {
			return Conflict.refuse("already_matched", "decision %s already matches one of those lines; undo it first", earlier.ID)
		}
		for _, standIn := range earlier.StandIns {
			if !lines[standIn.Line] || standIn.Operation.Wallet(standIn.Wallet) != m.Wallet || strings.HasPrefix(standIn.Operation.ID, differencePrefix) {
				continue
			}
			if len(m.Operations) == 0 || slices.Contains(m.Operations, standIn.Operation) {
				return Conflict.refuse("already_matched", "decision %s adopted one of those lines; undo it first", earlier.ID)
			}
			m.Replaces = distinct(append(m.Replaces, earlier.ID))
		}
	}
	return err
}

// OperationNamed returns the one operation with an id, or failing that with such an end-to-end id or reference.
// Where several share it, KIND:NAME or WALLET:KIND:NAME picks one.
func OperationNamed(view *books.View, text string) (ledger.Key, error) {
	parts := strings.SplitN(text, ":", 3)
	found, err := view.Find(text, parts[len(parts)-1])
	if err != nil {
		return ledger.Key{}, err
	}
	var keys []ledger.Key
	for _, byID := range [...]bool{true, false} {
		for _, operation := range found {
			settled := operation.Settled()
			names := []string{settled.EndToEndID, settled.Reference}
			if byID {
				names = []string{operation.ID}
			}
			if slices.ContainsFunc(names, func(name string) bool {
				kinded := string(operation.Kind) + ":" + name
				return name != "" && (text == name || text == kinded || text == settled.Result.Wallet.Name+":"+kinded)
			}) {
				keys = append(keys, operation.Key)
			}
		}
		if len(keys) == 1 {
			return keys[0], nil
		}
		if len(keys) > 1 {
			return ledger.Key{}, Conflict.refuse("choose", "%d operations are known as %.80q; write KIND:ID or WALLET:KIND:ID, as in %s:%s", len(keys), text, keys[0].Kind, keys[0].ID)
		}
	}
	return ledger.Key{}, NotFound.refuse("unknown_operation", "the books have no operation known as %.80q", text)
}
