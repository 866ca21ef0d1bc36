package quarantine

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// Standing is what has become of one source's refused deliveries.
type Standing struct {
	// Alarm is set while a person should act: on Recoverable, Suspect or NotKept.
	Alarm       bool           `json:"alarm" doc:"Deliveries were refused for a wrong secret, and a person should act"`
	Recoverable int            `json:"recoverable" doc:"In quarantine, and the current secrets verify them: a recheck books them"`
	Suspect     int            `json:"suspect" doc:"In quarantine, and perhaps the provider's, under a secret that Lastro lacks"`
	NotKept     bool           `json:"not_kept" doc:"The quarantine has no new copy of the latest refused: it is full or damaged, or they repeat ones set aside"`
	First       ledger.Instant `json:"first,omitzero" doc:"Of those that raise the alarm"`
	Last        ledger.Instant `json:"last,omitzero"`
	Junk        int            `json:"junk" doc:"In quarantine, and taken not to be the provider's"`
	// Unsigned and Stale are never kept.
	Unsigned int `json:"unsigned" doc:"Requests with no signature, token or certificate since the last good delivery, roughly"`
	Stale    int `json:"stale" doc:"Likewise, with a time too far from this machine's clock"`
}

func (s *Standing) raise(first, last ledger.Instant) {
	s.Alarm, s.First, s.Last = true, min(cmp.Or(s.First, first), first), max(s.Last, last)
}

// count takes the recent refusals of the same source and cause as those given.
func (s *Standing) count(like Refusals, recent []Refusals) {
	for _, r := range recent {
		switch {
		case r.Source != like.Source || r.Cause != like.Cause:
		case r.Cause == Stale:
			s.Stale = r.Count
		default:
			s.Unsigned = r.Count
		}
	}
}

// Watch judges the refused deliveries for a process that stays, and acts on them. It is safe for concurrent use.
//
// Anyone can post junk, so the alarm must be able to end without a secret ever verifying it. A stranger's
// delivery stops counting once a later one has verified, and anyone's once a person sets it aside.
// Neither deletes it: one that a secret verifies raises the alarm again.
type Watch struct {
	DataDir string
	// Sources returns them with their current secrets, by name.
	Sources func() map[string]ingest.Source
	Append  ingest.Append
	Logger  *slog.Logger

	mutex sync.Mutex
	// checked remembers what is held, up to the id newest, for as long as the secrets stay the same.
	checked map[int64]checked
	newest  int64
	secrets map[string]string
}

type checked struct {
	source   string
	received ledger.Instant
	verifies bool
}

// answer is the last time that a recheck recovered some of a source's deliveries, and that a person set them aside.
type answer struct{ recovered, setAside ledger.Instant }

// Standings returns that of each source, given when its last verified delivery came.
// A store that cannot be read is reported in the log, and the other still tells of refusals.
func (w *Watch) Standings(ctx context.Context, lastVerified map[string]ledger.Instant) map[string]Standing {
	standings, answers := map[string]Standing{}, map[string]answer{}
	setAside := func(source string) ledger.Instant {
		return max(answers[source].setAside, answers[everySource].setAside)
	}
	worked := func(source string) ledger.Instant { return max(lastVerified[source], answers[source].recovered) }

	err := w.with(func(q *Quarantine) error {
		if err := q.readAnswers(ctx, answers); err != nil {
			return err
		}
		return w.eachHeld(ctx, q, func(held checked, trusted bool) {
			s := standings[held.source]
			switch {
			case held.verifies:
				s.Recoverable++
				s.raise(held.received, held.received)
			case held.received > setAside(held.source) && (trusted || held.received > worked(held.source)):
				s.Suspect++
				s.raise(held.received, held.received)
			default:
				s.Junk++
			}
			standings[held.source] = s
		})
	})
	ever, tallyErr := Refused(ctx, w.DataDir, 0)
	for _, all := range ever {
		since := max(worked(all.Source), setAside(all.Source))
		if all.Last <= since {
			continue
		}
		s := standings[all.Source]
		if all.Cause == WrongSecret {
			s.NotKept = !s.Alarm
			s.raise(all.Last, all.Last)
		} else {
			recent, err := Refused(ctx, w.DataDir, since)
			s.count(all, recent)
			tallyErr = cmp.Or(tallyErr, err)
		}
		standings[all.Source] = s
	}
	err = errors.Join(err, tallyErr)
	if err != nil && ctx.Err() == nil {
		w.Logger.Error("cannot tell all that was refused", "cause", err)
	}
	return standings
}

