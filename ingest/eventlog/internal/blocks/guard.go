package blocks

import (
	"bytes"
	"context"
	"math"
	"slices"
	"sort"
	"sync"
	"time"
)

// trustFor is how long a check stands: as long as the server keeps a block in memory.
const trustFor = 10 * time.Second

// Guard checks each block just before a read makes a running server load it.
type Guard struct {
	Folder Folder

	mu      sync.Mutex
	buffer  bytes.Buffer
	cleared []span
}

type span struct {
	first, last uint64
	checked     time.Time
}

// Clear checks the block that holds a sequence, and returns the last sequence that is now safe to read.
func (g *Guard) Clear(sequence uint64) (through uint64, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	g.cleared = slices.DeleteFunc(g.cleared, func(s span) bool { return now.Sub(s.checked) > trustFor })
	for _, s := range g.cleared {
		if s.first <= sequence && sequence <= s.last {
			return s.last, nil
		}
	}

	first, last, sound := g.check(sequence)
	if !sound {
		// Something is off. A walk from the start says where, or finds only a write in progress.
		if _, err := g.Folder.Inspect(context.Background(), sequence, time.Time{}); err != nil {
			return 0, err
		}
		first, last = 1, math.MaxUint64
	}
	g.cleared = append(g.cleared, span{first, last, now})
	return last, nil
}

// check finds and walks the block that should hold a sequence.
func (g *Guard) check(sequence uint64) (first, last uint64, sound bool) {
	files, err := g.Folder.list()
	i := holding(files, sequence)
	if err != nil || i < 0 {
		return 0, 0, false
	}
	block, err := load(&g.buffer, files[i])
	if err != nil {
		return 0, 0, false
	}
	first = block.sequenceAt(0)
	next, offset := block.walk(first)
	if i == len(files)-1 {
		// The newest block grows as we read it, and what comes after is fresh from the server.
		return first, math.MaxUint64, sequence < next && block.tornAt(offset, next)
	}
	return first, next - 1, sequence < next && offset == len(block.data)
}

// holding returns the index of the file that should hold a sequence, or -1.
func holding(files []file, sequence uint64) int {
	return sort.Search(len(files), func(i int) bool { return files[i].first() > sequence }) - 1
}
