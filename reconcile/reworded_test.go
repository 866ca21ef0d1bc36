package reconcile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lastro-ledger/lastro/schema"
)

func TestAnOverlapWithOtherColumnsAddsNothingTwice(t *testing.T) {
	t.Parallel()
	const bare = "date,amount"
	for name, c := range map[string]struct {
		files []rows
		added []int
	}{
		"ids, then none":         {[]rows{{withID, "09-10,Pix,5.00,a"}, {bare, "09-10,5.00"}}, []int{1, 0}},
		"an id in other columns": {[]rows{{withID, "09-10,Pix,5.00,a"}, {ownID, "09-10,Venda,5.00,a"}}, []int{1, 0}},
		"a time, then none":      {[]rows{{bare, "09-10 12:00,5.00"}, {bare, "09-10,5.00"}}, []int{1, 0}},
		"a longer description":   {[]rows{{plain, "09-10,Pix,5.00"}, {plain, "09-10,PIX recebido,5.00"}}, []int{1, 0}},
		"twins stay two":         {[]rows{{withID, "09-10,Pix,5.00,a"}, {bare, "09-10,5.00", "09-10,5.00"}}, []int{1, 1}},
		"a line is claimed once": {[]rows{{bare, "09-10,5.00"}, {withID, "09-10,Pix,5.00,a"}, {withID, "09-10,Pix,5.00,b"}}, []int{1, 0, 1}},
		"another id":             {[]rows{{withID, "09-10,Pix,5.00,a"}, {withID, "09-10,Pix,5.00,b"}}, []int{1, 1}},
		"another time":           {[]rows{{bare, "09-10 12:00,5.00"}, {bare, "09-10 15:00,5.00"}}, []int{1, 1}},
		"another description":    {[]rows{{plain, "09-10,Pix 1,5.00"}, {plain, "09-10,Pix 12,5.00"}}, []int{1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			total := 0
			for i, file := range c.files {
				assert.Equal(t, c.added[i], o.statement(file...).Added, "file %d", i+1)
				total += c.added[i]
			}
			for i, file := range c.files {
				assert.Empty(t, o.statement(file...).Decision, "file %d again", i+1)
			}
			assert.Len(t, o.september().Exceptions, total)
		})
	}
}

func TestALaterFileWithIDsSettlesTwins(t *testing.T) {
	o := newOffice(t)
	o.deliver(paid("09-10 12:00", "pay-1", "100"), paid("09-10 13:00", "pay-2", "100"))
	first := o.statement(plain, "09-10,Pix,99.00", "09-10,Pix,99.00")
	o.only("ambiguous_match")
	assert.Equal(t, 2, o.statement(withID, "09-10,Pix,99.00,pay-1", "09-10,Pix,99.00,pay-2").Skipped)
	assert.Equal(t, "matched 2", outline(o.september()))
	must(o.Undo(o.ctx, finance, first.Decision))
	assert.Equal(t, "matched 2", outline(o.september()))
	o.rebuilds()
}

func TestPayZusJSONOverlapsItsCSV(t *testing.T) {
	o := newOffice(t)
	o.month(schema.WalletStatement, conta, ownID, "09-10,Pix,31.00,p1")
	assert.Zero(t, o.month(schema.WalletStatement, conta, payZuLines([3]string{"09-10 12:00", "3100", `"originId":"p1"`})).Added)
	o.only("missing_in_books")
}
