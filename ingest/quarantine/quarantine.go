// Package quarantine keeps deliveries that failed their authentication, outside the log,
// in case the provider changed a secret before it was changed here.
//
// Anyone can send such a delivery, and nothing in it tells junk from the real thing. So nothing
// is ever evicted to make room, and strangers get only a share of it: the rest is for networks
// that verified deliveries have come from.
package quarantine

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/ingest/internal/localdb"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// The triggers keep each network's total, so that admitting a delivery reads no others.
const tables = `
CREATE TABLE IF NOT EXISTS held (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	digest   BLOB NOT NULL UNIQUE,
	network  TEXT NOT NULL,
	received INTEGER NOT NULL,
	size     INTEGER NOT NULL,
	frame    BLOB NOT NULL
) STRICT;
CREATE TABLE IF NOT EXISTS usage (network TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS trusted (network TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS answers (source TEXT PRIMARY KEY, recovered INTEGER NOT NULL, set_aside INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS held_in AFTER INSERT ON held BEGIN
	INSERT INTO usage VALUES (new.network, new.size) ON CONFLICT DO UPDATE SET bytes = bytes + new.size;
END;
CREATE TRIGGER IF NOT EXISTS held_out AFTER DELETE ON held BEGIN
	UPDATE usage SET bytes = bytes - old.size WHERE network = old.network;
	DELETE FROM usage WHERE network = old.network AND bytes = 0;
END;`

// Quarantine is the data folder's store of refused deliveries. Commands may open it while a receiver fills it.
type Quarantine struct {
	db     *sql.DB
	logger *slog.Logger
}

// Open opens or creates the data folder's quarantine. The logger may be nil.
func Open(dataDir string, logger *slog.Logger) (*Quarantine, error) {
	db, err := localdb.Open(dataDir, "quarantine", tables)
	if err != nil {
		return nil, err
	}
	return &Quarantine{db: db, logger: cmp.Or(logger, slog.New(slog.DiscardHandler))}, nil
}

// Close closes the store.
func (q *Quarantine) Close() error { return q.db.Close() }

// Held is one delivery in quarantine.
type Held struct {
	ID       int64
	Delivery schema.Record
	// Network is where it came from, and Trusted whether verified deliveries have come from there too.
	Network string
	Trusted bool
}

// List returns everything held, oldest first. A damaged row is reported in the log and left out.
func (q *Quarantine) List(ctx context.Context) ([]Held, error) {
	rows, err := q.db.QueryContext(ctx, `SELECT id, network, network IN trusted, frame FROM held ORDER BY id`)
	if err != nil {
		return nil, fmt.Errorf("read the quarantine: %w", err)
	}
	defer rows.Close()
	var all []Held
	for rows.Next() {
		var held Held
		var message schema.Message
		if err := rows.Scan(&held.ID, &held.Network, &held.Trusted, &message.Data); err != nil {
			return nil, fmt.Errorf("read the quarantine: %w", err)
		}
		stored, err := message.Records()
		if err != nil {
			q.logger.Warn("a delivery in quarantine is unreadable", "id", held.ID)
			continue
		}
		held.Delivery = stored[0].Record
		all = append(all, held)
	}
	return all, rows.Err()
}

// Outcome is what a recheck did.
type Outcome struct {
	Recovered int `json:"recovered" doc:"Deliveries that went into the log"`
	Remaining int `json:"remaining" doc:"Those that stay in quarantine"`
}

// Recheck appends the deliveries that the sources' secrets now verify, and lets them go. Each is
// judged as of the time it was received, and keeps that time. An interrupted recheck can be repeated.
// For a name that it does not know, sourceNamed returns the zero Source.
func (q *Quarantine) Recheck(ctx context.Context, sourceNamed func(string) (ingest.Source, error), appendAll ingest.Append) (Outcome, error) {
	all, err := q.List(ctx)
	if err != nil {
		return Outcome{}, err
	}
	var verified []Held
	sources := map[string]ingest.Source{}
	for _, held := range all {
		source, seen := sources[held.Delivery.Source]
		if !seen {
			if source, err = sourceNamed(held.Delivery.Source); err != nil {
				return Outcome{}, err
			}
			sources[held.Delivery.Source] = source
		}
		if verifies(source, &held.Delivery) {
			verified = append(verified, held)
		}
	}

	outcome := Outcome{Remaining: len(all)}
	for group := range slices.Chunk(verified, 256) {
		if err := q.release(ctx, group, appendAll); err != nil {
			return outcome, fmt.Errorf("recheck stopped after %d deliveries; run it again: %w", outcome.Recovered, err)
		}
		outcome.Recovered += len(group)
		outcome.Remaining -= len(group)
	}
	return outcome, nil
}

func verifies(source ingest.Source, delivery *schema.Record) bool {
	return source.Provider != nil && source.Provider.Name() == delivery.Provider && source.Verify(delivery) == nil
}

// release also trusts the deliveries' networks, since they have now been verified.
func (q *Quarantine) release(ctx context.Context, group []Held, appendAll ingest.Append) error {
	records, ids := make([]schema.Record, len(group)), make([]int64, len(group))
	sources := map[string]bool{}
	for i, held := range group {
		records[i], ids[i], sources[held.Delivery.Source] = held.Delivery, held.ID, true
	}
	if err := appendAll(ctx, records); err != nil {
		return err
	}
	_, err := q.db.Exec(`
		INSERT OR IGNORE INTO trusted SELECT network FROM held WHERE id IN (SELECT value FROM json_each(?));
		DELETE FROM held WHERE id IN (SELECT value FROM json_each(?))`, sqlite.List(ids), sqlite.List(ids))
	for source := range sources {
		err = cmp.Or(err, q.note(ctx, source, answer{recovered: ledger.InstantOf(time.Now())}))
	}
	return err
}

// Discard deletes what was received up to an instant, and returns how many deliveries that was.
func (q *Quarantine) Discard(ctx context.Context, through ledger.Instant) (int64, error) {
	result, err := q.db.ExecContext(ctx, `DELETE FROM held WHERE received <= ?`, through)
	if err == nil {
		err = q.setAside(ctx, everySource, through)
	}
	if err != nil {
		return 0, fmt.Errorf("discard from the quarantine: %w", err)
	}
	return result.RowsAffected()
}
