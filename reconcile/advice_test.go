package reconcile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/schema"
)

// controller does what each exception advises, and nothing else.
type controller struct {
	*harness
	// dashboard is what the providers show when the advice is to look something up: a ledger that lost no webhook.
	dashboard *books.View
}

// follow takes an exception's advice, and reports whether that was something to do now.
func (c controller) follow(e *ledger.Exception) bool {
	switch {
	case e.Is(ledger.LineNotBooked, ledger.LineDiffers):
		must(c.decisions.Adopt(c.ctx, finance, decide.Adoption{Exceptions: []string{e.ID}}))
	case e.Is(ledger.PayoutOverdue, ledger.DisputeOpen, ledger.HoldOverdue, ledger.DeadlineNear):
		c.supplyOutcome(e)
	case e.Is(ledger.NoOriginal, ledger.BelowZero, ledger.SplitIncomplete, ledger.FiguresAssumed, ledger.PartialReturn, ledger.OrderUnpaid):
		return false // the advice is to import statements and adopt their lines, which have exceptions of their own
	default:
		require.Failf(c.t, "an exception that no lost webhook should cause", "%s", describe(*e))
	}
	return true
}

func (c controller) supplyOutcome(e *ledger.Exception) {
	for _, operation := range must(c.dashboard.Find(e.Reference)) {
		shown := operation.Settled()
		if shown.Kind != ledger.Withdrawal && shown.Kind != ledger.Dispute || shown.Result.Wallet != e.Wallet {
			continue
		}
		event := decide.MissingEvent{Wallet: e.Wallet, Kind: shown.Kind, ID: e.Reference, Step: shown.State, At: shown.At}
		if shown.Kind == ledger.Dispute && shown.Entries != nil {
			event.Fee = ledger.Given(-shown.Entries[len(shown.Entries)-1].EffectOn(e.Wallet).Fee)
		}
		if shown.State == ledger.Lost {
			event.Amount = shown.Taken
		}
		must(c.decisions.BookEvent(c.ctx, finance, event))
		return
	}
	require.Failf(c.t, "the dashboard has no such hold", "%s", describe(*e))
}

// work follows the advice of up to so many exceptions, picked at random.
func (c controller) work(random *rand.Rand, most int) {
	for range most {
		open := c.exceptions()
		random.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
		if !slices.ContainsFunc(open, func(e ledger.Exception) bool { return c.follow(&e) }) {
			return
		}
	}
}

// acceptOrphans takes the last step of their advice, where the original's line had only its other id.
func (c controller) acceptOrphans() {
	for _, e := range c.exceptions() {
		if e.Is(ledger.NoOriginal) {
			require.NotEqual(c.t, "loja", e.Source, "that statement gives both ids")
			must(c.decisions.Accept(c.ctx, finance, e.ID))
		}
	}
}

var sentAt = regexp.MustCompile(`"sentAt":"([^"]+)"`)

// holdBack times the PayZu webhooks of some hours at their end, as when one that fails holds back the rest.
func holdBack(deliveries []simulator.Delivery, from time.Time, wait time.Duration) {
	for i := range deliveries {
		d := &deliveries[i]
		if found := sentAt.FindSubmatch(d.Body); found != nil {
			if sent := must(time.Parse(time.RFC3339, string(found[1]))); sent.After(from) && sent.Before(from.Add(wait)) {
				d.Arrival = from.Add(wait + sent.Sub(from)/100_000)
				d.Body = bytes.Replace(d.Body, found[1], d.Arrival.UTC().AppendFormat(nil, time.RFC3339Nano), 1)
			}
		}
	}
}

// underPaymentIDs has PayZu's statements give each refund the id of what it takes from.
func underPaymentIDs(deliveries []simulator.Delivery) *strings.Replacer {
	var pairs []string
	for _, d := range deliveries {
		var body struct {
			Data struct{ RefundID, PaymentID, DepositID string }
		}
		if json.Unmarshal(d.Body, &body) == nil && body.Data.RefundID != "" {
			pairs = append(pairs, body.Data.RefundID, body.Data.PaymentID+body.Data.DepositID)
		}
	}
	return strings.NewReplacer(pairs...)
}

// lose parts production's events at random, each with all its copies.
func lose(random *rand.Rand, percent int, deliveries []simulator.Delivery) (came, lost []schema.Record) {
	fates := map[string]bool{}
	for _, d := range deliveries {
		_, data, _ := bytes.Cut(d.Body, []byte(`"data"`))
		event := d.Source + d.Event + string(data)
		if _, decided := fates[event]; !decided {
			fates[event] = random.IntN(100) < percent && !bytes.Contains(data, []byte(`"sandbox"`))
		}
		if fates[event] {
			lost = append(lost, recordOf(d))
		} else {
			came = append(came, recordOf(d))
		}
	}
	return came, lost
}

func TestFollowingTheAdviceGivesTheBooksThatLostNoWebhook(t *testing.T) {
	eachSeed(t, func(t *testing.T, h *harness, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 10))
		history := simulator.Simulate(simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 90, Reconcilable: true})
		start, _ := history.Options.Period()
		for day := 2; day < 27; day += 2 + random.IntN(3) {
			holdBack(history.Deliveries, start.AddDate(0, 0, day).Add(time.Duration(random.IntN(24))*time.Hour), 18*time.Hour-time.Minute)
		}
		came, lost := lose(random, []int{15, 40, 80}[seed%3], history.Deliveries)
		whole := openHarness(t)
		require.NoError(t, whole.log.AppendAll(h.ctx, slices.Concat(came, lost)))
		require.NoError(t, h.log.AppendAll(h.ctx, came))
		h.now = at("10-05 12:00").Time()

		edits := strings.NewReplacer()
		if seed%2 == 1 {
			edits = underPaymentIDs(history.Deliveries)
		}
		c, files := controller{h, whole.view()}, h.filesOf(history, edits)
		for _, i := range random.Perm(len(files)) {
			must(h.importer.Import(h.ctx, finance, files[i]))
			c.work(random, random.IntN(20))
		}
		c.work(random, len(history.Deliveries))
		require.Equal(t, whole.trialBalance(), h.trialBalance())
		c.acceptOrphans()
		require.Empty(t, describe(h.exceptions()...))
		must(h.decisions.CloseMonth(h.ctx, decide.By{Author: "finance"}, september))

		random.Shuffle(len(lost), func(i, j int) { lost[i], lost[j] = lost[j], lost[i] })
		require.NoError(t, h.log.AppendAll(h.ctx, lost))
		assert.Equal(t, whole.trialBalance(), h.trialBalance(), "once the lost webhooks have come")
		assert.Empty(t, describe(h.exceptions()...))
		h.rebuilds()
	})
}

func describe(exceptions ...ledger.Exception) (lines []string) {
	for _, e := range exceptions {
		lines = append(lines, fmt.Sprintln(e.Code, e.Wallet, e.Amount, e.Since, e.Reference, e.Detail))
	}
	return lines
}
