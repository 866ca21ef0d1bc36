package disk

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Scratch returns a file with no name, so nobody else can open it and no crash leaves it behind.
// An empty dir is the system's folder for temporary files.
func Scratch(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "lastro-scratch-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// WritePrivately makes or replaces a file that only its owner can read, and that appears whole and synced or not at all.
// Where the file system allows, what is being written has no name.
func WritePrivately(path string, write func(*os.File) error) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	pending := filepath.Join(folder.Name(), "."+filepath.Base(path)+"."+rand.Text()[:8])
	file, link, err := createUnlinked(pending, path)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(pending)
	defer file.Close()
	for _, step := range []func() error{
		func() error { return write(file) }, file.Sync, link, func() error { return os.Rename(pending, path) }, folder.Sync,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func createLinked(path string) (file *os.File, link func() error, err error) {
	file, err = os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	return file, func() error { return nil }, err
}

// SyncFolder makes the names in a folder outlast a power cut.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// SyncTree makes a folder and all that is in it outlast a power cut.
func SyncTree(root string) error {
	return filepath.WalkDir(root, func(path string, _ os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return SyncFolder(path) // a file is synced in the same way
	})
}
