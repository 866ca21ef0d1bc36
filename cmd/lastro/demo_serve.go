package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"

	"github.com/lastro-ledger/lastro/cmd/lastro/console/access"
)

// demoSite opens any free port, since the default may belong to a real ledger.
func demoSite(wanted bool) (site consoleSite, err error) {
	if site.address = "off"; wanted {
		site.listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	return site, err
}

// hostDemo prints a way in to the console, if there is one, and waits until ctx ends.
func (a *app) hostDemo(ctx context.Context, site consoleSite) error {
	if site.listener == nil {
		return nil
	}
	password := rand.Text()
	if err := a.credentials().AddUser(ctx, demoAuthor.Author, access.Finance, password); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "\nThe console is at http://%s\n  name:     %s\n  password: %s\nPress Ctrl-C to stop.\n", site.listener.Addr(), demoAuthor.Author, password)
	<-ctx.Done()
	return nil
}
