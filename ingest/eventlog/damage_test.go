package eventlog_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/internal/embedded"
)

// store is a closed data folder for a test to damage.
type store struct {
	t   *testing.T
	dir string
}

func (s store) options() eventlog.Options { return eventlog.Options{DataDir: s.dir} }

func (s store) stream(name string) string {
	return filepath.Join(s.dir, "log", "jetstream", "$G", "streams", "LASTRO", name)
}

func (s store) block(number int) string { return s.stream(fmt.Sprintf("msgs/%d.blk", number)) }

func (s store) remove(path string) { require.NoError(s.t, os.RemoveAll(path)) }

func (s store) edit(path string, change func([]byte) []byte) {
	data, err := os.ReadFile(path)
	require.NoError(s.t, err)
	require.NoError(s.t, os.WriteFile(path, change(data), 0o600))
}

// offset returns where a message starts in a block's bytes.
func offset(block []byte, sequence uint64) (at int) {
	for binary.LittleEndian.Uint64(block[at+4:]) != sequence {
		at += int(binary.LittleEndian.Uint32(block[at:]) &^ (1 << 31))
	}
	return at
}

func flip(sequence uint64, within int) func([]byte) []byte {
	return func(block []byte) []byte {
		block[offset(block, sequence)+within] ^= 0x10
		return block
	}
}

func cut(sequence uint64, within int) func([]byte) []byte {
	return func(block []byte) []byte { return block[:offset(block, sequence)+within] }
}

// evidence digests every file of the stream.
func (s store) evidence() map[string][sha256.Size]byte {
	digests := map[string][sha256.Size]byte{}
	_ = filepath.WalkDir(s.stream(""), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, err := os.ReadFile(path)
			require.NoError(s.t, err)
			digests[path] = sha256.Sum256(data)
		}
		return nil
	})
	return digests
}

// threeBlocks stores messages 1 to 6, 7 to 12 and 13 to 18 in a block each.
func threeBlocks(t *testing.T) store {
	s := store{t, t.TempDir()}
	log := open(t, s.options())
	for range 3 {
		mustAppend(t, log, bulky(1, 4_190_000))
		mustAppend(t, log, bulky(2, 1_000_000))
		fill(t, log, 4)
	}
	require.NoError(t, log.Close())
	require.FileExists(t, s.block(3))
	return s
}

func TestDamageIsNamedAndLeftAsItIs(t *testing.T) {
	original := threeBlocks(t)
	for _, c := range []struct {
		name   string
		damage func(store)
		first  uint64
		// atEnd is damage that only the index or the mark can tell from a log that ends there.
		atEnd bool
	}{
		{"flipped data", func(s store) { s.edit(s.block(1), flip(4, 130)) }, 4, false},
		{"flipped sequence", func(s store) { s.edit(s.block(2), flip(7, 4)) }, 7, false},
		{"flipped header length", func(s store) { s.edit(s.block(1), flip(4, 22+len("LASTRO.log.records"))) }, 4, false},
		{"flipped length in the last block", func(s store) { s.edit(s.block(3), flip(16, 2)) }, 16, false},
		{"flipped last message", func(s store) { s.edit(s.block(3), flip(18, 130)) }, 18, true},
		{"middle block cut", func(s store) { s.edit(s.block(2), cut(10, 0)) }, 10, false},
		{"last block cut in a message", func(s store) { s.edit(s.block(3), cut(16, 40)) }, 16, true},
		{"last block cut between messages", func(s store) { s.edit(s.block(3), cut(16, 0)) }, 16, true},
		{"first block removed", func(s store) { s.remove(s.block(1)) }, 1, false},
		{"middle block removed", func(s store) { s.remove(s.block(2)) }, 7, false},
		{"last block removed", func(s store) { s.remove(s.block(3)) }, 13, true},
		{"settings removed", func(s store) { s.remove(s.stream("meta.inf")) }, 1, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := store{t, t.TempDir()}
			require.NoError(t, os.CopyFS(s.dir, os.DirFS(original.dir)))
			c.damage(s)
			refused := func() {
				t.Helper()
				before := s.evidence()
				_, err := eventlog.Open(bounded(t), s.options())
				requireDamage(t, err, c.first)
				assert.Equal(t, before, s.evidence())
			}
			refused()

			mark := filepath.Join(s.dir, eventlog.MarkFile)
			require.NoError(t, os.Rename(mark, mark+".away"))
			refused()
			s.remove(s.stream("msgs/index.db"))
			if !c.atEnd {
				refused()
			}
			require.NoError(t, os.Rename(mark+".away", mark))
			refused()
		})
	}
}

