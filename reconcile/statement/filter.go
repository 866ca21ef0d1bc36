package statement

import (
	"cmp"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
)

// mainWallet is the wallet that a blank cell stands for.
const mainWallet = "principal"

// blankStatus is how --paid and --unpaid name an empty status.
const blankStatus = "blank"

// filter keeps one wallet's settled movements, in one environment.
type filter struct {
	status, wallet, environment, currency *column

	options  Options
	outcomes vocabulary[outcome]
	statuses memo[outcome]
	// wanted is the wallet to keep. With none asked for, the file must have only one.
	wanted, only string
	found        bool
	// passedOver refuses the file if it turns out to have rows, but none for us.
	passedOver error
}

func newFilter(h header, options Options) filter {
	f := filter{
		status: h.columns[Status], wallet: h.columns[Wallet], environment: h.columns[Environment], currency: h.columns[Currency],
		options: options, outcomes: vocabulary[outcome]{}, statuses: memo[outcome]{}, wanted: cmp.Or(options.Only, options.Wallet),
	}
	for _, word := range options.Paid {
		f.outcomes.add(word, moved)
	}
	for _, word := range options.Unpaid {
		f.outcomes.add(word, notMoved)
	}
	return f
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
	if wallet := f.wallet.in(r); f.wallet != nil && f.wanted != "" && !strings.EqualFold(cmp.Or(wallet, mainWallet), f.wanted) {
		if f.passedOver == nil {
			f.passedOver = refuse(r.number, wallet, "in %s is not %q, and no row is; give --only with the file's name for it, or --column wallet=none", f.wallet.title(), f.wanted)
		}
		return OtherWallet
	}
	if cell := f.environment.in(r); cell != "" {
		wanted := cmp.Or(f.options.Environment, ledger.Production)
		if environment := environmentWords.meaning(cell); environment != "" && environment != wanted {
			if f.passedOver == nil {
				f.passedOver = refuse(r.number, cell, "in %s is not %s, and no row of this wallet is; check --environment", f.environment.title(), wanted)
			}
			return OtherEnvironment
		}
	}
	if !labelled && f.outcomeOf(r) == notMoved {
		f.found = true
		return UnpaidRow
	}
	return ""
}

// admit refuses a movement that cannot be placed on either side of the filter.
func (f *filter) admit(r row) error {
	f.found = true
	if wallet := f.wallet.in(r); f.wanted == "" && wallet != "" {
		f.only = cmp.Or(f.only, wallet)
		if !strings.EqualFold(wallet, f.only) {
			return refuse(r.number, wallet, "in %s is a second account, after %.80q; choose one with --only NAME, or give --column wallet=none", f.wallet.title(), f.only)
		}
	}
	environment := f.environment.in(r)
	switch {
	case environment != "" && environmentWords.meaning(environment) == "",
		environment == "" && f.environment != nil && f.options.Environment == ledger.Sandbox:
		return refuse(r.number, environment, "in %s is neither production nor sandbox; correct it, or give --column environment=none", f.environment.title())
	case !isReais(f.currency.in(r)):
		return refuse(r.number, f.currency.in(r), "in %s is not BRL, the only currency read; remove the row", f.currency.title())
	case f.outcomeOf(r) == unknownOutcome:
		word := cmp.Or(f.status.in(r), blankStatus)
		return refuse(r.number, f.status.in(r), "in %s does not say whether money moved; give --paid %.80q or --unpaid %.80[2]q", f.status.title(), word)
	}
	return nil
}

func (f *filter) check() error {
	if f.found {
		return nil
	}
	return f.passedOver
}
