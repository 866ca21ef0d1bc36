package reconcile

import (
	"cmp"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
)

// How long things may stay open before they are flagged.
const (
	payoutLimit    = 24 * time.Hour
	holdLimit      = 21 * 24 * time.Hour
	deadlineNotice = 48 * time.Hour
)

// Exceptions returns every open exception, oldest first, in both environments: the books' own,
// those of reconciling all that is not closed, and the flags on what has been open too long.
func (d *Desk) Exceptions(view *books.View) ([]ledger.Exception, error) {
	r, err := d.read(view, 0, books.Selection{}, recent)
	if err != nil {
		return nil, err
	}
	findings, _, err := r.differences()
	if err != nil {
		return nil, err
	}
	exceptions, err := view.Exceptions()
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		exceptions = append(exceptions, f.Exception)
	}
	return view.Open(exceptions)
}

// holds returns the flags on the withdrawals and disputes that are still open, as they stood at the period's end.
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
		if r.asOf() >= after(hold.Since, holdLimit) {
			flag(HoldOverdue, "")
		}
		if settled.Deadline != 0 && r.asOf() >= after(settled.Deadline, -deadlineNotice) {
			flag(DeadlineNear, "due "+settled.Deadline.Time().Format("2006-01-02 15:04"))
		}
	}
	return findings, nil
}

// Find returns the exception with that id, whatever its period. One of reconciliation is found even once accepted.
func (d *Desk) Find(view *books.View, id string) (Finding, error) {
	found, _, err := d.find(view, []string{id}, recent)
	if err != nil {
		return Finding{}, err
	}
	return found[0].Finding, nil
}

// find returns the findings with those ids, each once, with the survey that they are from. Findings that are
// still a matter of timing count too. It looks in the open months first, since that is far less to read.
func (d *Desk) find(view *books.View, ids []string, need freshness) ([]*finding, *survey, error) {
	if len(ids) == 0 {
		return nil, nil, Invalid.refuse("no_exception", "name an exception; `lastro exceptions` lists them")
	}
	own, err := view.Exceptions()
	if err != nil {
		return nil, nil, err
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	found := make([]*finding, len(ids))
	take := func(f *finding) {
		if i, wanted := slices.BinarySearch(ids, f.ID); wanted {
			found[i] = f
		}
	}
	for _, exception := range own {
		take(&finding{Finding: Finding{exception, noSides()}})
	}
	firstOpen, err := firstOpenDay(view)
	if err != nil {
		return nil, nil, err
	}
	var r *reading
	const dawn = 1 // the earliest day there is
	for _, from := range slices.Compact([]ledger.Day{0, min(firstOpen, dawn)}) {
		if !slices.Contains(found, nil) {
			break
		}
		if r, err = d.read(view, from, books.Selection{}, need); err != nil {
			return nil, nil, err
		}
		holds, err := r.holds()
		if err != nil {
			return nil, nil, err
		}
		for _, f := range slices.Concat(r.findings, holds) {
			take(f)
		}
	}
	if i := slices.Index(found, nil); i >= 0 {
		if r.stale {
			return d.find(view, ids, exact)
		}
		return nil, nil, NotFound.refuse("unknown_exception", "there is no exception %.80q: it may have cleared. `lastro exceptions` lists the open ones", ids[i])
	}
	slices.SortStableFunc(found, func(a, b *finding) int { return cmp.Compare(a.Since, b.Since) })
	if r == nil {
		return found, nil, nil
	}
	return found, r.survey, r.detail(found)
}

// detail replaces each finding that was kept without its sides by a copy that has them.
func (r *reading) detail(findings []*finding) error {
	for i, f := range findings {
		if f.check == nil || len(f.Lines)+len(f.Items) > 0 {
			continue
		}
		sides, err := r.sides(r.view, f.check, []int{f.tie}, MostListed)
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
			if t := members[i].Tie; (t == match.Free || t > 0 && (c.Ties[t-1].Verdict == match.Alone || c.Ties[t-1].Rule == match.ByAdoption && f.Problem == NotOnStatement)) && apart(int32(i)) <= week {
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