// eachHeld verifies each delivery once, so that a full quarantine does not slow every look at it.
func (w *Watch) eachHeld(ctx context.Context, q *Quarantine, visit func(held checked, trusted bool)) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	sources, secrets := w.Sources(), map[string]string{}
	for name, source := range sources {
		secrets[name] = source.Fingerprint()
	}
	if !maps.Equal(secrets, w.secrets) {
		w.newest, w.secrets = 0, secrets
	}
	type row struct {
		id      int64
		trusted bool
		frame   schema.Message
	}
	scan := func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.id, &r.trusted, &r.frame.Data)
		return r, err
	}
	still, newest := make(map[int64]checked, len(w.checked)), w.newest
	for r, err := range sqlite.Each(ctx, q.db, scan, `SELECT id, network IN trusted, iif(id > ?, frame, NULL) FROM held`, w.newest) {
		if err != nil {
			return err
		}
		held, readable := w.checked[r.id]
		if r.id > w.newest {
			stored, err := r.frame.Records()
			if readable, newest = err == nil, max(newest, r.id); readable {
				delivery := &stored[0].Record
				held = checked{delivery.Source, delivery.At, verifies(sources[delivery.Source], delivery)}
			}
		}
		if readable {
			still[r.id] = held
			visit(held, r.trusted)
		}
	}
	w.checked, w.newest = still, newest
	return nil
}

// Recheck is Quarantine.Recheck with the current secrets.
func (w *Watch) Recheck(ctx context.Context) (outcome Outcome, err error) {
	sources := w.Sources()
	err = w.with(func(q *Quarantine) (err error) {
		outcome, err = q.Recheck(ctx, func(name string) (ingest.Source, error) { return sources[name], nil }, w.Append)
		return err
	})
	return outcome, err
}

// SetAside takes what a source was refused up to an instant not to be the provider's. It stays in quarantine.
func (w *Watch) SetAside(ctx context.Context, source string, through ledger.Instant) error {
	return w.with(func(q *Quarantine) error { return q.setAside(ctx, source, through) })
}

// setAside never covers what is yet to come.
func (q *Quarantine) setAside(ctx context.Context, source string, through ledger.Instant) error {
	return q.note(ctx, source, answer{setAside: min(through, ledger.InstantOf(time.Now()))})
}

func (w *Watch) with(use func(*Quarantine) error) error {
	q, err := Open(w.DataDir, w.Logger)
	if err != nil {
		return err
	}
	return errors.Join(use(q), q.Close())
}

// everySource stands for all of them among the answers.
const everySource = ""

func (q *Quarantine) note(ctx context.Context, source string, a answer) error {
	_, err := q.db.ExecContext(ctx, `INSERT INTO answers VALUES (?, ?, ?) ON CONFLICT DO UPDATE
		SET recovered = max(recovered, excluded.recovered), set_aside = max(set_aside, excluded.set_aside)`, source, a.recovered, a.setAside)
	return err
}

func (q *Quarantine) readAnswers(ctx context.Context, into map[string]answer) error {
	scan := func(rows *sql.Rows) (source string, err error) {
		var a answer
		err = rows.Scan(&source, &a.recovered, &a.setAside)
		into[source] = a
		return source, err
	}
	for _, err := range sqlite.Each(ctx, q.db, scan, `SELECT source, recovered, set_aside FROM answers`) {
		if err != nil {
			return err
		}
	}
	return nil
}
