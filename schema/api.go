package schema

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
)

// Puller is a Provider with a REST API. It is also a TokenIssuer or a KeyTaker, and may be any of the interfaces that follow those.
type Puller interface {
	// BaseURL is production's address, or empty where each customer is given one.
	BaseURL() string
	// ReadRefusal returns the code in an error's body, and what to do about it if that is known.
	// The code is shown, so it must not be free text, which could repeat a credential: see Object.Code.
	ReadRefusal(body Object) (code, advice string)
}

// TokenIssuer is a Puller that gives OAuth 2 bearer tokens for a client's id and secret.
type TokenIssuer interface {
	// TokenRequest asks for an access_token and its expires_in.
	TokenRequest(login Login) Request
	// TokensPerMinute is the most token requests that a credential may make in any minute.
	TokensPerMinute() int
}

// Login is what a token is asked for with.
type Login struct {
	ClientID, ClientSecret string
	// Scope, if set, replaces the provider's.
	Scope string
	// InBody sends the id and the secret in the form, and not by Basic authentication.
	InBody bool
}

// Basic returns the value of an Authorization header.
func (l Login) Basic() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.ClientID+":"+l.ClientSecret))
}

// Form returns OAuth's own request for a token.
func (l Login) Form(path, scope string) Request {
	form, header := url.Values{"grant_type": {"client_credentials"}}, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if scope = cmp.Or(l.Scope, scope); scope != "" {
		form.Set("scope", scope)
	}
	if l.InBody {
		form.Set("client_id", l.ClientID)
		form.Set("client_secret", l.ClientSecret)
	} else {
		header.Set("Authorization", l.Basic())
	}
	return Request{Method: http.MethodPost, Path: path, Body: []byte(form.Encode()), Header: header}
}

// KeyTaker is a Puller that takes a fixed key with each request.
type KeyTaker interface {
	KeyHeader(key string) http.Header
}

// BalanceReader is a Puller that gives balances.
type BalanceReader interface {
	// Balance returns what a wallet has now. It leaves At to the caller. The error may be an OutOfReachError.
	Balance(ctx context.Context, api API, wallet string) (StatedBalance, error)
}

// OutOfReachError says that a credential lists a wallet, and is set up not to read it.
type OutOfReachError struct{ Refusal *APIRefusal }

func (e OutOfReachError) Error() string { return e.Refusal.Error() }

// CredentialReader is a Puller at which the credential, and not the address, picks the environment.
type CredentialReader interface {
	// EnvironmentOf returns a credential's environment, or nothing if it does not say.
	EnvironmentOf(clientID string) ledger.Environment
}

// WalletLister is a Puller that names a credential's wallets. At any other, a credential is one wallet.
type WalletLister interface {
	// Wallets returns the main wallet first, and returns it even with an error.
	Wallets(ctx context.Context, api API) ([]string, error)
}

// StatementPager is a Puller that lists every movement, the latest page first.
type StatementPager interface {
	// StatementPage returns a page's lines, oldest first, and the cursor of the next page if there is one.
	// Both instants are inclusive, and to may be zero. The first page's cursor is empty.
	StatementPage(ctx context.Context, api API, from, to ledger.Instant, cursor string) (lines []Line, next string, err error)
}

// DailyStatements is a Puller whose statement of a day can be had only once the day has ended.
type DailyStatements interface {
	// Days returns every movement of some days that have ended, both inclusive.
	Days(ctx context.Context, api API, from, to ledger.Day) (Statement, error)
	// Receipts returns those since an instant, and their refunds, without fees. Each line has an OperationID and a time.
	Receipts(ctx context.Context, api API, from ledger.Instant) ([]Line, error)
}

// LookupAPI is a Puller that shows only some movements. Each line has an OperationID and a time.
type LookupAPI interface {
	// Holds returns a line for the start of each hold, and one for its end.
	// Where nothing was given back, that line has no amount and its Gross is what was lost.
	Holds(ctx context.Context, api API, wallet string) ([]Line, error)
	// Payments returns the completed payments that have the merchant's reference.
	Payments(ctx context.Context, api API, wallet, reference string) ([]Line, error)
}

// API is a provider's REST API, with tokens, retries and limits seen to.
type API interface {
	// Do returns the body of a successful answer. Any other answer is an *APIRefusal. The request must be safe to repeat.
	Do(ctx context.Context, request Request) ([]byte, error)
	Now() ledger.Instant
}

// Request is a call to an API. Path is escaped, and follows the base URL.
type Request struct {
	// Method is GET if it is empty.
	Method string
	Path   string
	Query  url.Values
	Header http.Header
	Body   []byte
}

// APIRefusal is an answer that is no success. It leaves out the provider's own text, which could repeat a credential.
type APIRefusal struct {
	Status       int
	Code, Advice string
}

func (r *APIRefusal) Error() string {
	text := "the provider answered " + strings.TrimSpace(strconv.Itoa(r.Status)+" "+cmp.Or(r.Code, http.StatusText(r.Status)))
	if r.Advice != "" {
		text += ": " + r.Advice
	}
	return text
}

// MaxAnswerItems is the longest list that an API's answer may have.
const MaxAnswerItems = 100_000

// ReadAnswer makes a request and reads its answer as a webhook's payload is read. It fails if read refuses a field.
func ReadAnswer(ctx context.Context, api API, request Request, read func(answer Object)) error {
	body, err := api.Do(ctx, request)
	if err != nil {
		return err
	}
	var reader PayloadReader
	answer, err := reader.Parse(body)
	if err == nil {
		read(answer)
		err = reader.err
	}
	if err != nil {
		return fmt.Errorf("%s %s: the answer is not as documented; check base_url: %w", cmp.Or(request.Method, http.MethodGet), request.Path, err)
	}
	return nil
}

// NeededObjects returns an answer's list, which must be there even when it is empty.
func (o Object) NeededObjects(name string) []Object {
	if o.field(name) == nil {
		o.Refuse(name, ErrMissing)
	}
	return o.Objects(name, MaxAnswerItems)
}

// Code returns a field of capitals and underscores, such as NOT_FOUND, and nothing if it is other text.
func (o Object) Code(name string) string {
	if code := o.Text(name); strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" {
		return code
	}
	return ""
}

// NeededInstant is Instant for a time that must be there.
func (o Object) NeededInstant(names ...string) ledger.Instant {
	at := o.Instant(names...)
	if at == 0 {
		o.Refuse(names[0], ErrMissing)
	}
	return at
}

// IsTrue reports whether a field is the literal true.
func (o Object) IsTrue(name string) bool { return o.field(name).GetBool() }

// Signed returns an amount that must be there, and may be negative.
func (o Object) Signed(name string, unit Unit) ledger.Money {
	text, present, _ := o.scalar(name)
	amount, err := unit(text)
	if !present {
		err = ErrMissing
	}
	if err != nil {
		o.Refuse(name, err)
	}
	return amount
}
