//go:build !linux

package disk

import "os"

func createUnlinked(path string) (*os.File, func() error, error) { return createLinked(path) }
