package pull

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	attemptTimeout = 30 * time.Second
	retries        = 3
	// longestWait is the most Retry-After that is sat out. After a longer one, pulls fail until it has passed.
	longestWait    = time.Minute
	maxAnswerBytes = 16 << 20
	// shortestSecret keeps a credential such as "id" from blotting out ordinary words.
	shortestSecret = 8
	// renewEarly keeps a token from expiring on its way.
	renewEarly = 30 * time.Second
	// keyLife is how long a fixed key is used before it is read again.
	keyLife = time.Minute
)

var errTooManyTokens = errors.New("too many tokens were asked for in a minute; pull again later")

// client is one credential's schema.API. It is for one goroutine at a time.
type client struct {
	provider    schema.Puller
	baseURL     string
	tokenURL    string
	credentials func() (Credentials, error)
	now         func() time.Time

	calls, logins *retryablehttp.Client
	tokenLimit    *rate.Limiter
	// authorization is sent with each call: the token, or the key.
	authorization http.Header
	token         string
	renewAt       time.Time
	notBefore     time.Time
	// secrets are what the last login sent and got.
	secrets []string
}

func newClient(provider schema.Puller, baseURL, tokenURL string, credentials func() (Credentials, error), now func() time.Time) *client {
	c := &client{provider: provider, baseURL: strings.TrimRight(baseURL, "/"), tokenURL: tokenURL, credentials: credentials, now: now}
	c.calls, c.logins = retrying(), retrying()
	if issuer, issues := provider.(schema.TokenIssuer); issues {
		c.tokenLimit, c.logins.PrepareRetry = perMinute(issuer.TokensPerMinute()), func(*http.Request) error { return c.allowLogin() }
	}
	return c
}

// useTLS has later requests made with a credential's certificate.
func (c *client) useTLS(config *tls.Config) {
	transport := cleanhttp.DefaultPooledTransport()
	transport.TLSClientConfig = config
	for _, through := range [...]*retryablehttp.Client{c.calls, c.logins} {
		through.HTTPClient.CloseIdleConnections()
		through.HTTPClient.Transport = transport
	}
}

// Now implements schema.API.
func (c *client) Now() ledger.Instant { return ledger.InstantOf(c.now()) }

// perMinute splits a limit between a burst and its refills, so that no minute can hold more.
func perMinute(most int) *rate.Limiter {
	burst := max(most*3/5, 1)
	return rate.NewLimiter(rate.Every(time.Minute/time.Duration(max(most-burst, 1))), burst)
}

func retrying() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	client.RetryMax, client.RetryWaitMin = retries, 500*time.Millisecond
	client.Backoff = func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		return cmp.Or(retryAfter(response), retryablehttp.DefaultBackoff(least, most, attempt, response))
	}
	client.HTTPClient.Timeout = attemptTimeout
	// A redirect could carry the secret or the token elsewhere.
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if retryAfter(response) > longestWait {
			return false, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	return client
}

// retryAfter returns how long an answer asks to be left alone, or zero.
func retryAfter(response *http.Response) time.Duration {
	wait := retryablehttp.DefaultBackoff(0, 0, 0, response)
	if wait == 0 && response != nil && response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseUint(response.Header.Get("RateLimit-Reset"), 10, 32)
		wait = min(time.Duration(seconds)*time.Second, 24*time.Hour)
	}
	return wait
}

// Do implements schema.API. A token that is refused is renewed once.
func (c *client) Do(ctx context.Context, request schema.Request) ([]byte, error) {
	for renewed := false; ; renewed = true {
		if !c.now().Before(c.renewAt) {
			if err := c.login(ctx); err != nil {
				return nil, err
			}
		}
		authorized := request
		authorized.Header = maps.Clone(c.authorization)
		maps.Copy(authorized.Header, request.Header)
		body, err := c.send(ctx, c.calls, c.baseURL+request.Path, authorized)
		if refusal, is := errors.AsType[*schema.APIRefusal](err); renewed || !is || refusal.Status != http.StatusUnauthorized {
			return body, err
		}
		c.renewAt = time.Time{}
	}
}

func (c *client) allowLogin() error {
	if !c.tokenLimit.AllowN(c.now(), 1) {
		return errTooManyTokens
	}
	return nil
}

// loginError hides its cause's type, so that a 404 for a token is never taken for a missing transaction.
type loginError struct{ error }

