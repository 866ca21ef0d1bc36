package disk

import (
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ReadOnly reports whether a file or folder is on a read-only disk, or is marked so even if root could write to it.
func ReadOnly(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o200 == 0 || unix.Access(path, unix.W_OK) != nil)
}

// SQLiteURL returns the address of a database file, with options for SQLite and its driver.
func SQLiteURL(path, options string) string {
	return "file:" + (&url.URL{Path: path}).EscapedPath() + "?" + options
}

// HasJournal reports whether a database is open somewhere, or was left so by a crash.
// One that is not has all of its rows in its own file.
func HasJournal(database string) bool {
	_, err := os.Stat(database + "-wal")
	return err == nil
}

// InspectURL returns an address at which no byte of a database changes. A connection that could write would, on closing,
// fold in a write-ahead log left by a crash. One that cannot would leave an empty log behind where there was none.
func InspectURL(path string) string {
	mode := "mode=rw"
	if HasJournal(path) {
		mode = "mode=ro"
	} else if ReadOnly(filepath.Dir(path)) {
		mode = "immutable=1"
	}
	return SQLiteURL(path, mode+"&_query_only=1&_mutex=no")
}
