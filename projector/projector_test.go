package projector_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
)

func TestBooksThatCannotBeUsedAreRebuilt(t *testing.T) {
	for name, spoil := range map[string]func(t *testing.T, path string){
		"deleted":       func(t *testing.T, path string) { require.NoError(t, os.RemoveAll(filepath.Dir(path))) },
		"database gone": func(t *testing.T, path string) { require.NoError(t, os.Remove(path)) },
		"not a database": func(t *testing.T, path string) {
			require.NoError(t, os.WriteFile(path, []byte("no books here, only text"), 0o600))
		},
		"another version": func(t *testing.T, path string) {
			db, err := books.OpenDatabase(path, "")
			require.NoError(t, err)
			defer db.Close()
			_, err = db.Exec("UPDATE progress SET version = 'sql 0, rules 0'; UPDATE totals SET amount = 1")
			require.NoError(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.append(bpPaid)
			r.view().Close()
			require.NoError(t, r.Close())
			path, err := books.Current(r.Dir)
			require.NoError(t, err)
			spoil(t, path)
			assert.Equal(t, "principal 99.00", balances(t, r.view(), 0))
		})
	}
}

func TestBooksRefuseAnotherLog(t *testing.T) {
	first := newRig(t)
	first.append(bpPaid)
	first.append(bpWithdrawn)
	first.view().Close()

	second := newRig(t)
	stranger := second.projectorIn(first.Dir)
	second.append(pzPaid)
	_, err := stranger.View(t.Context())
	assert.ErrorContains(t, err, "damaged at position 2:0")
	_, err = stranger.Rebuild(t.Context())
	assert.ErrorContains(t, err, "damaged at position 2:0", "a shorter log never becomes smaller balances")

	second.append(pzRequested)
	second.append(pzDisputed)
	_, err = stranger.View(t.Context())
	assert.ErrorIs(t, err, projector.ErrOtherLog)
	assert.Equal(t, "principal 49.00", balances(t, first.view(), 0))
}
