package notify

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// silentDays are whole banking days, so a shop that closes for a night, a weekend or Carnival is not silent.
	silentDays = 2
	// morning keeps a silence that is counted in days from being told at midnight.
	morning = 8 * time.Hour
	// oldestNews bounds what is told of things that are over, after notifications have been off.
	oldestNews = 30 * day
)

// watcher makes notices. It stores no place in the log: its first look reads every dispute and block,
// and the outbox knows which were told. So no rebuild, upgrade or restore can make it skip or repeat one.
type watcher struct {
	*Notifier
	box      *outbox
	calendar *match.Calendar

	// seen is how far the looks have come in the books at path, and frame the log's message there.
	path  string
	seen  schema.Position
	frame books.Frame
	// deadlines has when each open dispute's deadline becomes near, by its row. It is nil where the next look must read everything.
	deadlines map[int64]ledger.Instant
}

func (n *Notifier) watcher(box *outbox) *watcher {
	return &watcher{Notifier: n, box: box, calendar: match.NewCalendar(silentDays)}
}

// look notices what has happened in the books since the last look, and what the clock has brought.
func (w *watcher) look(ctx context.Context) error {
	return w.Reconciler.WithView(ctx, func(view *books.View) error {
		now := w.Reconciler.Now()
		err := cmp.Or(w.lookAtChanges(view, now), w.lookAtDeadlines(view, now), w.lookAtSilences(view, now))
		if err != nil {
			w.deadlines = nil
		}
		return err
	})
}

func (w *watcher) lookAtChanges(view *books.View, now ledger.Instant) error {
	frames, err := view.Frames(w.frame.Sequence, view.Position.Sequence())
	if err != nil {
		return err
	}
	if w.deadlines == nil || view.Path != w.path || view.Position < w.seen || !bytes.Equal(frames[w.frame.Sequence].Digest, w.frame.Digest) {
		w.seen, w.deadlines = 0, map[int64]ledger.Instant{}
	} else if view.Position == w.seen {
		return nil
	}
	var untold []trouble
	for operation, err := range (books.FollowerView{View: view}).DisputesAndRestrictions(w.seen) {
		if err != nil {
			return err
		}
		t := troubleOf(&operation)
		if delete(w.deadlines, operation.Row); t.State == "" || t.Environment != ledger.Production {
			continue
		}
		if t.isOpenDispute() && t.Deadline != 0 {
			w.deadlines[operation.Row] = reconcile.DeadlineNearFrom(t.Deadline)
		}
		if told, err := w.box.has(t.id()); err != nil {
			return err
		} else if !told && (t.isOpenDispute() || !t.Manual && t.State != ledger.Unblocked) {
			if t.first, t.last, err = arrivalsOf(view, &operation); err != nil {
				return err
			}
			if t.isOpenDispute() || t.Kind == ledger.Restriction && t.State == ledger.Blocked || w.isNews(t.last, now) {
				untold = append(untold, t)
			}
		}
	}
	notices, err := w.noticesOf(view, untold, now)
	if err == nil {
		err = w.box.post(now, notices...)
	}
	w.path, w.seen, w.frame = view.Path, view.Position, frames[view.Position.Sequence()]
	return err
}

// isNews reports whether what reached the log at an instant is worth telling although it is over.
func (w *watcher) isNews(arrived, now ledger.Instant) bool {
	return arrived >= max(w.box.began, now.Add(-oldestNews))
}

// trouble is a dispute, a block, or a change in an account's restriction.
type trouble struct {
	*ledger.Settled
	// first and last are when its events reached the log.
	first, last ledger.Instant
}

func troubleOf(operation *books.Operation) trouble { return trouble{Settled: operation.Settled()} }

func arrivalsOf(view *books.View, operation *books.Operation) (first, last ledger.Instant, err error) {
	from, to := operation.Arrivals[0].Position.Sequence(), operation.Arrivals[len(operation.Arrivals)-1].Position.Sequence()
	frames, err := view.Frames(from, to)
	return frames[from].Appended, frames[to].Appended, err
}

func (t trouble) id() string { return ledger.DeriveID("notice", t.String()) }

func (t trouble) isOpenDispute() bool {
	return t.Kind == ledger.Dispute && (t.State == ledger.Opened || t.State == ledger.Reminded)
}

