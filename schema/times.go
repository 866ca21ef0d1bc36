package schema

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

// clockSlack is how far past its receipt an event may be timed. It allows for a clock in the wrong zone.
const clockSlack = 24 * time.Hour

// firstYear is the earliest that is believed.
const firstYear = 2000

// Instant returns the first of the fields that holds a readable time, or zero.
func (o Object) Instant(names ...string) ledger.Instant {
	for _, name := range names {
		if at := o.instant(name); at != 0 {
			return at
		}
	}
	return 0
}

// Moment is Instant for when a delivery's event happened, which is not after it came.
// Unread describes the first field that was there and had to be passed over.
func (o Object) Moment(names ...string) (at ledger.Instant, unread string) {
	for _, name := range names {
		if at = o.instant(name); at != 0 && at <= o.reader.received.Add(clockSlack) {
			return at, unread
		}
		if text, present, isScalar := o.scalar(name); unread == "" && present && (text != "" || !isScalar) {
			unread = fmt.Sprintf("%s is %.40q", name, text)
		}
	}
	return 0, unread
}

// LocalMoment is Moment for a provider whose times have no zone and are Brasília's.
func (o Object) LocalMoment(name string) (at ledger.Instant, unread string) {
	t, err := time.ParseInLocation(time.DateTime, strings.Replace(o.Text(name), "T", " ", 1), ledger.Brasilia)
	if at = ledger.InstantOf(t); err == nil && t.Year() >= firstYear && at <= o.reader.received.Add(clockSlack) {
		return at, ""
	}
	return o.Moment(name)
}

func (o Object) instant(name string) ledger.Instant {
	var t time.Time
	if value := o.field(name); value != nil && t.UnmarshalText(value.GetStringBytes()) != nil {
		t = parseLooseTime(o.Text(name))
	}
	if t.Year() < firstYear || t.Year() >= 2200 {
		return 0
	}
	return ledger.InstantOf(t)
}

var looseSpelling = strings.NewReplacer(" UTC", "Z", " GMT", "Z", " Z", "Z", " +", "+", " -", "-", " ", "T")

// parseLooseTime reads the spellings other than RFC 3339 that can mean only one instant. One with no zone cannot.
func parseLooseTime(text string) time.Time {
	if count, err := strconv.ParseInt(text, 10, 64); err == nil {
		// Seconds and milliseconds since 1970 differ by a thousand, far more than the years that are allowed.
		if len(text) > len("9999999999") {
			return time.UnixMilli(count)
		}
		return time.Unix(count, 0)
	}
	text = looseSpelling.Replace(strings.ToUpper(strings.TrimSpace(text)))
	for _, clock := range [...]string{"15:04:05", "15:04"} {
		for _, zone := range [...]string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse("2006-01-02T"+clock+zone, text); err == nil {
				return t
			}
		}
	}
	return time.Time{}
}
