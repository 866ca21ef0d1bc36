package asaas

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// pageSize is the most that Asaas allows.
const pageSize = 100

// BaseURL implements schema.Puller.
func (Provider) BaseURL() string { return "https://api.asaas.com/v3" }

// KeyHeader implements schema.KeyTaker.
func (Provider) KeyHeader(key string) http.Header { return http.Header{"access_token": {key}} }

var advice = map[string]string{
	"invalid_access_token": "check api_key",
	"invalid_environment":  "the key is of the other environment: check api_key and base_url",
}

// ReadRefusal implements schema.Puller.
func (Provider) ReadRefusal(body schema.Object) (code, _ string) {
	for _, failure := range body.Objects("errors", pageSize) {
		if code = failure.Text("code"); advice[code] != "" {
			return code, advice[code]
		}
	}
	return "", ""
}

// Balance implements schema.BalanceReader. Asaas does not say what it holds.
func (Provider) Balance(ctx context.Context, api schema.API, _ string) (balance schema.StatedBalance, err error) {
	err = schema.ReadAnswer(ctx, api, schema.Request{Path: "/finance/balance"}, func(answer schema.Object) {
		balance.Available = answer.Signed("balance", ledger.ParseReais)
	})
	return balance, err
}

// StatementPage implements schema.StatementPager. The latest come first, so a line that is added meanwhile repeats another and hides none.
func (Provider) StatementPage(ctx context.Context, api schema.API, from, to ledger.Instant, cursor string) (lines []schema.Line, next string, err error) {
	offset, _ := strconv.Atoi(cursor) // the first page's is empty
	query := url.Values{
		"startDate": {from.Day().String()}, "finishDate": {cmp.Or(to, api.Now()).Day().String()},
		"order": {"desc"}, "offset": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(pageSize)},
	}
	err = schema.ReadAnswer(ctx, api, schema.Request{Path: "/financialTransactions", Query: query}, func(answer schema.Object) {
		for _, item := range slices.Backward(answer.NeededObjects("data")) {
			lines = append(lines, readLine(item))
		}
		if answer.IsTrue("hasMore") {
			next = strconv.Itoa(offset + len(lines))
		}
	})
	return lines, next, err
}

// lineType says what a line is, and which of its fields has the id that its webhook gives. With none, it is matched by its amount.
type lineType struct {
	kind ledger.Kind
	ids  []string
}

var (
	ofPayment, ofTransfer = []string{"paymentId"}, []string{"transferId"}

	// Any other type is no operation's, even if it names the payment that it was charged for.
	lineTypes = map[string]lineType{
		"PAYMENT_RECEIVED":              {ledger.Payment, ofPayment},
		"PAYMENT_FEE":                   {ledger.Correction, ofPayment},
		"PAYMENT_FEE_REVERSAL":          {ledger.Correction, ofPayment},
		"PAYMENT_REVERSAL":              {ledger.Refund, ofPayment},
		"PIX_TRANSACTION_CREDIT":        {ledger.Payment, ofPayment},
		"PIX_TRANSACTION_CREDIT_FEE":    {ledger.Correction, ofPayment},
		"PIX_TRANSACTION_CREDIT_REFUND": {ledger.Refund, ofPayment},
		"TRANSFER":                      {ledger.Withdrawal, ofTransfer},
		"TRANSFER_FEE":                  {ledger.Correction, ofTransfer},
		"TRANSFER_REVERSAL":             {ledger.Reversal, ofTransfer},
		"PIX_TRANSACTION_DEBIT":         {ledger.Withdrawal, ofTransfer},
		"PIX_TRANSACTION_DEBIT_FEE":     {ledger.Correction, ofTransfer},
		"PIX_TRANSACTION_DEBIT_REFUND":  {ledger.Reversal, ofTransfer},
		"CHARGED_FEE_REFUND":            {ledger.Correction, ofTransfer},
		"INTERNAL_TRANSFER_DEBIT":       {ledger.Transfer, []string{"splitId", "transferId"}},
		"INTERNAL_TRANSFER_CREDIT":      {ledger.Transfer, nil},
		"INTERNAL_TRANSFER_REVERSAL":    {ledger.Transfer, nil},

		"CONTRACTUAL_EFFECT_SETTLEMENT":          {ledger.Block, nil},
		"CONTRACTUAL_EFFECT_SETTLEMENT_REVERSAL": {ledger.Block, nil},
	}
)

func readLine(item schema.Object) schema.Line {
	line := schema.Line{
		ID: item.NeededName("id"), IDIsIdentity: true, Type: item.NeededName("type"), Description: item.Text("description"),
		Amount: item.Signed("value", ledger.ParseReais), Kind: ledger.Correction,
	}
	if item.Has("balance") {
		line.BalanceAfter = ledger.Given(item.Signed("balance", ledger.ParseReais))
	}
	var err error
	if line.Day, err = ledger.ParseDay(item.Text("date")); err != nil {
		item.Refuse("date", schema.ErrMissing)
	}
	if known, is := lineTypes[line.Type]; is {
		if line.Kind = known.kind; line.Kind == ledger.Correction { // each of those is a fee
			if line.FeeOf = ledger.Withdrawal; slices.Equal(known.ids, ofPayment) {
				line.FeeOf = ledger.Payment
			}
		}
		for _, field := range known.ids {
			line.OperationID = cmp.Or(line.OperationID, item.Name(field))
		}
	} else if strings.HasSuffix(strings.TrimSuffix(line.Type, "_REVERSAL"), "LOCK") {
		line.Kind = ledger.Block
	}
	return line
}
