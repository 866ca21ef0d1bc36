package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCommandReadsAReferenceAlike(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources+"[sources.brazilpix-2]\nprovider = \"brazilpix\"\nsecrets = [\""+testSecret+"\"]\n")
	s := f.serve()
	refund := func(source, id, original string) {
		s.deliver(source, fmt.Appendf(nil, `{"event":"refund_completed","timestamp":"2026-09-11T15:00:00Z",
			"data":{"refundTransactionId":%q,"originalTransactionId":%q,"amount":2,"feeAmount":0}}`, id, original))
	}
	s.deliver("brazilpix", septemberPayment("pay-1", 10, "Ana"))
	refund("brazilpix", "own", "pay-1")
	refund("brazilpix-2", "foreign", "pay-1")
	refund("brazilpix-2", "orphan", "never-paid")
	s.stop()

	journal := func(reference string) (ids []string) {
		for _, posting := range runJSON[struct{ Postings []struct{ Operation string } }](f, exitFine, "journal", "--reference", reference).Postings {
			ids = append(ids, posting.Operation)
		}
		return slices.Compact(ids)
	}
	story := func(reference string) (ids []string) {
		for _, operation := range runJSON[struct{ Operations []struct{ ID string } }](f, exitFine, "explain", reference).Operations {
			ids = append(ids, operation.ID)
		}
		return ids
	}
	for reference, want := range map[string][]string{"pay-1": {"pay-1", "own"}, "principal:payment:pay-1": {"pay-1", "own"}, "never-paid": {"orphan"}} {
		assert.Equal(t, want, journal(reference), reference)
		assert.Equal(t, want, story(reference), reference)
	}
	assert.Equal(t, []string{"own"}, journal("own"))
	assert.Equal(t, f.run("prove", "pay-1"), f.run("prove", "payment:pay-1"))
	f.expect(exitFailed, "prove", "never-paid")
	f.expect(exitFailed, "journal", "--reference", "refund:pay-1")
}

func TestAReplacedFeeScheduleIsNotListed(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources)
	for _, schedule := range [][2]string{{"2026-08-01", "1.00"}, {"2026-09-01", "2.00"}, {"2026-09-01", "3.00"}} {
		f.run("fees", "set", "payment", "--source", "brazilpix", "--from", schedule[0], "--fixed", schedule[1])
	}
	type schedule struct{ From, Fixed string }
	assert.Equal(t, []schedule{{"2026-09-01", "3.00"}, {"2026-08-01", "1.00"}}, runJSON[struct{ Schedules []schedule }](f, exitFine, "fees", "list").Schedules)
}

func TestExplainShowsTheExceptionsOfReconciliation(t *testing.T) {
	t.Parallel()
	f := paidFolder(t)
	f.run("fees", "set", "payment", "--source", "brazilpix", "--from", "2026-09-01", "--percent", "1")
	overcharged := runJSON[reconciled](f, exitFine, "exceptions").Exceptions
	require.Len(t, overcharged, 1)
	assert.Empty(t, runJSON[reconciled](f, exitFine, "explain", "pay-1").Exceptions)
	for _, reference := range []string{"pay-2", overcharged[0].ID} {
		assert.Equal(t, overcharged, runJSON[reconciled](f, exitFine, "explain", reference).Exceptions)
		assert.Contains(t, f.run("explain", reference), overcharged[0].ID+" fee_mismatch")
	}
}