func (w *watcher) noticesOf(view *books.View, troubles []trouble, now ledger.Instant) (notices []notice, err error) {
	if len(troubles) == 0 {
		return nil, nil
	}
	described, describeErr := describe(view, troubles)
	blocked, err := view.Blocked()
	if err = cmp.Or(describeErr, err); err != nil {
		return nil, err
	}
	for i, t := range troubles {
		n := described[i]
		switch since := blocked[t.Result.Wallet]; {
		case t.isOpenDispute() && t.first < w.box.began:
			n.Kind = oldDispute
		case t.isOpenDispute(), t.Kind == ledger.Block:
			n.Kind = newDispute
		case t.Kind == ledger.Dispute:
			n.Kind, n.Outcome = newDispute, t.State
		case since != t.At && !w.isNews(t.last, now):
			continue
		case since == 0:
			n.Kind, n.Outcome = blockedAccount, ledger.Unblocked
		default:
			n.Kind = blockedAccount
		}
		notices = append(notices, n)
	}
	return notices, nil
}

// describe returns a notice for each trouble, yet without its kind.
func describe(view *books.View, troubles []trouble) ([]notice, error) {
	settled := make([]*ledger.Settled, len(troubles))
	for i, t := range troubles {
		settled[i] = t.Settled
	}
	amounts, amountsErr := view.Amounts(settled...)
	owners, err := view.Owners()
	if err = cmp.Or(amountsErr, err); err != nil {
		return nil, err
	}
	notices := make([]notice, len(troubles))
	for i, t := range troubles {
		notices[i] = notice{ID: t.id(), At: t.At, Source: t.Source, Owner: owners.Now(t.Result.Wallet)}
		if n := &notices[i]; t.Kind != ledger.Restriction {
			n.At, n.Cause, n.Amount, n.Deadline, n.Page = t.Hold.Since, t.Hold.Cause, amounts[i], t.Deadline, storyPage(t.Key)
			if isPlain(t.ID) {
				n.Case = t.ID
			}
		}
	}
	return notices, nil
}

// storyPage returns nothing where the address would have text that may not go in a message.
func storyPage(key ledger.Key) string {
	query := url.Values{"source": {key.Source}, "environment": {string(key.Environment)}, "kind": {string(key.Kind)}, "id": {key.ID}}
	if key.Scope != "" {
		query.Set("scope", key.Scope)
	}
	for name := range query {
		if !isPlain(query.Get(name)) {
			return ""
		}
	}
	return "/operation?" + query.Encode()
}

func (w *watcher) lookAtDeadlines(view *books.View, now ledger.Instant) error {
	var rows []int64
	for row, near := range w.deadlines {
		if near <= now {
			rows = append(rows, row)
			delete(w.deadlines, row)
		}
	}
	if rows == nil {
		return nil
	}
	operations, err := view.Operations(rows)
	if err != nil {
		return err
	}
	troubles := make([]trouble, len(operations))
	for i := range operations {
		troubles[i] = troubleOf(&operations[i])
	}
	notices, err := describe(view, troubles)
	for i := range notices {
		// By its day, since a provider's reminders give the hours left, and each puts it a little elsewhere.
		n := &notices[i]
		n.Kind, n.ID = nearDeadline, ledger.DeriveID(n.ID, n.Deadline.Day().String())
	}
	return cmp.Or(err, w.box.post(now, notices...))
}

func (w *watcher) lookAtSilences(view *books.View, now ledger.Instant) error {
	sources, err := view.Sources()
	if err != nil {
		return err
	}
	for _, source := range sources {
		limit, watched := w.Sources[source.Name]
		from := source.LastReceived.Add(limit)
		if limit == 0 {
			from = w.calendar.WindowEnd(source.LastReceived.Day()).End().Add(morning)
		}
		if !watched || limit == Never || source.LastReceived == 0 || now < from {
			continue
		}
		n := notice{ID: ledger.DeriveID(string(silentSource), source.Name, source.LastReceived.String()), Kind: silentSource, Source: source.Name, At: source.LastReceived}
		if told, err := w.box.has(n.ID); err != nil {
			return err
		} else if !told {
			if err := w.box.post(now, n); err != nil {
				return err
			}
		}
	}
	return nil
}
