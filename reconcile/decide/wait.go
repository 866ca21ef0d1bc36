package decide

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

// control is what one view says of approvals, for one decision.
type control struct {
	above ledger.Figure
	// rules are the standing rules that have not been undone.
	rules []books.Decision
	// ends is the waiting request that the decision approves or replaces, if any, and others are the rest.
	ends   string
	others []string
}

// controlOf refuses a decision that is about a request which no longer waits.
// Since nothing is appended after another decision has come between, no request ends twice.
func controlOf(view *books.View, by By) (c control, err error) {
	if c.ends = by.request; c.ends != "" {
		if _, err = waitingRequest(view, c.ends); err != nil {
			return c, err
		}
	}
	waiting, err := view.WaitingRequests()
	for _, request := range waiting {
		if c.ends == "" && by.repeats(&request.Decision) {
			c.ends = request.ID
		}
		if request.ID != c.ends {
			c.others = append(c.others, request.ID)
		}
	}
	above, aboveErr := view.ApprovalAbove()
	rules, rulesErr := view.ActiveDecisions(schema.KindRule)
	c.above, c.rules = above, rules
	return c, cmp.Or(err, aboveErr, rulesErr)
}

// repeats reports whether the same person is asking for the same thing, for the same reason.
func (b By) repeats(earlier *books.Decision) bool {
	return b.action == earlier.Request.Action && bytes.Equal(b.value, earlier.Request.Value) &&
		sameName(b.Author, earlier.Author) && b.reason() == earlier.Reason
}

// mark says on a drafted decision which request it ends.
func (c control) mark(by By, decided *Decided) {
	if by.approver != "" {
		decided.Approval = &schema.Approval{Approver: by.approver, Request: c.ends}
	} else {
		decided.ReplacesRequest = c.ends
	}
	if decided.Close != nil {
		decided.StillWaiting = c.others
	}
}

// waiting says when a drafted decision waits. A rule's use never does, since the rule was the decision to look at,
// and an automatic adoption has only lines that are within the amount.
func (c control) waiting(decided *Decided) schema.Waiting {
	byRule := slices.ContainsFunc(c.rules, func(rule books.Decision) bool { return rule.ID == decided.ByRule })
	if !c.above.Given || decided.Approval != nil || byRule || decided.Automatic {
		return schema.NeverWaits
	}
	return decided.Waiting(decided.Kind)
}

// measureTotal gives a decision that is being tried its unsigned total, unless it already has a larger one, and the words for a request.
func (d *Decided) measureTotal(tried *books.View) (err error) {
	placed := d.Decision
	placed.Position = tried.Position
	if d.summary, err = text.RequestSummary(tried, &placed); err != nil {
		return err
	}
	total, err := tried.UnsignedTotal(&placed)
	if d.Total = max(d.Total, total); errors.Is(err, ledger.ErrOverflow) {
		return nil // it is above any amount
	}
	return err
}

// exceptionsAtStake adds up, without signs, the open exceptions that a decision bears on and its body does not name:
// those that a close would override, a new rule would take, or an opening balance would put before the books begin.
func (s *Service) exceptionsAtStake(view *books.View, decided *Decided) (total ledger.Money, err error) {
	for i := 0; i < len(decided.Overridden) && err == nil; i++ {
		total, err = total.Add(decided.Overridden[i].Amount.Value.Abs())
	}
	for i := 0; decided.Rules != nil && i < len(decided.Rules.Taken) && err == nil; i++ {
		total, err = total.Add(decided.Rules.Taken[i].Amount.Abs())
	}
	openedAt := map[ledger.Wallet]ledger.Instant{}
	for _, opening := range decided.AllOpenings() {
		openedAt[opening.Wallet] = opening.At
	}
	if len(openedAt) == 0 {
		return total, err
	}
	open, err := s.Reconciler.Exceptions(view)
	for i := 0; i < len(open) && err == nil; i++ {
		if e := &open[i]; openedAt[e.Wallet] != 0 && e.Since <= openedAt[e.Wallet] {
			total, err = total.Add(e.Amount.Abs())
		}
	}
	return total, err
}

// asRequest returns the request that stands for a decision that must wait.
func (d *Decided) asRequest(by By) (Decided, error) {
	if by.action == "" {
		return Decided{}, reconcile.Conflict.Refuse(text.CannotWait)
	}
	request := by.begin(schema.KindRequest, d.ID)
	request.At, request.ReplacesRequest = d.At, d.ReplacesRequest
	request.Request = &schema.ApprovalRequest{
		Action: by.action, Value: by.value, NewWallet: by.NewWallet,
		Kind: d.Kind, Digest: d.Digest, Total: d.Total, Summary: d.summary,
	}
	return request, nil
}

// RequestWithID returns a request for approval, whatever became of it.
func RequestWithID(view *books.View, id string) (books.Request, error) {
	requests, err := view.Requests()
	if i := slices.IndexFunc(requests, func(r books.Request) bool { return r.ID == id }); i >= 0 {
		return requests[i], nil
	}
	return books.Request{}, cmp.Or(err, reconcile.NotFound.RefuseField("id", text.UnknownRequest(id)))
}

func waitingRequest(view *books.View, id string) (books.Request, error) {
	request, err := RequestWithID(view, id)
	if err == nil && request.State != books.Waiting {
		err = ended(request)
	}
	return request, err
}

func ended(request books.Request) error {
	return reconcile.Conflict.RefuseField("id", text.RequestEnded(request.ID, text.RequestState(request.State), request.EndedBy, request.Outcome.ID))
}

// outcomeOf answers a retry whose first answer was a request: with the request while it waits, and then with its decision.
func outcomeOf(view *books.View, id string) (*books.Decision, error) {
	request, err := RequestWithID(view, id)
	switch {
	case err != nil:
		return nil, err
	case request.State == books.Waiting:
		return &request.Decision, nil
	case request.State == books.Approved:
		return DecisionWithID(view, request.Outcome.ID)
	default:
		return nil, ended(request)
	}
}
