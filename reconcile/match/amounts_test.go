package match

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lastro-ledger/lastro/ledger"
)

func fits(line, item Member) bool {
	return line.Amount == item.Amount && item.From <= line.From && line.From <= item.To && line.Trusted&item.Trusted == 0
}

// largestPairings lists, by trying them all, every pairing with the most pairs: an item, or -1, for each line.
func largestPairings(p *pool) (best [][]int, most int) {
	var try func(chosen []int, used uint, pairs int)
	try = func(chosen []int, used uint, pairs int) {
		if len(chosen) == len(p.lines) {
			if pairs > most {
				best, most = nil, pairs
			}
			if pairs == most {
				best = append(best, append([]int{}, chosen...))
			}
			return
		}
		try(append(chosen, -1), used, pairs)
		for i, item := range p.items {
			if used&(1<<i) == 0 && fits(p.lines[len(chosen)], item) {
				try(append(chosen, i), used|1<<i, pairs+1)
			}
		}
	}
	try(nil, 0, 0)
	return best, most
}

func TestAmountsArePairedOnlyWhereEveryPairingAgrees(t *testing.T) {
	member := func(mostDays int32) *rapid.Generator[Member] {
		return rapid.Custom(func(t *rapid.T) Member {
			from := ledger.Day(rapid.Int32Range(1, 5).Draw(t, "from"))
			return Member{
				Amount: ledger.Money(rapid.Int64Range(1, 2).Draw(t, "amount")), Trusted: IDKinds(rapid.SampledFrom([]uint8{0, 0, 1}).Draw(t, "trusted")),
				From: from, To: from + ledger.Day(rapid.Int32Range(0, mostDays).Draw(t, "days")),
			}
		})
	}
	rapid.Check(t, func(t *rapid.T) {
		p := &pool{lines: rapid.SliceOfN(member(0), 0, 6).Draw(t, "lines"), items: rapid.SliceOfN(member(2), 0, 6).Draw(t, "items")}
		best, most := largestPairings(p)
		p.byAmounts()

		matched := 0
		for _, g := range p.groups {
			if lines, items := p.members(g); g.verdict == Matched {
				matched++
				for _, pairing := range best {
					require.Equal(t, int(items[0]), pairing[lines[0]])
				}
			}
		}
		if len(best) == 1 {
			require.Equal(t, most, matched)
		}
		for _, line := range p.lines {
			for _, item := range p.items {
				require.False(t, fits(line, item) && (line.group == free || item.group == free), "a candidate is matched or ambiguous")
			}
		}
	})
}

func TestVeryManyEqualAmountsAreOneDoubt(t *testing.T) {
	var p pool
	for i := range 100_000 {
		day := ledger.Day(1 + i%30)
		p.lines = append(p.lines, Member{Amount: 49_90, From: day, To: day})
		p.items = append(p.items, Member{Amount: 49_90, From: day, To: day + 1})
	}
	p.byAmounts()
	require.Len(t, p.groups, 1)
	assert.Equal(t, Ambiguous, p.groups[0].verdict)
}
