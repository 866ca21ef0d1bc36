package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Aging is the open items, summed by wallet, kind and age.
type Aging struct {
	// AsOf is when their ages were judged.
	AsOf  ledger.Instant     `json:"as_of"`
	Items []schema.AgedItems `json:"items"`
}

// Aging returns the exceptions and timing differences that arose by the end of a day, or by now
// if that is zero, and are still open. Exceptions come first and, within a wallet, the oldest.
func (rc *Reconciler) Aging(view *books.View, wallets books.Selection, through ledger.Day) (Aging, error) {
	result, err := rc.Reconcile(view, Query{Wallets: wallets, Period: books.Period{To: through}})
	if err != nil {
		return Aging{}, err
	}
	items, err := aged(&result)
	return Aging{result.AsOf, items}, err
}

func aged(result *Result) (items []schema.AgedItems, err error) {
	sums := map[schema.AgedItems]schema.AgedItems{}
	add := func(key schema.AgedItems, amount ledger.Money, since ledger.Instant) {
		key.Age = ageOf(result.AsOf.Time().Sub(since.Time()))
		sum := cmp.Or(sums[key], key)
		total, overflow := sum.Amount.Add(amount.Abs())
		sum.Count, sum.Amount, sum.Oldest = sum.Count+1, total, min(cmp.Or(sum.Oldest, since), since)
		sums[key], err = sum, cmp.Or(err, overflow)
	}
	for _, e := range result.Exceptions {
		add(schema.AgedItems{Wallet: e.Wallet, Kind: string(e.Kind)}, e.Amount, e.Since)
	}
	for _, t := range result.Timing {
		// A match across the period's start has cleared by its end.
		if cleared := len(t.Lines) > 0 && len(t.Items) > 0 && t.Since < result.From.Start(); !cleared {
			add(schema.AgedItems{Wallet: t.Wallet, Timing: true, Kind: string(t.Lag)}, t.Amount, t.Since)
		}
	}
	items = slices.AppendSeq([]schema.AgedItems{}, maps.Values(sums))
	slices.SortFunc(items, func(a, b schema.AgedItems) int {
		switch {
		case a.Timing == b.Timing:
			return cmp.Or(a.Compare(b.Wallet), cmp.Compare(a.Oldest, b.Oldest), cmp.Compare(a.Kind, b.Kind))
		case a.Timing:
			return 1
		default:
			return -1
		}
	})
	return items, err
}

func ageOf(open time.Duration) schema.Age {
	const day = 24 * time.Hour
	switch {
	case open < day:
		return schema.UnderADay
	case open <= 3*day:
		return schema.ToThreeDays
	case open <= 7*day:
		return schema.ToAWeek
	case open <= 30*day:
		return schema.ToAMonth
	default:
		return schema.Older
	}
}
