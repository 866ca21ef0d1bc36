package reconcile

import (
	"cmp"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// How long things may stay open before they are flagged.
const (
	payoutLimit    = 24 * time.Hour
	holdLimit      = 21 * 24 * time.Hour
	deadlineNotice = 48 * time.Hour
)

// Exceptions returns every open exception, oldest first, in both environments and of any month, closed or not:
// the books' own, those of reconciliation, and the flags on what awaits an outcome.
func (d *Desk) Exceptions(view *books.View) ([]ledger.Exception, error) {
	r, err := d.read(view, recent)
	if err != nil {
		return nil, err
	}
	findings, _ := r.differences()
	remaining, err := open(view, findings)
	return exceptionsOf(remaining), err
}

// DeliveryExceptions counts the open exceptions that the deliveries raise by themselves.
// It matches nothing, so it leaves out those that are for a statement to settle, where one covers their day.
func (d *Desk) DeliveryExceptions(view *books.View) (int, error) {
	findings, ownErr := (&reading{view: view, survey: new(survey)}).own()
	covered, coveredErr := Covered(view)
	remaining, err := open(view, slices.DeleteFunc(findings, func(f *finding) bool {
		return f.Is(ledger.Doubts()...) && slices.ContainsFunc(covered, func(c Coverage) bool {
			return c.Subject == schema.WalletStatement && c.Wallet == f.Wallet && c.Has(f.Since.Day())
		})
	}))
	return len(remaining), cmp.Or(ownErr, coveredErr, err)
}

func exceptionsOf(findings []Finding) []ledger.Exception {
	exceptions := make([]ledger.Exception, len(findings))
	for i := range findings {
		exceptions[i] = findings[i].Exception
	}
	return exceptions
}

// own returns what is odd in the deliveries and no statement has settled. Each lasts until its cause goes.
func (r *reading) own() (findings []*finding, err error) {
	exceptions, err := r.view.Exceptions()
	for _, e := range exceptions {
		// It must stand in the way of the month in which the money really moved.
		if at, shown := r.shownAt[e.ID]; shown {
			e.Since, e.Detail = min(e.Since, at), e.Detail+"; the statement has it at "+timeArgument(at)
		}
		if !r.confirmed[e.ID] {
			findings = append(findings, &finding{Finding: Finding{Exception: e, Sides: noSides()}, during: span{e.Since, never}})
		}
	}
	return findings, err
}

// holds returns the flags on the withdrawals and disputes that are still open.
func (r *reading) holds() (findings []*finding, err error) {
	for operation, err := range r.view.Holding() {
		if err != nil {
			return nil, err
		}
		settled := operation.Settled()
		hold := settled.Hold
		flag := func(problem ledger.Problem, detail string) *finding {
			item := Item{settled.Key, settled.Names, hold.Wallet, ledger.HoldPlaced, hold.Since, -hold.Amount, settled.StandIn}
			f := &finding{during: span{hold.Since, never}, Finding: Finding{Sides: Sides{Lines: []books.Line{}, Items: []Item{item}}}}
			f.Exception = ledger.Exception{
				ID: ledger.DeriveID(problem.Code, operation.String(), detail), Problem: problem,
				Wallet: hold.Wallet, Amount: hold.Amount, Reference: settled.ID, Since: hold.Since, Detail: detail,
			}
			findings = append(findings, f)
			return f
		}
		if settled.Kind == ledger.Withdrawal {
			f := flag(PayoutOverdue, "")
			f.Amount, f.lag, f.ripe = settled.Amount, InFlight, after(hold.Since, payoutLimit)
			continue
		}
		// A dispute is on the list from its first day, and comes back under a sterner flag although it was accepted.
		overdue, due := r.now >= after(hold.Since, holdLimit), settled.Deadline != 0 && r.now >= after(settled.Deadline, -deadlineNotice)
		if overdue {
			flag(HoldOverdue, "")
		}
		if due {
			flag(DeadlineNear, "due "+settled.Deadline.Time().Format("2006-01-02 15:04"))
		}
		if !overdue && !due {
			flag(DisputeOpen, "")
		}
	}
	return findings, nil
}

// Find returns the exception with that id, whatever its period, even once accepted.
func (d *Desk) Find(view *books.View, id string) (Finding, error) {
	found, _, err := d.find(view, []string{id}, recent)
	if err != nil {
		return Finding{}, err
	}
	return found[0].Finding, nil
}

// find returns the findings with those ids, each once, with the survey that they are from. Findings that are
// still a matter of timing count too.
func (d *Desk) find(view *books.View, ids []string, need freshness) ([]*finding, *survey, error) {
	if len(ids) == 0 {
		return nil, nil, Invalid.refuse("no_exception", "name an exception; `lastro exceptions` lists them")
	}
	r, err := d.read(view, need)
	if err != nil {
		return nil, nil, err
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	found := make([]*finding, len(ids))
	for _, f := range r.all {
		if i, wanted := slices.BinarySearch(ids, f.ID); wanted {
			found[i] = f
		}
	}
	if i := slices.Index(found, nil); i >= 0 {
		if r.stale {
			return d.find(view, ids, exact)
		}
		return nil, nil, NotFound.refuse("unknown_exception", "there is no exception %.80q: it may have cleared. `lastro exceptions` lists the open ones", ids[i])
	}
	slices.SortStableFunc(found, func(a, b *finding) int { return cmp.Compare(a.Since, b.Since) })
	return found, r.survey, r.detail(view, found)
}

// detail replaces each finding that was kept without its sides by a copy that has them.
func (s *survey) detail(view *books.View, findings []*finding) error {
	for i, f := range findings {
		if f.check == nil || len(f.Lines)+len(f.Items) > 0 {
			continue
		}
		sides, err := s.sides(view, f.check, []int{f.tie}, MostListed)
		if err != nil {
			return err
		}
		detailed := *f
		detailed.Sides, findings[i] = sides[0], &detailed
	}
	return nil
}

// mostCandidates is how many lines or items Candidates offers.
const mostCandidates = 10

// Candidates returns what a person might match with an exception: the lines or items
// on its other side that are matched with nothing, the nearest in amount and date first.
func (d *Desk) Candidates(view *books.View, id string) (Sides, error) {
	found, s, err := d.find(view, []string{id}, recent)
	if err != nil || found[0].check == nil {
		return noSides(), err
	}
	f, c := found[0], found[0].check
	nearest := func(members []match.Member) (indexes []int32) {
		const week = ledger.Instant(7 * 24 * time.Hour / time.Microsecond)
		apart := func(i int32) ledger.Instant { return max(members[i].At-f.Since, f.Since-members[i].At) }
		for i := range members {
			if t := members[i].Tie; (t == match.Free || t > 0 && (c.Ties[t-1].Verdict == match.Alone || c.Ties[t-1].Rule == match.ByAdoption && f.Is(NotOnStatement))) && apart(int32(i)) <= week {
				indexes = append(indexes, int32(i))
			}
		}
		slices.SortFunc(indexes, func(a, b int32) int {
			return cmp.Or(cmp.Compare((members[a].Amount-f.Amount).Abs(), (members[b].Amount-f.Amount).Abs()), cmp.Compare(apart(a), apart(b)))
		})
		return indexes[:min(len(indexes), mostCandidates)]
	}
	var group [2][]int32
	if len(f.Lines) == 0 {
		group[0] = nearest(c.Lines)
	} else if len(f.Items) == 0 {
		group[1] = nearest(c.Items)
	}
	sides, err := s.read(view, c, [][2][]int32{group})
	if err != nil {
		return noSides(), err
	}
	return sides[0], nil
}
