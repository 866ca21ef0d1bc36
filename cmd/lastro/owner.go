package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
)

// ownerOf returns the user and group whose ledger a folder is: those of Lastro's own files or, before there are any, the folder's.
// It is root's only if all those files are, since root may have copied one in. A folder that does not exist is anyone's.
func ownerOf(dataDir string) (uid, gid int) {
	uid, gid = os.Geteuid(), os.Getegid()
	read := func(name string) bool {
		info, err := os.Stat(filepath.Join(dataDir, name))
		if err == nil {
			stat := info.Sys().(*syscall.Stat_t)
			uid, gid = int(stat.Uid), int(stat.Gid)
		}
		return err == nil
	}
	read(".")
	for _, name := range []string{eventlog.MarkFile, "log", "spool", "books"} {
		if read(name) && uid != 0 {
			break
		}
	}
	return uid, gid
}

// becomeOwner must come before any write to the data folder: a file of another user's would keep serve from starting.
func (a *app) becomeOwner() error {
	uid, gid := ownerOf(a.dataDir)
	if uid == os.Geteuid() {
		return nil
	}
	name, groups := "#"+strconv.Itoa(uid), []int{gid}
	if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		name = account.Username
		ids, _ := account.GroupIds() // without them, only files shared through a group are out of reach
		for _, id := range ids {
			if group, err := strconv.Atoi(id); err == nil {
				groups = append(groups, group)
			}
		}
	}
	if os.Geteuid() != 0 || syscall.Setgroups(groups) != nil || syscall.Setgid(gid) != nil || syscall.Setuid(uid) != nil {
		return fmt.Errorf("%s is the ledger of user %s, and another user's files in it would stop Lastro; run the command with `sudo -u '%[2]s'` or, if the ledger should be yours, `chown -R` it", a.dataDir, name)
	}
	if a.workingAs = name; unix.Access(os.TempDir(), unix.W_OK|unix.X_OK) != nil {
		return os.Unsetenv("TMPDIR") // it was root's own
	}
	return nil
}

// explainPermission says who was refused, where that may be a surprise.
func (a *app) explainPermission(err error) error {
	if a.workingAs == "" || !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return fmt.Errorf("%w\nLastro works as %s, who owns %s. Name files that this user can reach; if the file is in that folder, chown it", err, a.workingAs, a.dataDir)
}
