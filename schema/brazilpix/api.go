package brazilpix

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// subAccountForbidden answers X-Sub-Account until a credential is given access to sub-accounts. It can list them even so.
const subAccountForbidden = "SUB_ACCOUNT_FORBIDDEN"

// BaseURL implements schema.Puller. BrazilPix publishes none.
func (Provider) BaseURL() string { return "" }

// TokenRequest implements schema.TokenIssuer.
func (Provider) TokenRequest(login schema.Login) schema.Request {
	body, _ := json.Marshal(map[string]string{"client_id": login.ClientID, "client_secret": login.ClientSecret}) // strings cannot fail
	return schema.Request{Method: http.MethodPost, Path: "/auth", Body: body, Header: http.Header{"Content-Type": {"application/json"}}}
}

// TokensPerMinute implements schema.TokenIssuer. The figure is our own, and ample.
func (Provider) TokensPerMinute() int { return 10 }

// EnvironmentOf implements schema.CredentialReader.
func (Provider) EnvironmentOf(clientID string) ledger.Environment {
	switch {
	case strings.HasPrefix(clientID, "mp_live_"):
		return ledger.Production
	case strings.HasPrefix(clientID, "mp_test_"):
		return ledger.Sandbox
	}
	return ""
}

// ReadRefusal implements schema.Puller.
func (Provider) ReadRefusal(body schema.Object) (code, advice string) {
	if code = body.Object("details").Code("code"); code == subAccountForbidden {
		advice = "to pull sub-accounts, turn on this credential's access to them at BrazilPix"
	}
	return code, advice
}

// Wallets implements schema.WalletLister.
func (Provider) Wallets(ctx context.Context, api schema.API) ([]string, error) {
	wallets := []string{mainWallet}
	err := schema.ReadAnswer(ctx, api, schema.Request{Path: "/sub-accounts"}, func(answer schema.Object) {
		for _, account := range answer.NeededObjects("data") {
			if name := account.NeededName("reference"); name != "" && name != mainWallet {
				wallets = append(wallets, name)
			}
		}
	})
	slices.Sort(wallets[1:])
	return slices.Compact(wallets), err
}

// inWallet names no wallet for the main one, which a credential reaches even without access to sub-accounts.
func inWallet(path, wallet string) schema.Request {
	if wallet == mainWallet {
		return schema.Request{Path: path}
	}
	return schema.Request{Path: path, Header: http.Header{"X-Sub-Account": {wallet}}}
}

// Balance implements schema.BalanceReader. This is the one answer in centavos.
func (Provider) Balance(ctx context.Context, api schema.API, wallet string) (balance schema.StatedBalance, err error) {
	err = schema.ReadAnswer(ctx, api, inWallet("/account", wallet), func(answer schema.Object) {
		stated := answer.Object("balance")
		balance.Available = stated.Object("available").Signed("amount", ledger.ParseCentavos)
		balance.Held = stated.Object("held").Figure("amount", ledger.ParseCentavos)
		balance.Moved = stated.Instant("updatedAt")
	})
	if refusal, is := errors.AsType[*schema.APIRefusal](err); is && refusal.Code == subAccountForbidden && wallet != mainWallet {
		err = schema.OutOfReachError{Refusal: refusal}
	}
	return balance, err
}

// Holds implements schema.LookupAPI.
func (Provider) Holds(ctx context.Context, api schema.API, wallet string) (lines []schema.Line, err error) {
	err = schema.ReadAnswer(ctx, api, inWallet("/balance-blocks", wallet), func(answer schema.Object) {
		for _, block := range answer.NeededObjects("items") {
			id, amount := block.NeededName("id"), block.NeededFigure("amount", ledger.ParseReais).Value
			if amount == 0 {
				continue
			}
			lines = append(lines, partialLine(id, "block", block.NeededInstant("createdAt"), -amount, "Balance block"))
			switch strings.ToLower(block.Text("status")) {
			case "rejected":
				lines = append(lines, partialLine(id, "block_released", block.NeededInstant("resolvedAt"), amount, "Balance block rejected"))
			case "approved":
				lost := partialLine(id, "block_settled", block.NeededInstant("resolvedAt"), 0, "Balance block approved")
				lost.Gross = ledger.Given(amount)
				lines = append(lines, lost)
			}
		}
	})
	return lines, err
}

// Payments implements schema.LookupAPI. The API gives at most one, and not its fee.
func (Provider) Payments(ctx context.Context, api schema.API, wallet, reference string) (lines []schema.Line, err error) {
	if strings.Trim(reference, ".") == "" {
		return nil, nil // no escaping keeps dots alone from naming another path
	}
	err = schema.ReadAnswer(ctx, api, inWallet("/transactions/"+url.PathEscape(reference), wallet), func(found schema.Object) {
		id, theirs := found.NeededName("id"), found.Text("externalReference")
		if !strings.EqualFold(found.Text("type"), "payment") || !strings.EqualFold(found.Text("status"), "completed") ||
			theirs != "" && theirs != reference && id != reference {
			return
		}
		amount := found.NeededFigure("amount", ledger.ParseReais).Value
		line := partialLine(id, "payment", found.NeededInstant("paidAt", "createdAt"), amount, "Payment, before its fee")
		line.EndToEndID, line.Reference = found.Text("e2eId"), reference
		lines = append(lines, line)
	})
	// A reference that the provider finds malformed names no payment either.
	if refusal, is := errors.AsType[*schema.APIRefusal](err); is && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusBadRequest) {
		return nil, nil
	}
	return lines, err
}

func partialLine(id, kind string, at ledger.Instant, amount ledger.Money, description string) schema.Line {
	return schema.Line{Day: at.Day(), At: at, Amount: amount, OperationID: id, Type: kind, Description: description}
}
