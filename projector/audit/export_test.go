package audit_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

func (r *rig) export(name string) []byte {
	return written(r.t, func(to io.Writer) error { return r.signer.Export(r.t.Context(), to, month(name)) })
}

func (r *rig) check(content []byte, kept ...string) (audit.Audit, error) {
	return checking(r.t, content, func(file *os.File) (found audit.Audit, err error) {
		err = audit.CheckExport(r.t.Context(), file, r.keys(), kept, nil, func(a *audit.Audit) error {
			if found = *a; len(a.Differences) == 0 {
				r.requireSameEntries(content, a)
			}
			return nil
		})
		return found, err
	})
}

// requireAudited checks a month's file, and that it ends where the books do.
func (r *rig) requireAudited(name string) audit.Audit {
	r.t.Helper()
	found := Must(r.check(r.export(name)))
	require.Empty(r.t, found.Differences, name)
	view := r.View()
	defer view.Close()
	var wallets []ledger.Wallet
	closing := []books.Balance{}
	for _, wallet := range found.Wallets {
		wallets, closing = append(wallets, wallet.Closing.Wallet), append(closing, wallet.Closing)
	}
	require.NotEmpty(r.t, wallets)
	require.Equal(r.t, Must(books.WalletBalances(wallets, Must(view.BookedBalances(books.Selection{}, found.Days.To)))), closing, name)
	return found
}

// bodies returns every body that a sealed file shows.
func bodies(content []byte) (all string) {
	for line := range bytes.Lines(content) {
		var leaf struct{ Body []byte }
		if json.Unmarshal(line, &leaf) == nil {
			all += string(leaf.Body)
		}
	}
	return all
}

func payers(content []byte) (ids []string) {
	for _, match := range regexp.MustCompile(`Payer of ([\w-]+)`).FindAllStringSubmatch(bodies(content), -1) {
		ids = append(ids, match[1])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// resealed returns a file after an edit by someone who holds the ledger's key.
func (r *rig) resealed(content []byte, edit func(lines []string) []string) []byte {
	records, seal, _ := strings.Cut(string(content), "-- seal --\n")
	records = strings.Join(edit(slices.Collect(strings.Lines(records))), "") + "-- seal --\n"
	head, _, _ := strings.Cut(seal, "\nfile ")
	signer := Must(note.NewSigner(strings.TrimSpace(string(Must(os.ReadFile(filepath.Join(string(r.signer.Keys), "checkpoint.key")))))))
	return append([]byte(records), Must(note.Sign(&note.Note{Text: fmt.Sprintf("%s\nfile %x\n", head, sha256.Sum256([]byte(records)))}, signer))...)
}

func TestAFileShowsWhatItsMonthNeedsAndNoMore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Decide(schema.KindOpening, schema.Decision{Opening: &ledger.Opening{Wallet: Principal, At: At("08-01 00:00"), Available: 1000_00}})
	adopted := r.Decide(schema.KindAdopt, schema.Decision{ManualEvents: []schema.ManualEvent{ManualEvent("adopted-in-august", "08-04 10:00", 10_00)}})
	r.AppendAll(Payment("08-02 10:00", "august", 100), Payment("08-03 10:00", "refunded", 50), Payment("08-31 23:00", "repeated", 20),
		Payment("08-04 10:00", "adopted-in-august", 10),
		Event("08-30 10:00", "balance_block_created", `"blockId":"block","amount":7,"counterpartName":"Payer of held-in-august"`))
	voided := r.Append(Payment("08-05 10:00", "voided", 30))
	r.ImportLines(schema.Line{Day: At("08-02 10:00").Day(), Amount: 99_00, Description: "Payer of a-line"})
	r.close("08", Payment("08-31 23:59", "straggler", 5))

	r.PostOrder(schema.Line{Day: At("09-10 10:00").Day(), Amount: 60_00, Reference: "Payer of an-order"})
	r.Void(voided)
	r.Undo(adopted)
	r.AppendAll(receivedAt("09-01 10:00", Payment("08-31 23:00", "repeated", 20)), receivedAt("09-02 10:00", Payment("08-20 10:00", "late", 40)),
		Payment("09-10 10:00", "september", 60), Refund("09-11 10:00", "r", "refunded", 50),
		Event("09-12 10:00", "balance_block_approved", `"blockId":"block","amount":7`),
		receivedAt("10-01 00:01", Payment("09-30 23:59", "just-after", 70)), Payment("10-02 10:00", "october", 80))
	r.close("09")
	r.Append(Payment("09-15 10:00", "after-the-close", 90))

	assert.Equal(t, []string{"adopted-in-august", "held-in-august", "just-after", "late", "repeated", "september", "straggler", "voided"}, payers(r.export("09")))
	found := r.requireAudited("09")
	assert.Equal(t, month("08"), found.RestsOn)
	assert.Equal(t, 1, found.WithheldLater)
	assert.Equal(t, audit.Tally{Valid: 3}, found.Checkpoints)
	assert.Equal(t, []audit.AuditedWallet{{
		Opening: books.Balance{Wallet: Principal, Available: 1198_00, Held: 7_00},
		Closing: books.Balance{Wallet: Principal, Available: 1290_00},
	}}, found.Wallets)
	assert.Zero(t, r.requireAudited("08").RestsOn)
	assert.ErrorContains(t, r.signer.Export(t.Context(), io.Discard, month("10")), "2026-10 is not closed")
}

func TestAnOpeningBalanceThatBooksNothingStillNeedsWhatCameBefore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Append(Payment("08-02 10:00", "august", 100))
	r.close("08")
	r.Decide(schema.KindOpening, schema.Decision{Opening: &ledger.Opening{Wallet: Principal, At: At("09-05 00:00"), Available: 99_00}})
	r.Append(Payment("09-10 10:00", "september", 60))
	r.close("10")
	assert.Equal(t, month("10"), r.requireAudited("09").Month, "September was closed along with October")
}

