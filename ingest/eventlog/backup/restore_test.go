package backup_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/backup"
	"github.com/lastro-ledger/lastro/ingest/spool"
	"github.com/lastro-ledger/lastro/schema"
)

const blockFile = "log/jetstream/$G/streams/LASTRO/msgs/1.blk"

func request(dir string, files ...backup.File) backup.Request {
	return backup.Request{Options: eventlog.Options{DataDir: dir}, Chain: files, BooksDir: filepath.Join(dir, "books")}
}

func restore(t *testing.T, dir string, files ...backup.File) error {
	_, err := backup.Restore(t.Context(), request(dir, files...))
	return err
}

// stopped is a ledger of ten messages, with a backup of the first four.
type stopped struct {
	dir    string
	backup backup.File
	all    []schema.Message
}

func newStopped(t *testing.T) stopped {
	s := stopped{dir: t.TempDir()}
	log := open(t, s.dir)
	decision := grow(t, log, grow(t, log, 0))
	s.backup = write(t, log, backup.Point{})
	grow(t, log, grow(t, log, grow(t, log, decision)))
	s.all = messages(t, log)
	require.NoError(t, log.Close())
	return s
}

// damage flips a bit in each of those messages, and returns the block.
func (s stopped) damage(t *testing.T, sequences ...int) []byte {
	block, err := os.ReadFile(filepath.Join(s.dir, blockFile))
	require.NoError(t, err)
	for _, sequence := range sequences {
		block[bytes.Index(block, s.all[sequence-1].Data)+10] ^= 1
	}
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, blockFile), block, 0o600))
	return block
}

func TestDamageThatABackupCoversLosesNothingAfterIt(t *testing.T) {
	s := newStopped(t)
	block := s.damage(t, 1, 3)
	restored, err := backup.Restore(t.Context(), request(s.dir, s.backup))
	require.NoError(t, err)
	assert.Equal(t, 6, restored.Salvaged)
	assert.Equal(t, s.all, messages(t, open(t, s.dir)))
	kept, err := os.ReadFile(filepath.Join(restored.Kept, blockFile[len("log/"):]))
	require.NoError(t, err)
	assert.Equal(t, block, kept, "the evidence is untouched")
}

func TestAnotherFolderGivesItsLogAndItsSpool(t *testing.T) {
	s, waiting := newStopped(t), open(t, t.TempDir())
	require.NoError(t, waiting.AppendAll(t.Context(), []schema.Record{{Kind: schema.KindDelivery, Body: []byte("spooled")}}))
	_, err := spool.Keep(t.Context(), s.dir, waiting, 1)
	require.NoError(t, err)
	s.damage(t, 2)

	asked := request(t.TempDir(), s.backup)
	asked.From = s.dir
	_, err = backup.Restore(t.Context(), asked)
	require.NoError(t, err)
	assert.Equal(t, append(bodiesIn(t, s.all), "spooled"), bodiesAfterDraining(t, asked.DataDir))
}

func bodiesIn(t *testing.T, all []schema.Message) (bodies []string) {
	for _, message := range all {
		records, err := message.Records()
		require.NoError(t, err)
		for _, record := range records {
			bodies = append(bodies, string(record.Body))
		}
	}
	return bodies
}

func bodiesAfterDraining(t *testing.T, dir string) []string {
	log := open(t, dir)
	require.NoError(t, spool.Drain(t.Context(), dir, log.AppendAll, slog.Default()))
	return bodiesIn(t, messages(t, log))
}

func TestEveryRunOfLostFramesIsRefusedUntilAPersonRecordsIt(t *testing.T) {
	for _, lost := range [][]int{{5}, {6, 7}, {10}, {5, 8, 9, 10}} {
		t.Run(fmt.Sprint(lost), func(t *testing.T) {
			s := newStopped(t)
			block := s.damage(t, append(lost, 2)...)
			asked := request(s.dir, s.backup)
			_, err := backup.Restore(t.Context(), asked)
			var refusal *backup.LossError
			require.ErrorAs(t, err, &refusal)
			assert.EqualValues(t, lost[0], refusal.Losses[0].First)
			assert.Equal(t, block, s.damage(t), "nothing was written")

			asked.Loss = &backup.Acceptance{Author: "operations", Reason: "a bad sector"}
			_, err = backup.Restore(t.Context(), asked)
			require.NoError(t, err)
			log := open(t, s.dir)
			all := messages(t, log)
			require.Len(t, all, len(s.all))
			var lastDecision uint64
			for i, message := range all {
				if assert.Equal(t, slices.Contains(lost, i+1), message.IsLoss()); !message.IsLoss() {
					assert.Equal(t, s.all[i], message)
				}
				if message.Decision {
					lastDecision = message.Sequence
				}
			}
			_, err = log.AppendDecision(t.Context(), schema.Record{Kind: "decision", ID: "next"}, lastDecision)
			assert.NoError(t, err)
		})
	}
}

func TestALogThatIsGoneMustBeRestoredUpToItsMark(t *testing.T) {
	s := newStopped(t)
	log := open(t, s.dir)
	rest := write(t, log, s.backup.Through)
	require.NoError(t, log.Close())
	require.NoError(t, os.RemoveAll(filepath.Join(s.dir, "log")))

	require.ErrorContains(t, restore(t, s.dir, s.backup), "frames 5 to 10")
	require.NoError(t, restore(t, s.dir, s.backup, rest))
	assert.Equal(t, s.all, messages(t, open(t, s.dir)))
}

