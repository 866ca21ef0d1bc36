package disk

import (
	"fmt"
	"syscall"
)

// CheckRoom fails when so many more bytes would leave a folder's disk all but full.
// What it keeps free is for the log's index and its high-water mark.
func CheckRoom(dir string, size int) error {
	const reserve = 1 << 20
	var space syscall.Statfs_t
	if err := syscall.Statfs(dir, &space); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if space.Blocks > 0 && space.Bavail*uint64(space.Bsize) < uint64(size+reserve) {
		return fmt.Errorf("%s: %w; free some, and appends resume by themselves", dir, syscall.ENOSPC)
	}
	return nil
}