// login reads the credentials again, and gets a token for them where the provider issues those.
func (c *client) login(ctx context.Context) error {
	credentials, err := c.credentials()
	if err != nil {
		return loginError{err}
	}
	if credentials.TLS != nil {
		c.useTLS(credentials.TLS)
	}
	issuer, issues := c.provider.(schema.TokenIssuer)
	if !issues {
		c.authorization, c.secrets, c.renewAt = c.provider.(schema.KeyTaker).KeyHeader(credentials.Key), []string{credentials.Key}, c.now().Add(keyLife)
		return nil
	}
	if err := c.allowLogin(); err != nil {
		return loginError{err}
	}
	request, asked := issuer.TokenRequest(credentials.Login), c.now()
	c.secrets = []string{strings.TrimPrefix(credentials.Basic(), "Basic "), credentials.ClientSecret, credentials.ClientID, c.token}
	body, err := c.send(ctx, c.logins, cmp.Or(c.tokenURL, c.baseURL+request.Path), request)
	if err != nil {
		return loginError{fmt.Errorf("%w; check client_id, client_secret and base_url, and the certificate if the provider asks for one", err)}
	}
	var answer struct {
		Token     string      `json:"access_token"`
		ExpiresIn json.Number `json:"expires_in"`
	}
	err = json.Unmarshal(body, &answer)
	seconds, _ := strconv.ParseInt(answer.ExpiresIn.String(), 10, 32)
	if err != nil || answer.Token == "" || seconds <= 0 {
		return loginError{fmt.Errorf("POST %s: the answer has no access_token and expires_in; check base_url", request.Path)}
	}
	lifetime := time.Duration(seconds) * time.Second
	c.token, c.renewAt = answer.Token, asked.Add(lifetime-min(renewEarly, lifetime/2))
	c.authorization, c.secrets = http.Header{"Authorization": {"Bearer " + c.token}}, append(c.secrets, c.token)
	return nil
}

func (c *client) send(ctx context.Context, through *retryablehttp.Client, address string, request schema.Request) (body []byte, err error) {
	method := cmp.Or(request.Method, http.MethodGet)
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s %s: %w", method, request.Path, err)
		}
	}()
	if c.now().Before(c.notBefore) {
		return nil, c.toldToWait()
	}
	outgoing, err := retryablehttp.NewRequestWithContext(ctx, method, address, request.Body)
	if err != nil {
		return nil, withoutURL(err)
	}
	outgoing.URL.RawQuery, outgoing.Header = request.Query.Encode(), request.Header
	outgoing.Header.Set("Accept", "application/json, */*;q=0.5")
	outgoing.Header.Set("User-Agent", "Lastro")
	response, err := through.Do(outgoing)
	if response != nil {
		defer response.Body.Close()
	}
	if err != nil {
		return nil, awayError{withoutURL(err)}
	}
	if wait := retryAfter(response); wait > 0 {
		c.notBefore = c.now().Add(wait)
		return nil, c.toldToWait()
	}
	if body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes)); err != nil {
		if _, is := errors.AsType[*http.MaxBytesError](err); is {
			err = fmt.Errorf("the answer is larger than %d MiB", maxAnswerBytes>>20)
		}
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		return nil, c.refusal(response.StatusCode, body)
	}
	return body, nil
}

func withoutURL(err error) error {
	if failure, is := errors.AsType[*url.Error](err); is {
		return failure.Err
	}
	return err
}

func (c *client) toldToWait() error {
	return awayError{fmt.Errorf("the provider asks for no requests for another %s; pull again after that", c.notBefore.Sub(c.now()).Round(time.Second))}
}

func (c *client) refusal(status int, body []byte) error {
	refusal := &schema.APIRefusal{Status: status}
	if answer, err := new(schema.PayloadReader).Parse(body); err == nil {
		refusal.Code, refusal.Advice = c.provider.ReadRefusal(answer)
	}
	switch status / 100 {
	case 3:
		refusal.Advice = "redirects are not followed, so give the final address as base_url"
	case 5:
		refusal.Advice = cmp.Or(refusal.Advice, "pull again later")
	}
	return refusal
}

// redact returns an error's text without the credentials, which an odd answer could have repeated.
func (c *client) redact(err error) string {
	if err == nil {
		return ""
	}
	text := err.Error()
	for _, secret := range c.secrets {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "(secret)")
		}
	}
	return text
}
