package console

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/lastro-ledger/lastro/projector/feed"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// maxWaiting leaves most of the console's connections for people.
const maxWaiting = maxConnections / 4

// feedPage is the one answer besides rawDelivery that is not masked: a program needs references whole, and the feed has no payer in it.
type feedPage struct{ feed.Page }

func (c *Console) feed(r *request) (feedPage, error) {
	asked := feed.Request{After: feed.Cursor(r.text("after")), Limit: r.count("limit"), Wait: time.Duration(r.count("wait")) * time.Second}
	if r.medium == asPage {
		return feedPage{}, refuse(http.StatusNotFound, text.NoSuchPage)
	} else if err := r.check(); err != nil {
		return feedPage{}, err
	}
	page, err := c.readFeed(r, asked)
	switch {
	case errors.Is(err, feed.ErrBadCursor):
		err = &refusal{status: http.StatusBadRequest, Message: text.BadCursor, field: "after"}
	case errors.Is(err, feed.ErrOtherLog):
		err = refuse(http.StatusConflict, text.OtherLog)
	case errors.Is(err, feed.ErrPastChanged):
		err = refuse(http.StatusConflict, text.PastChanged)
	}
	return feedPage{page}, err
}

// readFeed ends a wait early, with an empty page, when the server stops.
func (c *Console) readFeed(r *request, asked feed.Request) (feed.Page, error) {
	if asked.Wait == 0 {
		return c.Feed.Read(r.ctx, asked)
	}
	defer c.waiting.Add(-1)
	if c.waiting.Add(1) > maxWaiting {
		r.writer.Header().Set("Retry-After", "5")
		return feed.Page{}, refuse(http.StatusTooManyRequests, text.TooManyWaiting)
	}
	r.release() // a snapshot held for a minute would keep the books' write-ahead log growing
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer context.AfterFunc(c.stopping, cancel)()
	page, err := c.Feed.Read(ctx, asked)
	if err != nil && c.stopping.Err() != nil {
		return feed.Page{Changes: []feed.Change{}, Cursor: asked.After}, nil
	} else if err == nil {
		_, err = c.identify(r) // the token may have been revoked meanwhile
	}
	return page, err
}
