package backup_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/backup"
	"github.com/lastro-ledger/lastro/schema"
)

func open(t testing.TB, dir string) *eventlog.Log {
	log, err := eventlog.Open(t.Context(), eventlog.Options{DataDir: dir})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, log.Close()) })
	return log
}

// grow appends a frame of three deliveries and then a decision, whose sequence it returns.
func grow(t testing.TB, log *eventlog.Log, lastDecision uint64) uint64 {
	delivery := schema.Record{Kind: schema.KindDelivery, Body: []byte("{}")}
	require.NoError(t, log.AppendAll(t.Context(), []schema.Record{delivery, delivery, delivery}))
	position, err := log.AppendDecision(t.Context(), schema.Record{Kind: "decision", ID: fmt.Sprint(lastDecision)}, lastDecision)
	require.NoError(t, err)
	return position.Sequence()
}

func write(t testing.TB, log schema.Log, after backup.Point) backup.File {
	file, err := backup.WriteFile(t.Context(), filepath.Join(t.TempDir(), "log.backup"), log, after)
	require.NoError(t, err)
	return file
}

func messages(t *testing.T, log schema.Log) (all []schema.Message) {
	end, err := log.End(t.Context())
	require.NoError(t, err)
	for message, err := range log.Read(t.Context(), 1, end) {
		require.NoError(t, err)
		all = append(all, message)
	}
	return all
}

func TestChainRestoresTheSameLog(t *testing.T) {
	log := open(t, t.TempDir())
	empty := write(t, log, backup.Point{})
	decision := grow(t, log, 0)
	first := write(t, log, empty.Through)
	unchanged := write(t, log, first.Through)
	decision = grow(t, log, decision)
	second := write(t, log, unchanged.Through)

	chain, err := backup.CheckChain(second.Path, unchanged.Path, empty.Path, first.Path)
	require.NoError(t, err)
	assert.Equal(t, write(t, log, backup.Point{}).Summary, chain.Summary())
	assert.Equal(t, 8, chain.Summary().Records)
	options := eventlog.Options{DataDir: t.TempDir()}
	require.NoError(t, restore(t, options.DataDir, chain...))
	require.ErrorIs(t, restore(t, options.DataDir, chain...), eventlog.ErrNotEmpty)

	restored := open(t, options.DataDir)
	assert.Equal(t, messages(t, log), messages(t, restored))
	assert.Equal(t, decision+2, grow(t, restored, decision))
}

func TestBrokenChainsAreRefused(t *testing.T) {
	log, other := open(t, t.TempDir()), open(t, t.TempDir())
	grow(t, other, 0)
	decision := grow(t, log, 0)
	first := write(t, log, backup.Point{})
	grow(t, log, decision)
	second := write(t, log, first.Through)

	for want, paths := range map[string][]string{
		"messages 1 to 2 are missing": {second.Path},
		"overlaps":                    {first.Path, write(t, log, backup.Point{}).Path},
		"different ledgers":           {write(t, other, backup.Point{}).Path, second.Path},
	} {
		_, err := backup.CheckChain(paths...)
		assert.ErrorContains(t, err, want)
	}
	for _, previous := range []backup.File{first, second} {
		dir := t.TempDir()
		_, err := backup.WriteFile(t.Context(), filepath.Join(dir, "log.backup"), other, previous.Through)
		require.ErrorContains(t, err, "another ledger")
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
	_, err := backup.WriteFile(t.Context(), first.Path, log, backup.Point{})
	assert.ErrorContains(t, err, "already exists")
}

func sample(t testing.TB) []byte {
	log := open(t, t.TempDir())
	grow(t, log, 0)
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), &file, log, backup.Point{})
	require.NoError(t, err)
	return file.Bytes()
}

func TestAnyChangeToAFileIsCaught(t *testing.T) {
	whole := sample(t)
	check := func(data []byte) error {
		_, err := backup.Check(bytes.NewReader(data))
		return err
	}
	require.NoError(t, check(whole))
	require.ErrorIs(t, check(append(bytes.Clone(whole), 0)), backup.ErrDamaged)
	for i := range whole {
		require.Error(t, check(whole[:i]), "cut at %d", i)
		for bit := range 8 {
			changed := bytes.Clone(whole)
			changed[i] ^= 1 << bit
			require.Error(t, check(changed), "byte %d, bit %d", i, bit)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if summary, err := backup.Check(bytes.NewReader(data)); err == nil {
			assert.Equal(t, 4, summary.Records, "only a written backup passes")
		}
	})
}