func TestTwoLedgersAreNeverJoined(t *testing.T) {
	s, other := newStopped(t), newStopped(t)
	require.ErrorIs(t, restore(t, s.dir, other.backup), eventlog.ErrNotEmpty)
	s.damage(t, 1)
	require.ErrorIs(t, restore(t, s.dir, other.backup), backup.ErrOtherLedger)
	require.NoError(t, restore(t, s.dir, s.backup))
}

func TestDeliveriesThatCameFirstFollowTheBackupOnlyIfTheyAreThisLedgers(t *testing.T) {
	s, dir := newStopped(t), t.TempDir()
	log := open(t, dir)
	for range 6 { // more than the backup's messages
		require.NoError(t, log.AppendAll(t.Context(), []schema.Record{{Kind: schema.KindDelivery, Body: []byte("newer")}}))
	}
	require.NoError(t, log.Close())
	asked := request(dir, s.backup)
	_, err := backup.Restore(t.Context(), asked)
	require.ErrorContains(t, err, "--keep-deliveries")

	asked.KeepDeliveries = true
	restored, err := backup.Restore(t.Context(), asked)
	require.NoError(t, err)
	assert.Equal(t, 6, restored.Carried)
	assert.Equal(t, append(bodiesIn(t, s.all[:4]), slices.Repeat([]string{"newer"}, 6)...), bodiesAfterDraining(t, dir))
}

func TestInterruptedRestoreIsRefusedUntilItIsFinished(t *testing.T) {
	s := newStopped(t)
	s.damage(t, 3)
	options := eventlog.Options{DataDir: s.dir}
	restoration, err := eventlog.BeginRestore(t.Context(), options)
	require.NoError(t, err)
	require.ErrorContains(t, restore(t, s.dir, s.backup), "another restore")
	require.NoError(t, restoration.SetAside(t.Context(), true, 10))
	err = restoration.Fill(t.Context(), 10, func(yield func(schema.Message, error) bool) {
		_ = yield(s.all[0], nil) && yield(s.all[1], nil) && yield(schema.Message{}, context.Canceled)
	})
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, restoration.Close())
	_, err = eventlog.Open(t.Context(), options)
	require.ErrorIs(t, err, eventlog.ErrRestoreUnfinished)

	require.ErrorIs(t, restore(t, s.dir, newStopped(t).backup), backup.ErrOtherLedger)
	require.NoError(t, restore(t, s.dir, s.backup))
	assert.Equal(t, s.all, messages(t, open(t, s.dir)))
}

func TestAnInterruptedRestoreTakesNoFewerFiles(t *testing.T) {
	s, dir := newStopped(t), t.TempDir()
	restoration, err := eventlog.BeginRestore(t.Context(), eventlog.Options{DataDir: dir})
	require.NoError(t, err)
	require.NoError(t, errors.Join(restoration.SetAside(t.Context(), true, 10), restoration.Close()))
	require.ErrorContains(t, restore(t, dir, s.backup), "frames 5 to 10")
}

func TestTwoDamagedCopiesMendEachOther(t *testing.T) {
	s := newStopped(t)
	other := s
	other.dir = t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(other.dir, "log"), os.DirFS(filepath.Join(s.dir, "log"))))
	s.damage(t, 2, 6, 9)
	other.damage(t, 2, 5, 10)
	asked := request(s.dir, s.backup)
	asked.From = other.dir
	_, err := backup.Restore(t.Context(), asked)
	require.NoError(t, err)
	assert.Equal(t, s.all, messages(t, open(t, s.dir)))
}

func TestABackupThatWasForgottenCanStillBePutIn(t *testing.T) {
	s := newStopped(t)
	log := open(t, s.dir)
	rest := write(t, log, s.backup.Through)

	idle := t.TempDir()
	require.NoError(t, restore(t, idle, s.backup))
	require.NoError(t, restore(t, idle, s.backup, rest))
	assert.Equal(t, s.all, messages(t, open(t, idle)))

	used := t.TempDir()
	require.NoError(t, restore(t, used, s.backup))
	log = open(t, used)
	grow(t, log, 4)
	require.NoError(t, log.Close())
	asked := request(used, s.backup, rest)
	_, err := backup.Restore(t.Context(), asked)
	require.ErrorContains(t, err, "3 deliveries from there on will follow them, and its 1 decisions")
	asked.KeepDeliveries = true
	_, err = backup.Restore(t.Context(), asked)
	require.NoError(t, err)
	assert.Equal(t, append(bodiesIn(t, s.all), "{}", "{}", "{}"), bodiesAfterDraining(t, used))
}

func TestWhatAPowerCutBrokeOfARestoreIsWrittenAgain(t *testing.T) {
	s := newStopped(t)
	whole := write(t, open(t, s.dir), backup.Point{})
	for name, cut := range map[string]func(block []byte) []byte{
		"cut short":    func(block []byte) []byte { return block[:len(block)*2/3] },
		"a hole":       func(block []byte) []byte { clear(block[len(block)/3 : len(block)/2]); return block },
		"only zeros":   func(block []byte) []byte { return make([]byte, len(block)) },
		"nothing kept": func([]byte) []byte { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			restoration, err := eventlog.BeginRestore(t.Context(), eventlog.Options{DataDir: dir})
			require.NoError(t, err)
			require.NoError(t, restoration.SetAside(t.Context(), true, 10))
			require.NoError(t, restoration.Fill(t.Context(), 10, func(yield func(schema.Message, error) bool) {
				for i := 0; i < len(s.all) && yield(s.all[i], nil); i++ {
				}
			}))
			require.NoError(t, restoration.Close())
			block, err := os.ReadFile(filepath.Join(dir, blockFile))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(dir, blockFile), cut(block), 0o600))

			require.NoError(t, restore(t, dir, whole))
			assert.Equal(t, s.all, messages(t, open(t, dir)))
		})
	}
}
