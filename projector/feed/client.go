package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	// followWait is under the minute after which many proxies drop a quiet request.
	followWait            = 25 * time.Second
	firstPause, lastPause = 100 * time.Millisecond, 10 * time.Second
)

// Client reads the feed from a running `lastro serve`.
type Client struct {
	// URL is the console's, such as http://127.0.0.1:8081.
	URL string
	// Token comes from `lastro token create`. A read-only one will do.
	Token string
	// HTTP defaults to http.DefaultClient. Give it no short timeout: requests wait for changes,
	// and the first after an upgrade waits while the server checks everything before the cursor.
	HTTP *http.Client
	// Retrying, if set, is told of each failure that Follow outlasts.
	Retrying func(error)
}

// passing is a failure of the network's or the server's, which may not happen again.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// Read asks once for a page. A refusal is an *Error.
func (c Client) Read(ctx context.Context, request Request) (Page, error) {
	asking, err := c.newRequest(ctx, request)
	if err != nil {
		return Page{}, err
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(asking)
	if err != nil {
		return Page{}, passing{err}
	}
	defer response.Body.Close()
	var answer struct {
		Page
		Error *Error `json:"error"`
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	switch status := response.StatusCode; {
	case answer.Error != nil:
		err = answer.Error
	case status != http.StatusOK || notJSON || err == nil && answer.Changes == nil:
		err = fmt.Errorf("%s answered %s, and not with the feed; the URL must be the console's", asking.URL.Host, response.Status)
	case err != nil:
		return Page{}, passing{fmt.Errorf("read the feed's answer: %w", err)}
	default:
		return answer.Page, nil
	}
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		err = passing{err}
	}
	return Page{}, err
}

func (c Client) newRequest(ctx context.Context, request Request) (*http.Request, error) {
	address, err := url.Parse(c.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the feed's URL must be the console's, such as http://127.0.0.1:8081")
	}
	address = address.JoinPath("api/v1/feed")
	address.RawQuery = url.Values{
		"after": {string(request.After)},
		"limit": {strconv.Itoa(min(max(request.Limit, 0), MaxLimit))},
		"wait":  {strconv.Itoa(int((min(max(request.Wait, 0), MaxWait) + time.Second - 1) / time.Second))},
	}.Encode()
	asking, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err == nil {
		asking.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	}
	return asking, err
}

// Follow yields the pages after a cursor as they come, and outlasts a server that is away. Store each page's
// cursor in the transaction that applies its changes, and every change counts once. A page with no changes
// comes only to renew the cursor. The last thing yielded is an error: a refusal, or the context's.
func (c Client) Follow(ctx context.Context, after Cursor) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		for cursor, pause := after, firstPause; ; {
			page, err := c.Read(ctx, Request{After: cursor, Limit: MaxLimit, Wait: followWait})
			_, mayPass := errors.AsType[passing](err)
			switch {
			case err == nil:
				if page.Cursor != cursor && !yield(page, nil) {
					return
				}
				cursor, pause = page.Cursor, firstPause
			case ctx.Err() != nil || !mayPass:
				yield(Page{}, cmp.Or(ctx.Err(), err))
				return
			default:
				if c.Retrying != nil {
					c.Retrying(err)
				}
				select {
				case <-time.After(pause):
				case <-ctx.Done():
				}
				pause = min(2*pause, lastPause)
			}
		}
	}
}