func TestAMonthClosedUnderOtherRulesDiffersAndItsRestatementIsRecomputed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Append(Payment("08-02 10:00", "august", 100))
	figures := r.figures("08")
	figures.Totals[0].Amount++
	figures.Totals[1].Amount--
	r.Decide(schema.KindClose, schema.Decision{Close: figures})
	r.Append(Payment("09-10 10:00", "september", 60))
	r.close("09")
	r.Append(Payment("10-10 10:00", "october", 60))
	r.close("10")

	differences := Must(r.check(r.export("08"))).Differences
	require.Len(t, differences, 2)
	assert.Contains(t, differences[0].Detail, "the close recorded 99.01 and the records give 99.00")
	r.requireAudited("09")
	r.requireAudited("10")
	assert.Equal(t, []string{"october"}, payers(r.export("10")))
}

func twoMonths(t *testing.T) (*rig, []byte) {
	t.Helper()
	r := newRig(t)
	r.Append(Payment("08-02 10:00", "august", 100))
	r.close("08")
	r.AppendAll(Payment("09-10 10:00", "first", 60), Payment("09-11 10:00", "second", 70))
	r.close("09")
	return r, r.export("09")
}

func TestAFileFailsAfterAnyOneByteChanges(t *testing.T) {
	t.Parallel()
	r, content := twoMonths(t)
	require.Empty(t, Must(r.check(content)).Differences)
	for i := range content {
		assert.NotEmpty(t, Must(r.check(flipped(content, i, uint(i%8)))).Differences, "byte %d", i)
	}
	for _, changed := range [][]byte{nil, content[1:], content[:len(content)-1], append(slices.Clone(content), '\n')} {
		assert.NotEmpty(t, Must(r.check(changed)).Differences)
	}
	stranger := newRig(t)
	stranger.checkpoint()
	assert.Equal(t, []string{"file 0:0"}, places(Must(stranger.check(content)).Differences))
}

func replaceBody(line int, with func(body []byte) string) func([]string) []string {
	body := regexp.MustCompile(`"body":"([^"]*)"`)
	return func(lines []string) []string {
		lines[line] = body.ReplaceAllString(lines[line], with(Must(base64.StdEncoding.DecodeString(body.FindStringSubmatch(lines[line])[1]))))
		return lines
	}
}

func withhold(body []byte) string {
	digest := sha256.Sum256(body)
	return `"withheld":"` + base64.StdEncoding.EncodeToString(digest[:]) + `"`
}

func TestTheKeysHolderCannotEditOrWithholdTheMonth(t *testing.T) {
	t.Parallel()
	r, content := twoMonths(t)
	require.Equal(t, content, r.resealed(content, slices.Clone))
	for want, edit := range map[string]func([]string) []string{
		"not the one that":      replaceBody(3, func([]byte) string { return `"body":"e30="` }),
		"withholds a record":    replaceBody(3, withhold),
		"close, 2026-12-01":     replaceBody(2, withhold),
		"not end with a close":  replaceBody(5, withhold),
		"cannot follow":         func(lines []string) []string { return slices.Delete(lines, 3, 4) },
		"the records stop at":   func(lines []string) []string { return lines[:5] },
		"does not cover":        func(lines []string) []string { return append(lines, strings.Replace(lines[1], `"1:0"`, `"5:0"`, 1)) },
		"line 7 is not a recor": func(lines []string) []string { return append(lines, "nonsense\n") },
	} {
		assert.Contains(t, fmt.Sprint(Must(r.check(r.resealed(content, edit))).Differences), want)
	}
}

