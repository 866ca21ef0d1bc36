package reconcile

import (
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/fees"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// raiseFees raises each fee that is not the contract's.
func (r *Review) raiseFees() error {
	contract, err := fees.ContractOf(r.View)
	for some := range slices.Chunk(r.matches.Mispriced(), groupsPerRead) {
		for move, err := range r.View.MovesOf(some) {
			if err != nil {
				return err
			}
			fee, priced := contract.Price(move)
			if !priced || fee.Charged == fee.Due {
				continue
			}
			key := move.Operation.Key
			item := Item{key, move.Operation.Names(), fee.Wallet, move.Movement, move.At, move.EffectOn(fee.Wallet).Available, false}
			r.raise(ledger.Between(move.At, move.At), Finding{
				Exception: ledger.Exception{
					ID: ledger.DeriveID(ledger.FeeDiffers.Code, key.String()), Problem: ledger.FeeDiffers, Wallet: fee.Wallet, Amount: fee.Charged - fee.Due,
					Reference: key.ID, Since: move.At,
				},
				Sides: Sides{Lines: []books.Line{}, Items: []Item{item}},
			}).Describe(text.FeeAndContract(fee.Charged, fee.Base, fee.Due))
		}
	}
	return err
}
