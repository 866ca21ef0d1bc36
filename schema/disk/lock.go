package disk

import (
	"os"

	"github.com/gofrs/flock"
)

// Lost reports whether the file of a lock that this process holds was removed or replaced, so that others can take it too.
func Lost(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr != nil || namedErr != nil || !os.SameFile(held, named)
}

// Locked reports whether any process has a lock of its own on the file.
func Locked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}