func TestAFileIsHeldAgainstACheckpointThatTheAuditorKept(t *testing.T) {
	t.Parallel()
	r, content := twoMonths(t)
	kept := Must(r.signer.Checkpoint(t.Context(), schema.PositionAt(3, 0)))
	assert.Equal(t, audit.Tally{Valid: 4}, Must(r.check(content, kept)).Checkpoints)

	other := newRig(t)
	other.signer.Keys = r.signer.Keys
	other.Append(Payment("08-02 10:00", "another history", 100))
	assert.Equal(t, []string{"checkpoint 1:0"}, places(Must(r.check(content, other.checkpoint())).Differences))

	r.Append(Payment("10-10 10:00", "october", 60))
	_, err := r.check(content, r.checkpoint())
	assert.ErrorContains(t, err, "past the file's end")
}

// decideAtRandom makes one decision of a kind that moves money, about a delivery that may or may not have come yet.
func (r *rig) decideAtRandom(random *rand.Rand, records []schema.Record, made []string) string {
	record := records[random.IntN(len(records))]
	keyed := providers.Read(new(schema.PayloadReader), &record)[0]
	adopted := schema.ManualEvent{
		Operation: keyed.Key, Step: keyed.Event.Step, Wallet: keyed.Event.Wallet, At: keyed.Event.At + ledger.Instant(random.IntN(3)-1)*(At("02-01 00:00")-At("01-20 00:00")),
		Amount: ledger.Given(12_34), EndToEndID: keyed.Event.EndToEndID,
	}
	switch choice := random.IntN(7); {
	case choice == 0:
		return r.Decide(schema.KindVoid, schema.Decision{Void: &schema.Void{SecretID: record.SecretID, From: record.At, To: record.At + 86_400e6}})
	case choice == 1:
		return r.Decide(schema.KindOpening, schema.Decision{Opening: &ledger.Opening{Wallet: keyed.Key.Wallet(keyed.Event.Wallet), At: record.At, Available: 500_00}})
	case choice == 2 && made != nil:
		return r.Decide(schema.KindMatch, schema.Decision{Match: &schema.Match{Operations: []ledger.Key{keyed.Key}, Replaces: []string{made[random.IntN(len(made))]}}})
	case choice == 3 && made != nil:
		return r.Undo(made[random.IntN(len(made))])
	case choice == 4 && adopted.EndToEndID != "":
		adopted.Operation.ID = adopted.EndToEndID
	}
	return r.Decide(schema.KindAdopt, schema.Decision{ManualEvents: []schema.ManualEvent{adopted}})
}

// fourMonths returns the deliveries of July to October, in order of arrival.
func fourMonths(random *rand.Rand, seed uint64) []schema.Record {
	history := simulator.Simulate(simulator.Options{Seed: seed, Mix: simulator.Rich, Operations: 200, Start: time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC), Days: 123})
	for range 40 { // sent again, or first, weeks later
		late := &history.Deliveries[random.IntN(len(history.Deliveries))]
		if random.IntN(2) == 0 {
			history.Deliveries = append(history.Deliveries, *late)
		}
		late.Arrival = late.Arrival.Add(time.Duration(random.IntN(45*24)) * time.Hour)
	}
	slices.SortStableFunc(history.Deliveries, func(a, b simulator.Delivery) int { return a.Arrival.Compare(b.Arrival) })
	return SimulatedRecords(history)
}

func TestEveryMonthOfARandomHistoryIsRecomputedAndVerifies(t *testing.T) {
	t.Parallel()
	for seed := uint64(14); seed < 20; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 4))
			records := fourMonths(random, seed)

			r, open := newRig(t), []string{"07", "08", "09", "10"}
			var made []string
			for some := range slices.Chunk(records, 15) {
				if len(open) > 0 && some[0].At.Day() > month(open[0]).Last()+2 {
					r.close(open[0], some...)
					open = open[1:]
					continue
				}
				r.AppendAll(some...)
				made = append(made, r.decideAtRandom(random, records, made))
			}
			for _, name := range open {
				r.close(name)
			}
			for _, name := range []string{"07", "08", "09", "10"} {
				assert.Positive(t, r.requireAudited(name).Withheld)
			}
			found := r.verify()
			assert.Empty(t, found.Differences)
			assert.Equal(t, audit.Tally{Valid: len(records)}, found.Signatures)
			assert.Equal(t, audit.Tally{Valid: 4}, found.Checkpoints)
		})
	}
}
