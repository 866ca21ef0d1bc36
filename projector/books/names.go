package books

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// NameHash returns the high half of a name's keys. Names that share one are told apart by reading their rows.
func NameHash(name string) uint32 { return uint32(xxh3.HashString(name) >> 33) }

// NameKey returns the key that finds a row by a name.
func NameKey(name string, row int64) int64 { return int64(NameHash(name))<<32 | row }

// namedRows returns the rows of the operations that may have one of the names.
func (v *View) namedRows(names []string) ([]int64, error) {
	hashes := make([]uint32, len(names))
	for i, name := range names {
		hashes[i] = NameHash(name)
	}
	return v.HashedRows(hashes)
}

// HashedRows is namedRows for names already hashed.
func (v *View) HashedRows(hashes []uint32) ([]int64, error) {
	firstKeys := make([]int64, len(hashes))
	for i, hash := range hashes {
		firstKeys[i] = int64(hash) << 32
	}
	slices.Sort(firstKeys) // neighbours share pages
	return collect(v, scanOne[int64], `
		SELECT n.key - value FROM json_each(?1) CROSS JOIN names n ON n.key BETWEEN value AND value + ?2
		UNION ALL
		SELECT n.key - value FROM json_each(?1) CROSS JOIN recent_names n ON n.key BETWEEN value AND value + ?2`,
		jsonList(slices.Compact(firstKeys)), math.MaxUint32)
}

// LineBlock is how many consecutive lines share a block of the line_names table.
const LineBlock = 1 << lineBits

const (
	lineBits = 14
	// blockShift leaves room for a name's hash above a line's place.
	blockShift = 31 + lineBits
)

// LineNameKey returns the key that finds a line by a name's hash.
func LineNameKey(hash uint32, row int64) int64 {
	return row/LineBlock<<blockShift | int64(hash)<<lineBits | row%LineBlock
}

// namedLines returns the rows of the lines that may have one of the names.
func (v *View) namedLines(names []string) ([]int64, error) {
	var firstKeys []int64
	for _, name := range names {
		if name != "" {
			firstKeys = append(firstKeys, LineNameKey(NameHash(name), 0))
		}
	}
	slices.Sort(firstKeys)
	return collect(v, scanOne[int64], `
		WITH RECURSIVE blocks (block) AS (SELECT 0 UNION ALL SELECT block + 1 FROM blocks WHERE block < (SELECT max(id) FROM lines) / ?2)
		SELECT block * ?2 + n.key % ?2 FROM json_each(?1) CROSS JOIN blocks
		CROSS JOIN line_names n ON n.key BETWEEN (block << ?3) + value AND (block << ?3) + value + ?2 - 1`,
		jsonList(slices.Compact(firstKeys)), LineBlock, blockShift)
}

// setOf leaves out the empty name, which names nothing.
func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = name != ""
	}
	return set
}
