package books

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// LineBit sets the rows of the lines table apart from those of operations in the names tables.
const LineBit = 1 << 31

// NameHash returns the high half of a name's keys. Names that share one are told apart by reading their rows.
func NameHash(name string) uint32 { return uint32(xxh3.HashString(name) >> 33) }

// NameKey returns the key that finds a row by a name.
func NameKey(name string, row int64) int64 { return int64(NameHash(name))<<32 | row }

// NamedRows returns the rows that may have one of the names: operations if table is 0, lines if it is LineBit.
func (v *View) NamedRows(names []string, table int64) ([]int64, error) {
	hashes := make([]uint32, len(names))
	for i, name := range names {
		hashes[i] = NameHash(name)
	}
	return v.HashedRows(hashes, table)
}

// HashedRows is NamedRows for names already hashed.
func (v *View) HashedRows(hashes []uint32, table int64) ([]int64, error) {
	firstKeys := make([]int64, len(hashes))
	for i, hash := range hashes {
		firstKeys[i] = int64(hash)<<32 | table
	}
	slices.Sort(firstKeys) // neighbours share pages
	return collect(v, scanOne[int64], `
		SELECT n.key - value FROM json_each(?1) CROSS JOIN names n ON n.key BETWEEN value AND value + ?2
		UNION ALL
		SELECT n.key - value FROM json_each(?1) CROSS JOIN recent_names n ON n.key BETWEEN value AND value + ?2`,
		jsonList(firstKeys), LineBit-1)
}

// setOf leaves out the empty name, which names nothing.
func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = name != ""
	}
	return set
}
