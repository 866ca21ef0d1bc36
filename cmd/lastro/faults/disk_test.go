//go:build linux

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const roomy = "size=8g" // a bound, of which only what is used takes memory

// onOwnDisks is a test whose every temporary folder is a tmpfs, where mounting is allowed.
type onOwnDisks struct{ *testing.T }

func (t onOwnDisks) TempDir() string {
	dir := t.T.TempDir()
	if isolated() {
		require.NoError(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, roomy))
		t.Cleanup(func() { require.NoError(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	}
	return dir
}

// fillDisk shrinks a folder's tmpfs to a little over what it holds, and takes the rest to the last byte.
func fillDisk(t *testing.T, dir string) (makeRoom func()) {
	const slack = 2 << 20
	resize := func(size string) error { return syscall.Mount("", dir, "", syscall.MS_REMOUNT, size) }
	await(t, "the disk to shrink", func() bool { // refused if its files have outgrown the size meanwhile
		var disk syscall.Statfs_t
		require.NoError(t, syscall.Statfs(dir, &disk))
		return resize(fmt.Sprint("size=", (disk.Blocks-disk.Bfree)*uint64(disk.Bsize)+slack)) == nil
	})
	ballast, err := os.Create(filepath.Join(dir, "ballast"))
	require.NoError(t, err)
	defer ballast.Close()
	for chunk := make([]byte, 64<<10); err == nil; {
		_, err = ballast.Write(chunk)
	}
	require.ErrorIs(t, err, syscall.ENOSPC)
	return func() {
		require.NoError(t, os.Remove(ballast.Name()))
		require.NoError(t, resize(roomy))
	}
}
