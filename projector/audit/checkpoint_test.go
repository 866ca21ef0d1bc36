package audit_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lastro-ledger/lastro/projector/audit"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
	"github.com/lastro-ledger/lastro/schema"
)

func TestACheckpointIsOfExactlyTheRecordsUpToItsPosition(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	empty := r.checkpoint()
	r.AppendAll(Payment("09-01 10:00", "a", 10), Payment("09-01 11:00", "b", 20), Payment("09-01 12:00", "c", 30))
	inMidFrame := Must(r.signer.Checkpoint(t.Context(), schema.PositionAt(1, 1)))

	opened := Must(audit.OpenCheckpoint(inMidFrame, r.keys()))
	assert.True(t, opened.Trusted)
	assert.Equal(t, int64(2), opened.Records)
	found := r.verify(empty, inMidFrame)
	assert.Empty(t, found.Differences)
	assert.Equal(t, audit.Tally{Valid: 2}, found.Checkpoints)

	_, err := r.signer.Checkpoint(t.Context(), schema.PositionAt(2, 0))
	assert.ErrorIs(t, err, schema.ErrNoRecord)
}

func TestNoBitOfACheckpointCanChange(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Append(Payment("09-01 10:00", "a", 10))
	text, keys := []byte(r.checkpoint()), r.keys()
	for i := range text {
		for bit := range uint(8) {
			opened, err := audit.OpenCheckpoint(string(flipped(text, i, bit)), keys)
			assert.False(t, err == nil && opened.Trusted, "byte %d, bit %d", i, bit)
		}
	}
}

func TestACheckpointSurvivesBeingSavedByAnEditorOrAShell(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	text := r.checkpoint()
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	for name, saved := range map[string]string{
		"no last line end": strings.TrimSpace(text),
		"blank lines":      "\n" + text + "\n\n",
		"Notepad":          "\ufeff" + windows,
		"PowerShell":       Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)),
	} {
		path := filepath.Join(t.TempDir(), "checkpoint")
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
		assert.Equal(t, text, Must(audit.ReadNote(path)), name)
	}
}

func TestOnePrivateKeyIsMadeHoweverManyAskAtOnce(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "keys")
	keys := audit.Keys(dir)
	assert.Empty(t, Must(keys.Verifiers()))
	assert.NoDirExists(t, dir, "only signing makes a key")

	public := make([]string, 8)
	var askers sync.WaitGroup
	for i := range public {
		askers.Go(func() { public[i] = Must(keys.Public()) })
	}
	askers.Wait()
	for _, key := range public {
		assert.Equal(t, public[0], key)
	}
	private := filepath.Join(dir, "checkpoint.key")
	assert.Equal(t, os.FileMode(0o700), Must(os.Stat(dir)).Mode().Perm())
	assert.Equal(t, os.FileMode(0o600), Must(os.Stat(private)).Mode().Perm())

	secret := strings.TrimSpace(string(Must(os.ReadFile(private))))
	for _, mistake := range []string{private, secret} {
		_, err := audit.ReadPublicKey(mistake)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), secret[len(secret)-20:])
	}
}
