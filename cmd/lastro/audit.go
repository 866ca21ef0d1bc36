package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/lastro-ledger/lastro/cmd/lastro/internal/config"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/disk"
)

func (a *app) auditKeys() audit.Keys { return audit.Keys(filepath.Join(a.dataDir, "keys")) }

// signer signs the workspace's log with the data folder's key.
func (a *app) signer(w *workspace) audit.Signer {
	return audit.Signer{Log: w.log, Keys: a.auditKeys(), View: w.projector.View}
}

// auditSecrets returns every current and retired secret that can be read.
func auditSecrets(settings *config.Config) (secrets []schema.Secret) {
	for _, source := range settings.Sources {
		secrets = append(secrets, source.AvailableSecrets()...)
	}
	return secrets
}

// progressBar follows a replay on a terminal, and clears itself at the end. Elsewhere it is nil.
func (a *app) progressBar(doing string) projector.Progress {
	if !isTerminal(a.stderr.to) {
		return nil
	}
	var bar *progressbar.ProgressBar
	return func(done, total uint64) {
		if bar == nil {
			bar = progressbar.NewOptions64(int64(total), progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(doing),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set64(int64(done)) // a bar that cannot be drawn stops nothing
	}
}

// writePrivately makes a file that only its owner can read, and that appears whole or not at all.
func writePrivately(path string, write func(*os.File) error) error {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return usagef("%s is not an ordinary file, and would be replaced; name another", path)
	}
	return disk.WritePrivately(path, write)
}

func isTerminal[T any](stream T) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
