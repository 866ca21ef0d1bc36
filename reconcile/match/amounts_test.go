package match_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile/match"
)

func fits(line, item match.Member) bool {
	return line.Amount == item.Amount && item.From <= line.From && line.From <= item.To && line.Vouches&item.Vouches == 0
}

// largestPairings lists, by trying them all, every pairing with the most pairs: an item, or -1, for each line.
func largestPairings(p *match.Pool) (best [][]int, most int) {
	var try func(chosen []int, used uint, pairs int)
	try = func(chosen []int, used uint, pairs int) {
		if len(chosen) == len(p.Lines) {
			if pairs > most {
				best, most = nil, pairs
			}
			if pairs == most {
				best = append(best, append([]int{}, chosen...))
			}
			return
		}
		try(append(chosen, -1), used, pairs)
		for i, item := range p.Items {
			if used&(1<<i) == 0 && fits(p.Lines[len(chosen)], item) {
				try(append(chosen, i), used|1<<i, pairs+1)
			}
		}
	}
	try(nil, 0, 0)
	return best, most
}

func TestAmountsArePairedOnlyWhereEveryPairingAgrees(t *testing.T) {
	member := func(mostDays int32) *rapid.Generator[match.Member] {
		return rapid.Custom(func(t *rapid.T) match.Member {
			from := ledger.Day(rapid.Int32Range(1, 5).Draw(t, "from"))
			return match.Member{
				Amount: ledger.Money(rapid.Int64Range(1, 2).Draw(t, "amount")), Vouches: match.Sorts(rapid.SampledFrom([]uint8{0, 0, 1}).Draw(t, "vouches")),
				From: from, To: from + ledger.Day(rapid.Int32Range(0, mostDays).Draw(t, "days")),
			}
		})
	}
	rapid.Check(t, func(t *rapid.T) {
		p := &match.Pool{Lines: rapid.SliceOfN(member(0), 0, 6).Draw(t, "lines"), Items: rapid.SliceOfN(member(2), 0, 6).Draw(t, "items")}
		best, most := largestPairings(p)
		p.ByAmounts()

		matched := 0
		for _, tie := range p.Ties {
			if lines, items := p.Members(&tie); tie.Verdict == match.Matched {
				matched++
				for _, pairing := range best {
					require.Equal(t, int(items[0]), pairing[lines[0]])
				}
			}
		}
		if len(best) == 1 {
			require.Equal(t, most, matched)
		}
		for _, line := range p.Lines {
			for _, item := range p.Items {
				require.False(t, fits(line, item) && (line.Tie == match.Free || item.Tie == match.Free), "a candidate is matched or ambiguous")
			}
		}
	})
}

func TestVeryManyEqualAmountsAreOneDoubt(t *testing.T) {
	var p match.Pool
	for i := range 100_000 {
		day := ledger.Day(1 + i%30)
		p.Lines = append(p.Lines, match.Member{Amount: 49_90, From: day, To: day})
		p.Items = append(p.Items, match.Member{Amount: 49_90, From: day, To: day + 1})
	}
	p.ByAmounts()
	require.Len(t, p.Ties, 1)
	assert.Equal(t, match.Ambiguous, p.Ties[0].Verdict)
}
