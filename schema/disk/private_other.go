//go:build !linux

package disk

import "os"

func createUnlinked(path, _ string) (*os.File, func() error, error) { return createLinked(path) }
