package statement

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// blankStatus is how --paid and --unpaid name an empty status.
const blankStatus = "blank"

// filter keeps one wallet's settled movements, in one environment.
type filter struct {
	status, wallet, environment, currency, method *column

	options Options
	// outcomes has the layout's words and the user's.
	outcomes          vocabulary[outcome]
	statuses, methods memo[outcome]
	// otherMethods are the first few that neither are Pix nor rule it out.
	otherMethods []string
	// wanted is the wallet to keep. With none asked for, the file must have only one.
	wanted, only string
	found        bool
	// passedOver refuses the file if it turns out to have rows, but none for us.
	passedOver error
}

func newFilter(h header) filter {
	options := h.options
	f := filter{options: options, outcomes: vocabulary[outcome]{}, statuses: memo[outcome]{}, methods: memo[outcome]{}, wanted: cmp.Or(options.Only, options.Wallet)}
	for i, words := range [...][]string{h.layout.Paid, h.layout.Unpaid, options.Paid, options.Unpaid} {
		for _, word := range words {
			f.outcomes.add(word, [...]outcome{moved, notMoved}[i%2])
		}
	}
	return f
}

func (f *filter) use(h header) {
	f.status, f.wallet, f.environment, f.currency, f.method = h.columns[Status], h.columns[Wallet], h.columns[Environment], h.columns[Currency], h.columns[Method]
}

func (f *filter) checkColumns() error {
	switch {
	case f.wallet == nil && f.options.EveryWallet:
		return text.NamesNoWallet
	case f.wallet == nil && f.options.Only != "":
		return text.NothingToChoose
	}
	return nil
}

// saidOf returns what the user has said of a description. Its digits do not count, since they may be a date.
func (o Options) saidOf(description string) outcome {
	if len(o.Paid)+len(o.Unpaid) == 0 || o.Purpose == ForOrders || !isText(description) {
		return unknownOutcome
	}
	letters := func(text string) string { return strings.Join(strings.FieldsFunc(fold(text), unicode.IsDigit), "") }
	for i, words := range [...][]string{o.Paid, o.Unpaid} {
		if slices.ContainsFunc(words, func(word string) bool { return letters(word) == letters(description) }) {
			return [...]outcome{moved, notMoved}[i]
		}
	}
	return unknownOutcome
}

// byPix takes a way of paying that it does not know, such as a gateway's name or Pix with a voucher, for Pix: if it was not, its order is raised.
func (f *filter) byPix(method string) outcome {
	const mostListed = 10
	switch said, folded := f.outcomes.meaning(method), fold(method); {
	case said != unknownOutcome:
		return said
	case folded == "" || strings.Contains(folded, "pix") && !notPix.MatchString(folded):
	case notPix.MatchString(folded) && !strings.Contains(folded, "pix"):
		return notMoved
	case len(f.otherMethods) < mostListed:
		f.otherMethods = append(f.otherMethods, method)
	}
	return moved
}

func (f *filter) outcomeOf(r row) outcome {
	if f.status == nil {
		return moved
	}
	return f.statuses.recall(f.status.in(r), f.classify)
}

func (f *filter) classify(word string) outcome {
	if outcome := cmp.Or(f.outcomes.meaning(cmp.Or(word, blankStatus)), statusWords.meaning(word)); outcome != unknownOutcome {
		return outcome
	}
	if word == "" && f.options.Purpose != ForOrders {
		return moved
	}
	return unknownOutcome
}

// exclude says why a row is of no interest, whatever else it holds.
func (f *filter) exclude(r row, labelled bool) Reason {
	if wallet := f.wallet.in(r); f.wallet != nil && f.wanted != "" && !strings.EqualFold(cmp.Or(wallet, f.options.defaultWallet()), f.wanted) {
		if f.passedOver == nil {
			f.passedOver = refuse(r.number, wallet, text.OnlyOtherWallets(f.wallet.label(), f.wanted))
		}
		return OtherWallet
	}
	if cell := f.environment.in(r); cell != "" {
		wanted := cmp.Or(f.options.Environment, ledger.Production)
		if environment := environmentWords.meaning(cell); environment != "" && environment != wanted {
			if f.passedOver == nil {
				f.passedOver = refuse(r.number, cell, text.OnlyOtherEnvironment(f.environment.label(), wanted))
			}
			return OtherEnvironment
		}
	}
	if !labelled && f.outcomeOf(r) == notMoved {
		f.found = true
		return UnpaidRow
	}
	if f.method != nil && !labelled && f.methods.recall(f.method.in(r), f.byPix) == notMoved {
		f.found = true
		return NotPix
	}
	return ""
}

// admit refuses a movement that cannot be placed on either side of the filter.
func (f *filter) admit(r row) error {
	f.found = true
	if wallet := f.wallet.in(r); f.wanted == "" && wallet != "" && !f.options.EveryWallet {
		f.only = cmp.Or(f.only, wallet)
		if !strings.EqualFold(wallet, f.only) {
			return refuse(r.number, wallet, text.SecondWallet(f.wallet.label(), f.only))
		}
	}
	environment := f.environment.in(r)
	switch {
	case f.options.EveryWallet && f.wallet.in(r) == "" && f.options.defaultWallet() == "":
		return refuse(r.number, "", text.RowWithoutWallet(f.wallet.label()))
	case environment != "" && environmentWords.meaning(environment) == "",
		environment == "" && f.environment != nil && f.options.Environment == ledger.Sandbox:
		return refuse(r.number, environment, text.UnknownEnvironment(f.environment.label()))
	case !isReais(f.currency.in(r)):
		return refuse(r.number, f.currency.in(r), text.OtherCurrencyIn(f.currency.label()))
	case f.outcomeOf(r) == unknownOutcome:
		word := cmp.Or(f.status.in(r), blankStatus)
		return refuse(r.number, f.status.in(r), text.UnknownStatus(f.status.label(), word))
	}
	return nil
}

func (f *filter) check() error {
	if f.found {
		return nil
	}
	return f.passedOver
}
