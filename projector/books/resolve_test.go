package books_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/projector/books"
	. "github.com/lastro-ledger/lastro/projector/internal/testledger"
)

func TestAnIDComesBeforeAnotherNameAndThatBeforeAVoidedOne(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	l := Open(t, dir, filepath.Join(dir, "books"))
	l.AppendAll(Payment("09-01 10:00", "a", 10), Payment("09-01 11:00", "order-a", 10), Refund("09-02 10:00", "a", "a", 1),
		Refund("09-02 10:00", "orphan", "lost", 1), Payment("09-03 10:00", "with:colon", 10))
	l.Void(l.Append(Payment("09-04 10:00", "test", 10)), l.Append(Payment("09-04 10:00", "first", 10)))
	l.Append(Event("09-05 10:00", "payment_completed", `"transactionId":"second","amount":10,"feeAmount":1,"externalReference":"order-first"`))

	list := func(operations []books.Operation) (text string) {
		for _, o := range operations {
			text += " " + string(o.Kind) + "/" + o.ID
		}
		return text
	}
	view := l.View()
	for reference, want := range map[string]string{
		"a":                            " payment/a refund/a, best payment/a refund/a",
		"refund:a":                     " refund/a, best refund/a",
		"principal:payment:E-a":        " payment/a, best payment/a",
		"principal:payment:with:colon": " payment/with:colon, best payment/with:colon",
		"order-a":                      " payment/a payment/order-a, best payment/order-a",
		"order-first":                  " payment/first payment/second, best payment/second",
		"order-test":                   " payment/test, best payment/test",
		"lost":                         " refund/orphan, best",
		"filial:payment:a":             ", best",
		"dispute:a":                    ", best",
		"":                             ", best",
	} {
		resolved := Must(view.Resolve(reference))
		assert.Equal(t, want, list(resolved.All)+", best"+list(resolved.Best), reference)
	}
}