// Rot changes no file's size or time, so Open passes over an old block. Loading it would make the server cut it off.
func TestRotInAnOldBlockIsCaughtBeforeTheServerLoadsIt(t *testing.T) {
	t.Parallel()
	s := threeBlocks(t)
	<-time.After(embedded.DuplicateWindow) // until then, each start loads the block for its message ids
	old := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(s.block(1), old, old))
	require.NoError(t, open(t, s.options()).Close())
	s.edit(s.block(1), flip(4, 3))
	require.NoError(t, os.Chtimes(s.block(1), old, old))
	before := s.evidence()[s.block(1)]

	log := open(t, s.options())
	_, err := readMessages(bounded(t), log)
	requireDamage(t, err, 4)
	require.NoError(t, log.Close())
	assert.Equal(t, before, s.evidence()[s.block(1)])
}

func smallStore(t *testing.T, messages int) store {
	s := store{t, t.TempDir()}
	log := open(t, s.options())
	fill(t, log, messages)
	require.NoError(t, log.Close())
	return s
}

func TestTornTailIsSetAsideAndTheLogStarts(t *testing.T) {
	longer, err := os.ReadFile(smallStore(t, 4).block(1))
	require.NoError(t, err)
	fourth := longer[offset(longer, 4):]
	for name, tail := range map[string][]byte{
		"part of a header":  fourth[:10],
		"part of a message": fourth[:60],
		"zeros":             make([]byte, 4096),
		"unwritten end":     append(bytes.Clone(fourth[:60]), make([]byte, len(fourth)-60)...),
	} {
		t.Run(name, func(t *testing.T) {
			s := smallStore(t, 3)
			s.edit(s.block(1), func(block []byte) []byte { return append(block, tail...) })
			log := open(t, s.options())
			assert.Equal(t, uint64(4), mustAppend(t, log, delivery("next")).Sequence())
			require.NoError(t, log.Close())
			assert.Len(t, bodies(t, open(t, s.options())), 4)

			kept, err := filepath.Glob(filepath.Join(s.dir, "log", "torn-4-*"))
			require.NoError(t, err)
			require.Len(t, kept, 1)
			content, err := os.ReadFile(kept[0])
			require.NoError(t, err)
			assert.Equal(t, tail, content)
		})
	}
}

func TestMarkRefusesAnotherLog(t *testing.T) {
	for messages, first := range map[int]uint64{0: 1, 2: 3, 3: 3, 5: 3} {
		s := smallStore(t, 3)
		s.remove(filepath.Join(s.dir, "log"))
		require.NoError(t, os.Rename(filepath.Join(smallStore(t, messages).dir, "log"), filepath.Join(s.dir, "log")))
		_, err := eventlog.Open(bounded(t), s.options())
		requireDamage(t, err, first)
	}
}

func TestTheLogFolderAloneIsEnough(t *testing.T) {
	s := store{t, t.TempDir()}
	require.NoError(t, os.CopyFS(filepath.Join(s.dir, "log"), os.DirFS(filepath.Join(smallStore(t, 3).dir, "log"))))
	s.remove(s.stream("msgs/index.db"))
	assert.Len(t, bodies(t, open(t, s.options())), 3)
}

