package books

import (
	"database/sql"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// DelayKey picks the deliveries of a source that came on one day with one sort of delay.
type DelayKey struct {
	Source string
	Day    ledger.Day
	Delay  schema.Delay
}

// DelayCount says how many they were, and when they came.
type DelayCount struct {
	Count       int64
	First, Last ledger.Instant
}

// Delays are a DelayKey's deliveries.
type Delays struct {
	DelayKey
	DelayCount
}

// Delays returns those of the sources that have been redated, or have had a delivery three hours from its own time: by source, then oldest first.
func (v *View) Delays(redated []string) ([]Delays, error) {
	return Collect(each(v, func(rows *sql.Rows) (d Delays, err error) {
		err = rows.Scan(&d.Source, &d.Day, &d.Delay, &d.Count, &d.First, &d.Last)
		return d, err
	}, `SELECT source, day, delay, count, first, last FROM delays
		WHERE source IN (SELECT source FROM delays WHERE abs(delay) = ? UNION SELECT value FROM json_each(?)) ORDER BY source, first`,
		schema.ZoneHours, sqlite.List(redated)))
}
