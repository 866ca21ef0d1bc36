package main

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/fixtures"
)

var documentedBalances = map[string]string{
	"brazilpix sandbox principal":               "29.46 0.00",
	"brazilpix sandbox loja-sul":                "20.00 0.00",
	"brazilpix production principal":            "-1499.20 0.00",
	"brazilpix production loja-centro":          "100.21 0.00",
	"payzu production " + fixtures.PayZuAccount: "13.95 0.00",
}

// documentedFolder returns a stopped ledger that has received the providers' examples once.
func documentedFolder(t *testing.T) folder {
	t.Helper()
	f := newFolder(t, twoSources)
	s := f.serve()
	for _, payload := range fixtures.Documented() {
		s.deliver(payload.Provider, payload.Body)
	}
	s.stop()
	return f
}

func TestProvidersExamplesInAnyOrderAndNumber(t *testing.T) {
	t.Parallel()
	type exception struct{ ID, Kind, Amount string }
	var firstExceptions []exception
	for seed := range uint64(4) {
		payloads := slices.Repeat(fixtures.Documented(), int(seed)+1)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(payloads), func(i, j int) { payloads[i], payloads[j] = payloads[j], payloads[i] })
		f := newFolder(t, twoSources)
		s := f.serve()
		for _, payload := range payloads {
			s.deliver(payload.Provider, payload.Body)
		}
		assert.Equal(t, documentedBalances, f.balances(), "through the running server")
		s.stop()
		assert.Equal(t, documentedBalances, f.balances(), "with nothing running")

		exceptions := runJSON[struct{ Exceptions []exception }](f, exitFine, "exceptions").Exceptions
		var raised []string
		for _, e := range exceptions {
			raised = append(raised, e.Kind+" "+e.Amount)
		}
		// The conflict: the examples give a payment the end-to-end id of a withdrawal.
		assert.ElementsMatch(t, []string{"conflict 100.21", "fee_missing 100.21", "over_refunded 1399.79", "orphan 250.00", "negative_balance -1499.20"}, raised)
		if seed == 0 {
			firstExceptions = exceptions
		}
		assert.Equal(t, firstExceptions, exceptions, "ids do not depend on the order")
	}
}
