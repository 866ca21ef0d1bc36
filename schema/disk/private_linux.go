package disk

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createUnlinked makes a file that gets its name only from link. Its errors call it by another.
func createUnlinked(path, name string) (file *os.File, link func() error, err error) {
	descriptor, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return createLinked(path) // NFS and FAT have no such files
	}
	file = os.NewFile(uintptr(descriptor), name)
	return file, func() error {
		return unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
