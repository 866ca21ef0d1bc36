package reconcile

import (
	"context"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// quickSurvey is the most that a reader waits for matching to be done again.
	quickSurvey = 50 * time.Millisecond
	// restFactor keeps a stream of deliveries from spending more than a tenth of a core on matching.
	restFactor = 10
)

// freshness says whether a reader will take the matching of slightly older books.
type freshness bool

const (
	recent freshness = false
	exact  freshness = true
)

// Cached returns a desk for a process that stays. It matches again only when the books have changed.
// Where that takes long, it does so in the background until ctx ends, and meanwhile answers readers
// from the last matching, marked Result.Stale. Decisions are never made on one that could mislead them.
func (d Desk) Cached(ctx context.Context) *Desk {
	d.cache = &cache{ctx: ctx}
	return &d
}

type cache struct {
	ctx context.Context
	// working is held while matching, so that those who want the same survey make it once.
	working sync.Mutex

	lock       sync.Mutex
	kept       keptSurvey
	refreshing bool
}

type keptSurvey struct {
	*survey
	basis basis
	made  time.Time
	took  time.Duration
}

// basis is all that a survey depends on. Acceptances are not part of it.
type basis struct {
	deliveries int64
	decision   schema.Position
}

func basisOf(view *books.View) (b basis, err error) {
	sources, err := view.Sources()
	if err != nil {
		return b, err
	}
	for _, source := range sources {
		b.deliveries += source.Deliveries
	}
	decisions, err := view.Decisions()
	for i := range decisions {
		if decisions[i].Kind != schema.KindAccept {
			b.decision = decisions[i].Position
		}
	}
	return b, err
}

// survey returns the matching of a view, and whether it is of other books than the view's.
func (d *Desk) survey(view *books.View, need freshness) (s *survey, stale bool, err error) {
	c := d.cache
	if c == nil || view.Rewound() {
		s, err = d.newSurvey(view)
		return s, false, err
	}
	now, err := basisOf(view)
	if err != nil {
		return nil, false, err
	}
	kept, found := c.find()
	switch {
	case found && kept.basis == now:
		return kept.survey, false, nil
	case found && need == recent && kept.took > quickSurvey:
		if kept.basis.decision != now.decision || time.Since(kept.made) > restFactor*kept.took {
			d.refresh()
		}
		return kept.survey, true, nil
	}

	c.working.Lock()
	defer c.working.Unlock()
	if kept, found = c.find(); found && kept.basis == now {
		return kept.survey, false, nil
	}
	began := time.Now()
	if s, err = d.newSurvey(view); err == nil && (!found || kept.position <= s.position) {
		c.keep(keptSurvey{s, now, time.Now(), time.Since(began)})
	}
	return s, false, err
}

// Behind reports whether a Cached desk's readers are still answered from before the view's last decision.
func (d *Desk) Behind(view *books.View) (bool, error) {
	if d.cache == nil {
		return false, nil
	}
	now, err := basisOf(view)
	kept, found := d.cache.find()
	return found && kept.basis.decision < now.decision, err
}

func (c *cache) find() (keptSurvey, bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.kept, c.kept.survey != nil
}

func (c *cache) keep(added keptSurvey) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.kept = added
}

// refresh matches the latest books in the background, unless that is already under way.
func (d *Desk) refresh() {
	c := d.cache
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.refreshing {
		return
	}
	c.refreshing = true
	go func() {
		err := d.withView(c.ctx, func(view *books.View) error {
			_, _, err := d.survey(view, exact)
			return err
		})
		c.lock.Lock()
		defer c.lock.Unlock()
		if c.refreshing = false; err != nil {
			c.kept = keptSurvey{} // the next reader matches for itself, and so sees the error
		}
	}()
}
