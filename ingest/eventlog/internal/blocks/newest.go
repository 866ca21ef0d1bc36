package blocks

import (
	"fmt"
	"os"
	"strconv"
	"sync"
)

// Newest follows the block that a server writes to. The server keeps that file open, and would go on
// acknowledging writes to it after it was deleted, or after a copy was put in its place.
type Newest struct {
	folder Folder

	mu sync.Mutex
	// file stays open so that no other can be given its inode.
	file     *os.File
	seen     os.FileInfo
	size     int64
	number   int
	replaced error
}

// Newest begins to follow the folder's last block, or its first as soon as there is one.
func (f Folder) Newest() *Newest {
	n := &Newest{folder: f}
	if files, _ := f.listAll(); len(files) > 0 { // what cannot be listed fails its inspection
		n.number = files[len(files)-1].number - 1
	}
	n.moveOn()
	return n
}

func (n *Newest) moveOn() {
	for {
		next, err := os.Open(n.folder.path("msgs", strconv.Itoa(n.number+1)+".blk"))
		if err != nil {
			return
		}
		_ = n.file.Close() // it was only read
		n.file, n.number, n.size = next, n.number+1, 0
		n.seen, _ = next.Stat() // without it, Check fails
	}
}

// Check fails, for good, once the block is no longer in its place or has become shorter.
func (n *Newest) Check() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.file != nil && n.replaced == nil {
		if now, err := os.Stat(n.file.Name()); err != nil || !os.SameFile(n.seen, now) || now.Size() < n.size {
			n.replaced = fmt.Errorf("%s was removed or replaced while in use", n.file.Name())
		} else {
			n.size = now.Size()
		}
	}
	if n.replaced == nil {
		n.moveOn()
	}
	return n.replaced
}

// Close lets go of the block. Later checks fail.
func (n *Newest) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	_ = n.file.Close() // it was only read
	n.replaced = os.ErrClosed
}
