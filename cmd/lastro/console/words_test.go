package console

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// ownKeys returns what a pattern finds in this package's code and templates.
func ownKeys(t *testing.T, prefix, pattern string) (keys []string) {
	t.Helper()
	for _, glob := range []string{"*.go", "templates/*.html", "templates/shared/*.html"} {
		paths, err := filepath.Glob(glob)
		require.NoError(t, err)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			for _, groups := range regexp.MustCompile(pattern).FindAllSubmatch(source, -1) {
				keys = append(keys, prefix+string(groups[1]))
			}
		}
	}
	require.NotEmpty(t, keys, pattern)
	return keys
}

func prefixed[T ~string](prefix string, values []T) (keys []string) {
	for _, value := range values {
		keys = append(keys, prefix+string(value))
	}
	return keys
}

// every is prefixed for all of a type's constants. They come as a map's keys, which the linter holds to be complete.
func every[T ~string](prefix string, values map[T]bool) []string {
	return prefixed(prefix, slices.Collect(maps.Keys(values)))
}

func TestTheCatalogueHasEveryWordThatThePagesAskFor(t *testing.T) {
	for _, key := range slices.Concat(
		ownKeys(t, "", `\b(?:t |Text\()"(\w+\.\w+)"`),
		ownKeys(t, "field.", `\.(?:Field|Select|Sources)[ (]"(\w+)"[ ,]`),
		prefixed("column.", statement.Fields()),
		every("rule.", rules), every("bridge.why_", lags), prefixed("bridge.", bridgeParts), prefixed("bridge.about_", bridgeParts), every("left_out.", reasons),
	) {
		assert.NotEmpty(t, text.Portuguese.TextOr(key, ""), "reconcile/text/words lacks %s", key)
	}
	for _, term := range slices.Concat(
		ownKeys(t, "", `\b[tT]erm[ (]"(\w+)"`), prefixed("", ledger.CounterAccounts()),
		every("", fates), every("", lags), every("", kinds), every("", steps), every("", causes), every("", movements),
	) {
		assert.NotEqual(t, term, text.Portuguese.Term(term), "reconcile/text/words lacks term.%s", term)
	}
	for _, definition := range report.Definitions() {
		assert.NotEqual(t, definition.Table, text.Portuguese.Word(definition.Table))
	}
}

var rules = map[reconcile.Rule]bool{
	reconcile.ByProviderID: true, reconcile.ByEndToEndID: true, reconcile.ByReference: true, reconcile.ByAmount: true, reconcile.ByHand: true,
	reconcile.ByAdoption: true,
}

var reasons = map[statement.Reason]bool{
	statement.BalanceRow: true, statement.TotalRow: true, statement.NoteRow: true, statement.UnpaidRow: true, statement.OtherWallet: true,
	statement.OtherEnvironment: true, statement.ScheduledRow: true, statement.RepeatedRow: true, statement.OtherTable: true, statement.ItemRow: true,
	statement.NotPix: true,
}

var lags = map[reconcile.Lag]bool{
	reconcile.AcrossMidnight: true, reconcile.InFlight: true, reconcile.RefundPending: true,
}

var fates = map[ledger.Fate]bool{
	ledger.UnderDispute: true, ledger.LostToDispute: true, ledger.PartlyLost: true, ledger.Refunded: true, ledger.PartlyRefunded: true,
	ledger.SentBack: true, ledger.PartlySentBack: true,
}

var kinds = map[ledger.Kind]bool{
	ledger.Payment: true, ledger.Deposit: true, ledger.Refund: true, ledger.Withdrawal: true, ledger.Reversal: true,
	ledger.Dispute: true, ledger.Transfer: true, ledger.Correction: true, ledger.Block: true, ledger.Restriction: true, ledger.Note: true,
}

var steps = map[ledger.Step]bool{
	ledger.Created: true, ledger.Expired: true, ledger.Opened: true, ledger.Reminded: true, ledger.Completed: true,
	ledger.Failed: true, ledger.Lost: true, ledger.Won: true, ledger.Cancelled: true, ledger.Closed: true,
	ledger.Sent: true, ledger.Received: true, ledger.Blocked: true, ledger.Unblocked: true, ledger.Noted: true,
	ledger.Unreadable: true, ledger.Unrecognised: true, ledger.Missing: true,
}

var causes = map[ledger.Cause]bool{
	ledger.ForWithdrawal: true, ledger.ForMED: true, ledger.ForJudicial: true, ledger.ForAdministrative: true, ledger.ForOther: true,
}

var movements = map[ledger.Movement]bool{
	ledger.OpeningAsserted: true, ledger.PaymentReceived: true, ledger.DepositReceived: true, ledger.RefundPaid: true, ledger.WithdrawalPaid: true,
	ledger.WithdrawalReturn: true, ledger.TransferSent: true, ledger.TransferReceived: true, ledger.HoldPlaced: true, ledger.HoldReleased: true,
	ledger.DisputeLost: true, ledger.Corrected: true, ledger.Reclassified: true,
}

func TestTypedAmounts(t *testing.T) {
	for typed, want := range map[string]string{
		"1.234,56": "1234.56", "1,234.56": "1234.56", "1234.5": "1234.50", "R$ 10": "10.00", "−R$\u00a01.234,56": "-1234.56", "1.234.567": "1234567.00",
		"1.234": "", "1,234": "", "0,005": "", "1e3": "", "12.34,56": "", "dez": "", "10000000000,01": "",
	} {
		in := newInput(nil, asPage)
		if figure := in.amount("amount", 0, typed); want == "" {
			assert.Error(t, in.mistake, typed)
		} else {
			assert.NoError(t, in.mistake, typed)
			assert.Equal(t, want, figure.String())
		}
	}
}

func TestTheChartsAxisHoldsItsFigures(t *testing.T) {
	for _, ends := range [][2]ledger.Money{{0, 0}, {0, 1}, {-1, 0}, {-250_01, 999_99}, {-3e17, 2e18}} {
		a := newAxis(ends[0], ends[1], 10, 100)
		assert.True(t, 10 <= a.y(ends[1]) && a.y(ends[1]) <= a.y(0) && a.y(0) <= a.y(ends[0]) && a.y(ends[0]) <= 110, ends)
		assert.LessOrEqual(t, len(a.ticks(new(language))), 30, ends)
	}
}
