package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInitStartsALedgerAndNeverOverwrites(t *testing.T) {
	t.Parallel()
	f := folder{t, filepath.Join(t.TempDir(), "new", "ledger")}
	assert.Contains(t, f.expect(exitFailed, "balances").stderr, "lastro init")
	assert.Contains(t, f.expect(exitFailed, "quarantine", "list").stderr, "lastro init")
	f.expect(exitUsage, "init", "--source", "minha loja")
	f.expect(exitUsage, "init", "--provider", "other")

	advice := f.run("init", "--source", "conta-sul", "--provider", "payzu")
	for _, needed := range []string{"/webhooks/conta-sul", "callback secret", "export CONTA_SUL_SECRET="} {
		assert.Contains(t, advice, needed)
	}
	path := filepath.Join(f.dir, "lastro.toml")
	for path, mode := range map[string]os.FileMode{f.dir: 0o700, path: 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
	assert.Empty(t, f.balances(), "reading needs no secret")
	assert.Contains(t, f.expect(exitFailed, "ingest", "--listen", "127.0.0.1:0").stderr, "CONTA_SUL_SECRET is not set")

	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, f.expect(exitFailed, "init").stderr, "already exists")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, written, kept)

	// Every setting shown in a comment is a real one. This command reads the file and connects to nothing.
	uncommented := regexp.MustCompile(`(?m)^# (\[|\S+ = )`).ReplaceAllString(string(written), "$1")
	require.Contains(t, uncommented, "\n[quarantine]\nmax_mib")
	newFolder(t, uncommented).run("quarantine", "list")
}

func TestTheConfigurationPageRuns(t *testing.T) {
	t.Setenv("ADDRESS", freeAddress(t))
	assert.Regexp(t, `conta +production +trial +13\.95`, runPage(t, "configuration.md"))
}
