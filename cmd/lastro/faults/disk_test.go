//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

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
// Like a runaway program, it also takes whatever is freed afterwards.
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
	chunk := make([]byte, 4096)
	fill := func() (err error) {
		for err == nil {
			_, err = ballast.Write(chunk)
		}
		return err
	}
	require.ErrorIs(t, fill(), syscall.ENOSPC)

	full, stop := context.WithCancel(t.Context())
	var filling sync.WaitGroup
	filling.Go(func() {
		for ; full.Err() == nil; time.Sleep(time.Millisecond) {
			_ = fill() // always for want of room
		}
	})
	return func() {
		stop()
		filling.Wait()
		require.NoError(t, errors.Join(ballast.Close(), os.Remove(ballast.Name()), resize(roomy)))
	}
}
