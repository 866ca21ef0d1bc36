package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/fixtures"
)

func TestBackupsOfARunningLedgerRecoverItFromDamage(t *testing.T) {
	t.Parallel()
	type summary struct {
		Records  int
		Position string
	}
	files := t.TempDir()
	whole, later, checkpoint := filepath.Join(files, "whole"), filepath.Join(files, "later"), filepath.Join(files, "checkpoint")
	f := newFolder(t, twoSources)
	s := f.serve()
	payloads := fixtures.Documented()
	for i, payload := range payloads {
		if i == 4 {
			assert.Equal(t, summary{4, "4:0"}, runJSON[summary](f, exitFine, "backup", whole))
		}
		s.deliver(payload.Provider, payload.Body)
	}
	assert.Equal(t, len(payloads)-4, runJSON[summary](f, exitFine, "backup", later, "--since", whole).Records)
	require.NoError(t, os.WriteFile(checkpoint, []byte(f.run("checkpoint")), 0o600))
	s.stop()
	assert.Contains(t, f.expect(exitFailed, "restore", whole, later).stderr, "already holds records")

	require.NoError(t, os.Truncate(filepath.Join(f.dir, "log", "jetstream", "$G", "streams", "LASTRO", "msgs", "1.blk"), 2000))
	assert.Contains(t, f.expect(exitFailed, "balances").stderr, "the log is damaged")
	f.expect(exitFailed, "backup", filepath.Join(files, "of the damage"))

	recovered := newFolder(t, twoSources)
	require.NoError(t, os.CopyFS(filepath.Join(recovered.dir, "keys"), os.DirFS(filepath.Join(f.dir, "keys"))))
	assert.Contains(t, recovered.expect(exitFailed, "restore", later).stderr, "messages 1 to 4 are missing")
	checked := runJSON[summary](recovered, exitFine, "backup", "--check", later, whole)
	assert.Equal(t, len(payloads), checked.Records)
	assert.Equal(t, checked, runJSON[summary](recovered, exitFine, "restore", later, whole))
	assert.Equal(t, documentedBalances, recovered.balances())
	recovered.run("verify", "--checkpoint", checkpoint)
}

func TestBackupPage(t *testing.T) {
	t.Parallel()
	assert.Contains(t, runPage(t, "backup.md"), "The log is restored")
}
