package ledger

import (
	"cmp"
	"fmt"
	"time"
	_ "time/tzdata" // days must not depend on what the machine has installed
)

// ZoneName is the time zone of every day and month in the books.
const ZoneName = "America/Sao_Paulo"

// Brasilia is the zone that ZoneName names.
var Brasilia = func() *time.Location {
	zone, err := time.LoadLocation(ZoneName)
	if err != nil {
		panic(err) // the zone data is embedded
	}
	return zone
}()

// Instant is a time in microseconds since 1970. Zero means "not given".
type Instant int64

// InstantOf converts a time.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMicro()) }

// ParseInstant reads RFC 3339, or a date, which stands for its end in Brasília.
func ParseInstant(text string) (Instant, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return cmp.Or(InstantOf(t), 1), nil // a time that was given is never the zero instant
	}
	if day, err := ParseDay(text); err == nil {
		return day.End(), nil
	}
	return 0, fmt.Errorf("%q is neither a date such as 2026-09-30 nor a time such as 2026-09-30T18:00:00-03:00", text)
}

// Time returns the instant in Brasília.
func (i Instant) Time() time.Time { return time.UnixMicro(int64(i)).In(Brasilia) }

// Day returns the day in Brasília on which the instant falls.
func (i Instant) Day() Day { return Date(i.Time().Date()) }

// String writes RFC 3339 in Brasília, or nothing for the zero instant.
func (i Instant) String() string {
	if i == 0 {
		return ""
	}
	return i.Time().Format(time.RFC3339Nano)
}

// MarshalText writes what String does.
func (i Instant) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText reads what ParseInstant does; empty text is the zero instant.
func (i *Instant) UnmarshalText(text []byte) error { return parseOptional(i, text, ParseInstant) }

// Day is a calendar day in Brasília, counted from 1970-01-01, so day+1 is the next.
// Zero means "not given".
type Day int32

const secondsPerDay = 24 * 60 * 60

// Date returns the day with that date.
func Date(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// ParseDay reads a date such as 2026-09-30.
func ParseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a date such as 2026-09-30", text)
	}
	return Date(t.Date()), nil
}

// UTC returns the day's date as midnight UTC, for formatting and calendar arithmetic.
func (d Day) UTC() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// Start returns the day's first instant.
func (d Day) Start() Instant {
	year, month, day := d.UTC().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, Brasilia)
	if start.Day() != day {
		// Until 2018 summer time began by skipping midnight.
		start = start.Add(time.Hour)
	}
	return InstantOf(start)
}

// End returns the day's last instant.
func (d Day) End() Instant { return (d + 1).Start() - 1 }

// Month returns the month that holds the day.
func (d Day) Month() Month {
	year, month, _ := d.UTC().Date()
	return Month(year*12 + int(month) - 1)
}

// String writes 2026-09-30, or nothing for the zero day.
func (d Day) String() string {
	if d == 0 {
		return ""
	}
	return d.UTC().Format(time.DateOnly)
}

// MarshalText writes what String does.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what ParseDay does; empty text is the zero day.
func (d *Day) UnmarshalText(text []byte) error { return parseOptional(d, text, ParseDay) }

// Month is a calendar month, counted so that month+1 is the next. Zero means "not given".
type Month int32

const monthLayout = "2006-01"

// ParseMonth reads a month such as 2026-09.
func ParseMonth(text string) (Month, error) {
	t, err := time.Parse(monthLayout, text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a month such as 2026-09", text)
	}
	return Date(t.Date()).Month(), nil
}

// First returns the month's first day.
func (m Month) First() Day { return Date(int(m)/12, time.Month(m%12+1), 1) }

// Last returns the month's last day.
func (m Month) Last() Day { return (m + 1).First() - 1 }

// DayAfter returns the first day of the next month, or zero for the zero month.
func (m Month) DayAfter() Day {
	if m == 0 {
		return 0
	}
	return (m + 1).First()
}

// String writes 2026-09, or nothing for the zero month.
func (m Month) String() string {
	if m == 0 {
		return ""
	}
	return m.First().UTC().Format(monthLayout)
}

// MarshalText writes what String does.
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads what ParseMonth does; empty text is the zero month.
func (m *Month) UnmarshalText(text []byte) error { return parseOptional(m, text, ParseMonth) }

func parseOptional[T ~int32 | ~int64](target *T, text []byte, parse func(string) (T, error)) (err error) {
	*target = 0
	if len(text) > 0 {
		*target, err = parse(string(text))
	}
	return err
}

// Earliest returns the first moment that an instant may stand for: a day's end is how a date with no time is kept.
func (i Instant) Earliest() Instant {
	if i == i.Day().End() {
		return i.Day().Start()
	}
	return i
}

// Short is the instant as a person would type it: the date alone stands for its end.
func (i Instant) Short() string {
	if i == i.Day().End() {
		return i.Day().String()
	}
	return i.String()
}
