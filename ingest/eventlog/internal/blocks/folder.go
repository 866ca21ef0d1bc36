package blocks

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minio/highwayhash"
)

// Folder is the folder of one JetStream stream, which bears the stream's name.
type Folder string

// file describes a block file.
type file struct {
	path     string
	key      string
	number   int
	size     int64
	modified time.Time
}

func newChecksum(key string) hash.Hash64 {
	digest := sha256.Sum256([]byte(key))
	checksum, _ := highwayhash.New64(digest[:]) // fails only on a key that is not 32 bytes
	return checksum
}

func (f Folder) stream() string { return filepath.Base(string(f)) }

func (f Folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

// list returns the block files that hold anything, oldest first.
func (f Folder) list() ([]file, error) {
	files, err := f.listAll()
	return slices.DeleteFunc(files, func(f file) bool { return f.size == 0 }), err
}

func (f Folder) listAll() ([]file, error) {
	entries, err := os.ReadDir(f.path("msgs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []file
	for _, entry := range entries {
		stem, isBlock := strings.CutSuffix(entry.Name(), ".blk")
		number, err := strconv.Atoi(stem)
		if !isBlock || err != nil {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		files = append(files, file{f.path("msgs", entry.Name()), f.stream() + "-" + stem, number, info.Size(), info.ModTime()})
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.number, b.number) })
	return files, nil
}

// first returns the sequence that the file's first message claims, or 0 if that cannot be read.
func (f file) first() uint64 {
	source, err := os.Open(f.path)
	if err != nil {
		return 0
	}
	defer source.Close()
	start := make([]byte, subjectOffset)
	n, _ := io.ReadFull(source, start)
	return block{data: start[:n]}.sequenceAt(0)
}

// The index begins with a magic byte and its version. Every version up to this one has the same first fields.
const (
	indexPreamble = 2
	indexMagic    = 11
	indexVersion  = 4
)

// IndexPath is where the server keeps its index, which it makes again when that is missing.
func (f Folder) IndexPath() string { return f.path("msgs", "index.db") }

// index returns the server's index file without its checksum, or nil if the server would discard it.
func (f Folder) index() []byte {
	data, err := os.ReadFile(f.IndexPath())
	end := len(data) - checksumSize
	if err != nil || end < indexPreamble || data[0] != indexMagic || data[1] == 0 || data[1] > indexVersion {
		return nil
	}
	checksum := newChecksum(f.stream())
	checksum.Write(data[:end])
	if checksum.Sum64() != binary.LittleEndian.Uint64(data[end:]) {
		return nil
	}
	return data[:end]
}

// IndexedEnd returns the last sequence that the server's index remembers, or 0.
func (f Folder) IndexedEnd() (end uint64) {
	const fields = 5 // varints: messages, bytes, first sequence, its time, last sequence
	index := f.index()
	rest := index[min(indexPreamble, len(index)):]
	for range fields {
		var size int
		if end, size = binary.Uvarint(rest); size <= 0 {
			return 0
		}
		rest = rest[size:]
	}
	return end
}

// Settings returns the stream's settings, in JSON, or nil if the server would not accept them.
func (f Folder) Settings() []byte {
	settings, settingsErr := os.ReadFile(f.path("meta.inf"))
	stated, statedErr := os.ReadFile(f.path("meta.sum"))
	checksum := newChecksum(f.stream())
	checksum.Write(settings)
	if settingsErr != nil || statedErr != nil || hex.EncodeToString(checksum.Sum(nil)) != string(stated) {
		return nil
	}
	return settings
}

// SyncLast syncs the newest block. A process killed between its write and its sync leaves
// a message there that the next server would vouch for.
func (f Folder) SyncLast() error {
	files, err := f.list()
	if len(files) == 0 {
		return err
	}
	last, err := os.Open(files[len(files)-1].path)
	if err != nil {
		return err
	}
	return errors.Join(last.Sync(), last.Close())
}

// Fingerprint changes when the index or the settings change, or a block is added, removed or written to.
func (f Folder) Fingerprint() (string, error) {
	files, err := f.list()
	digest := sha256.New()
	digest.Write(f.index())
	digest.Write(f.Settings())
	for _, file := range files {
		fmt.Fprintln(digest, file.number, file.size, file.modified.UnixNano())
	}
	return hex.EncodeToString(digest.Sum(nil)), err
}

// Empty reports whether no block holds anything.
func (f Folder) Empty() bool {
	files, err := f.list()
	return err == nil && len(files) == 0
}