func TestDamagedMarkIsReported(t *testing.T) {
	s := smallStore(t, 3)
	s.edit(filepath.Join(s.dir, eventlog.MarkFile), func(mark []byte) []byte {
		mark[19] = '2'
		return mark
	})
	_, err := eventlog.Open(bounded(t), s.options())
	require.ErrorContains(t, err, eventlog.MarkFile+" is damaged")
}

func TestNoAppendGoesToFilesThatWereReplaced(t *testing.T) {
	for name, replace := range map[string]func(log, copied string) error{
		"removed":  func(log, _ string) error { return os.RemoveAll(log) },
		"replaced": func(log, copied string) error { return errors.Join(os.RemoveAll(log), os.Rename(copied, log)) },
		"overwritten": func(log, copied string) error {
			return exec.Command("cp", "-R", copied+"/.", log).Run()
		},
	} {
		for _, copyIsWhole := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", copyIsWhole), func(t *testing.T) {
				dir, copied := t.TempDir(), filepath.Join(t.TempDir(), "log")
				holder := open(t, eventlog.Options{DataDir: dir})
				client := open(t, eventlog.Options{DataDir: dir})
				fill(t, client, 2)
				require.NoError(t, os.CopyFS(copied, os.DirFS(filepath.Join(dir, "log"))))
				if !copyIsWhole {
					fill(t, client, 1)
				}
				require.NoError(t, replace(filepath.Join(dir, "log"), copied))

				position, err := client.Append(bounded(t), delivery("after"))
				if name == "removed" || !copyIsWhole {
					assert.True(t, eventlog.Damaged(err), err)
					return
				}
				require.NoError(t, errors.Join(err, client.Close(), holder.Close()))
				assert.Equal(t, "after", bodies(t, open(t, eventlog.Options{DataDir: dir}))[position])
			})
		}
	}
}

func TestAnOldCopyOfTheWholeFolderIsNotTakenForTheLogByAProcessThatKnows(t *testing.T) {
	dir, old := t.TempDir(), t.TempDir()
	log := open(t, eventlog.Options{DataDir: dir})
	fill(t, log, 2)
	require.NoError(t, exec.Command("cp", "-R", dir+"/log", dir+"/"+eventlog.MarkFile, old).Run())
	fill(t, log, 3)
	require.NoError(t, exec.Command("cp", "-R", old+"/.", dir).Run())
	_, err := log.Append(bounded(t), delivery("after"))
	requireDamage(t, err, 3)
	require.NoError(t, log.Close())
	_, err = eventlog.Open(bounded(t), eventlog.Options{DataDir: dir})
	requireDamage(t, err, 3)
}

func TestNoNewLedgerBeginsWhereAWholeFolderWasRemoved(t *testing.T) {
	dir := t.TempDir()
	log := open(t, eventlog.Options{DataDir: dir})
	fill(t, log, 2)
	require.NoError(t, os.Rename(dir, filepath.Join(t.TempDir(), "away")))
	_, err := log.Append(bounded(t), delivery("after"))
	requireDamage(t, err, 1)
}

func TestAMarkThatIsRemovedUnderTheHolderIsPutBack(t *testing.T) {
	dir := t.TempDir()
	fill(t, open(t, eventlog.Options{DataDir: dir}), 2)
	path := filepath.Join(dir, eventlog.MarkFile)
	before, err := os.ReadFile(path)
	require.NoError(t, errors.Join(err, os.Remove(path)))
	require.Eventually(t, func() bool {
		after, _ := os.ReadFile(path)
		return string(after) == string(before)
	}, deadline, tick)
}

func TestASocketThatIsRemovedIsMadeAgain(t *testing.T) {
	dir := t.TempDir()
	fill(t, open(t, eventlog.Options{DataDir: dir}), 1)
	require.NoError(t, os.Remove(filepath.Join(dir, "run", "log.sock")))
	fill(t, open(t, eventlog.Options{DataDir: dir}), 1)
}
