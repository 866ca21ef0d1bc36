package console

import (
	"cmp"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/fees"
	"github.com/lastro-ledger/lastro/schema"
)

func (c *Console) adjustments(r *request) (decisionList, error) {
	return r.decisionsOf(schema.KindAdjust, schema.KindOpening, schema.KindOpenings, schema.KindVoid, schema.KindRedate)
}

type feeList struct {
	// Schedules are the decisions that stand, the latest start first.
	Schedules []books.Decision `json:"schedules"`
	Past      []fees.Past      `json:"past" doc:"Those that were replaced or undone, newest first"`
}

func (c *Console) fees(r *request) (feeList, error) {
	schedules, err := fees.Schedules(r.view)
	past, pastErr := fees.PastSchedules(r.view)
	return feeList{schedules, past}, cmp.Or(err, pastErr)
}

func (c *Console) settings(r *request) (schema.Settings, error) { return r.view.Settings() }
