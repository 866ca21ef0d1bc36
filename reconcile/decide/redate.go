package decide

import (
	"context"
	"strconv"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

var redateActions = []Action{{
	Command: "redate", Path: "/redate", ID: "redate", Kind: schema.KindRedate,
	Summary: "Correct the times of a source that labels Brasília's clock as UTC",
	Help: `Add three hours to the times in a source's deliveries, from a day of receipt on. It holds for those still to come.

The deliveries stay as they came, and their money is booked again at the right time: as late, if its month is closed.
Where two of these cover a delivery the later counts, so --hours 0 ends one. lastro undo takes one back.`,
	Example: `  lastro redate --source banco --from 2026-09-01 --dry-run
  lastro redate --source banco --from 2026-09-01 --reason "the bank's times are Brasília's"`,
	New: request((*Service).Redate, func(r *schema.Redate) []Field {
		r.Hours = schema.ZoneHours
		return []Field{
			field(Source, "source", "the source's `name`", &r.Source, asText).required(),
			field(Text, "from", "the first `time` of receipt: RFC 3339, or a date for its start", &r.From, parseStart).required(),
			field(Text, "to", "the last `time` of receipt: RFC 3339, or a date for its end (default none)", &r.To, unmarshal[ledger.Instant]),
			field(Text, "hours", "the `hours` to add: 3, -3 or 0 (default 3)", &r.Hours, strconv.Atoi),
		}
	}),
}}

// Redate corrects the times in a source's deliveries, those to come included.
func (s *Service) Redate(ctx context.Context, by By, redate schema.Redate) (Decided, error) {
	return s.Decide(ctx, schema.KindRedate, by, func(view *books.View, decided *Decided) error {
		if _, err := s.Reconciler.Provider(view, redate.Source); err != nil {
			return err
		}
		if redate.To != 0 && redate.To < redate.From {
			return reconcile.Invalid.RefuseField("to", text.BadRedate)
		} else if redate.Check() != nil {
			return reconcile.Invalid.RefuseField("hours", text.BadRedate)
		}
		decided.Redate = &redate
		return nil
	})
}
