package disk

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createUnlinked makes a file that gets its name only from link.
func createUnlinked(path string) (file *os.File, link func() error, err error) {
	if file, err = os.OpenFile(filepath.Dir(path), unix.O_TMPFILE|os.O_RDWR, 0o600); err != nil {
		return createLinked(path) // NFS and FAT have no such files
	}
	return file, func() error {
		return unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
