package eventlog

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/lastro-ledger/lastro/schema"
)

// MarkFile is the name of the high-water mark in the data folder.
const MarkFile = "log.mark"

// ErrMarkDamaged means that the high-water mark cannot be read. It follows the file's name.
var ErrMarkDamaged = errors.New("is damaged, so the log cannot be checked for lost records; delete it, then run lastro verify")

const (
	markSize      = 20 + 1 + 2*sha256.Size + 1 + 8 + 1
	markSyncDelay = time.Second
	markPatience  = time.Second
)

// mark is the last message known to have been acknowledged. The zero mark asks nothing of the log.
type mark struct {
	sequence uint64
	digest   [sha256.Size]byte
}

func markOf(message schema.Message) mark { return mark{message.Sequence, message.Digest()} }

// encode writes one line of fixed length, so that an update is a single write within a sector.
func (m mark) encode() []byte {
	line := fmt.Appendf(make([]byte, 0, markSize), "%020d %x", m.sequence, m.digest[:])
	return fmt.Appendf(line, " %08x\n", crc32.ChecksumIEEE(line))
}

func (m mark) check(message schema.Message) error {
	if message.Digest() != m.digest {
		return &schema.DamageError{Sequence: m.sequence,
			Detail: "the message differs from the one acknowledged there, so the log was altered or is another ledger's"}
	}
	return nil
}

// markFile is the mark on disk, which every process of a data folder advances.
type markFile struct {
	logger *slog.Logger

	mu      sync.Mutex
	file    *os.File
	syncing *time.Timer // set while a write awaits its sync
	last    mark        // what lastRaw decodes to, which spares most parsing
	lastRaw string
	passed  bool // set while another process keeps the lock
}

func openMark(dataDir string, logger *slog.Logger) (*markFile, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dataDir, MarkFile), os.O_RDWR|os.O_CREATE, 0o600)
	return &markFile{logger: logger, file: file}, err
}

// locked gives use the stored mark, while no other goroutine or process can change it.
func (f *markFile) locked(use func(stored mark) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	descriptor := int(f.file.Fd())
	if err := f.lock(descriptor); err != nil {
		return fmt.Errorf("lock %s: %w", f.file.Name(), err)
	}
	defer syscall.Flock(descriptor, syscall.LOCK_UN) //nolint:errcheck // cannot fail where locking worked

	var buffer [markSize]byte
	n, err := f.file.ReadAt(buffer[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(buffer[:n]) != f.lastRaw {
		stored, ok := parseMark(string(buffer[:n]))
		if !ok {
			return fmt.Errorf("%s %w", f.file.Name(), ErrMarkDamaged)
		}
		f.last, f.lastRaw = stored, string(buffer[:n])
	}
	return use(f.last)
}

// lock gives up on a process that was suspended as it held the lock. The worst that one can then do is
// to put back an earlier mark, which asks less of the log.
func (f *markFile) lock(descriptor int) error {
	for began := time.Now(); ; time.Sleep(50 * time.Microsecond) {
		if err := syscall.Flock(descriptor, syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			f.passed = false
			return err
		}
		if f.passed = f.passed || time.Since(began) > markPatience; f.passed {
			return nil
		}
	}
}

// readMark reads the mark in a folder that may be read-only, and the time of its last move.
func readMark(dir string) (mark, time.Time, error) {
	file, err := os.Open(filepath.Join(dir, MarkFile))
	if errors.Is(err, os.ErrNotExist) {
		return mark{}, time.Time{}, nil
	} else if err != nil {
		return mark{}, time.Time{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return mark{}, time.Time{}, err
	}
	m, err := (&markFile{file: file}).read()
	return m, info.ModTime(), err
}

func parseMark(raw string) (m mark, ok bool) {
	if strings.Trim(raw, "\x00") == "" { // new, or a power cut came before its first sync
		return mark{}, true
	}
	var digest []byte
	_, err := fmt.Sscanf(raw, "%d %x", &m.sequence, &digest)
	copy(m.digest[:], digest)
	return m, err == nil && string(m.encode()) == raw
}

// follow turns to the file that is in the data folder now, if the one that is open was removed or replaced.
func (f *markFile) follow() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	open, openErr := f.file.Stat()
	if named, err := os.Stat(f.file.Name()); openErr != nil || err == nil && os.SameFile(open, named) {
		return openErr
	}
	file, err := os.OpenFile(f.file.Name(), os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		_, f.file = f.file.Close(), file // nothing reads the old one any more
	}
	return err
}

func (f *markFile) read() (m mark, err error) {
	err = f.locked(func(stored mark) error {
		m = stored
		return nil
	})
	return m, err
}

// advance moves the mark to a stored message. The write outlives a killed process at once;
// the sync, which only a power cut needs, follows off the acknowledgement's path.
// A failure is only logged, because the message itself is safe.
func (f *markFile) advance(next mark) {
	err := f.locked(func(stored mark) error {
		if next.sequence <= stored.sequence {
			return nil
		}
		raw := next.encode()
		f.last, f.lastRaw = next, string(raw)
		if f.syncing == nil {
			f.syncing = time.AfterFunc(markSyncDelay, func() { f.report(f.sync()) })
		}
		_, err := f.file.WriteAt(raw, 0)
		return err
	})
	f.report(err)
}

func (f *markFile) report(err error) {
	if err != nil && !errors.Is(err, os.ErrClosed) {
		f.logger.Error("cannot save the log's high-water mark", "cause", err)
	}
}

func (f *markFile) sync() error {
	f.mu.Lock()
	timer, file := f.syncing, f.file
	f.syncing = nil
	f.mu.Unlock()
	if timer == nil {
		return nil
	}
	timer.Stop()
	return file.Sync()
}

func (f *markFile) close() error { return errors.Join(f.sync(), f.file.Close()) }
