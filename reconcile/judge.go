package reconcile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

const (
	// lateEvening is how long before midnight a movement may be dated the next day: a file in UTC turns three hours early.
	lateEvening = 3 * time.Hour
	// oneMovement is how far apart a statement may time the lines of one movement.
	oneMovement = time.Minute
	// pendingFor is how long a refund may stay requested before its line is missing in the books.
	pendingFor = 30 * 24 * time.Hour
	never      = ledger.Instant(math.MaxInt64)
)

// finding is a difference, with when it matters.
type finding struct {
	Finding
	// during is the time in which a period must lie, at least in part, to show it.
	during span
	// lag makes it a timing difference until the instant ripe.
	lag  Lag
	ripe ledger.Instant

	check *check
	tie   int
}

// judge turns what matching left over into findings, then checks the balances.
func (s *surveyor) judge(c *check) error {
	inFlight := s.tieLeftovers(c)
	var ties []int
	for t := range c.Ties {
		if tie := &c.Ties[t]; tie.Verdict != match.Matched && tie.Verdict != match.Cancelled && c.matters(tie) {
			ties = append(ties, t)
		}
	}
	var findings []*finding
	for some := range slices.Chunk(ties, tiesPerRead) {
		sides, err := s.sides(s.view, c, some, MostListed)
		if err != nil {
			return err
		}
		for n, t := range some {
			f := s.describe(c, t, sides[n])
			if inFlight[t] {
				// Its line is taken to open the next day.
				f.lag, f.ripe, c.ends[t] = InFlight, never, f.Since.Day().End()+1
			}
			if len(findings) >= MostDetailed && f.lag == "" && !f.mayCancel() {
				// The names are cloned because they share memory with the whole line.
				f.Lines, f.Items, f.Reference, f.Detail = []books.Line{}, []Item{}, strings.Clone(f.Reference), strings.Clone(f.Detail)
			}
			findings = append(findings, f)
		}
	}
	for _, f := range c.cancelFailed(findings) {
		c.findings[f.tie], s.findings = f, append(s.findings, f)
	}
	if c.subject != schema.WalletStatement {
		return nil
	}
	return s.checkBalances(c)
}

// tieLeftovers gives a tie to each line and item that should have had a partner.
// It returns those of items whose line may lie just outside the days covered.
func (s *surveyor) tieLeftovers(c *check) (inFlight map[int]bool) {
	switch c.subject {
	case schema.WalletStatement:
		c.Namesakes(func(lines []int32) { c.tieLines(lines) })
	case schema.Orders:
		for _, l := range match.FreeOf(c.Lines) {
			c.Tie(match.NoRule, match.Alone, []int32{l}, nil)
		}
	case schema.BankStatement: // most of a bank's lines have nothing to do with payouts
	}

	inFlight = map[int]bool{}
	for _, i := range slices.Backward(match.FreeOf(c.Items)) {
		item, facts := &c.Items[i], &c.facts[i]
		if covered := c.covered.have(item.At); !covered || facts.optional || c.subject != schema.WalletStatement && s.wasRepaid(item) {
			facts.trusted = true
			if day := item.At.Day(); !covered && c.covered.have(day.Start()) {
				c.lateDays[day] = true
			}
			continue
		}
		t := c.Tie(match.NoRule, match.Alone, nil, []int32{i})
		switch {
		case c.subject == schema.BankStatement:
			inFlight[t] = !c.covered.contain(span{item.At, item.To.End()})
		case !c.covered.have(s.earliestLine(c, i)):
			inFlight[t], facts.trusted = true, true
		case c.subject == schema.WalletStatement && s.awaitsBusinessDay(c, item.At.Day()):
			inFlight[t] = true
		default:
			inFlight[t] = !c.covered.have(after(item.At, lateEvening).Day().Start())
		}
	}
	return inFlight
}

func (s *surveyor) earliestLine(c *check, item int32) ledger.Instant {
	at := c.Items[item].At
	if c.subject == schema.Orders {
		return at
	}
	return after(at, -max(c.facts[item].lead(), eventLag))
}

// tieLines keeps together the lines of one id and one time, such as a payment's gross, fee and shares.
// Two lines of its largest amount are two movements.
func (c *check) tieLines(lines []int32) {
	for len(lines) > 0 {
		first, count := &c.Lines[lines[0]], 1
		for count < len(lines) && c.Lines[lines[count]].At <= after(first.At, oneMovement) {
			count++
		}
		largest := c.Lines[slices.MaxFunc(lines[:count], func(a, b int32) int { return cmp.Compare(c.Lines[a].Amount.Abs(), c.Lines[b].Amount.Abs()) })].Amount
		isLargest := func(l int32) bool { return c.Lines[l].Amount == largest }
		next := slices.IndexFunc(lines, isLargest) + 1
		if again := slices.IndexFunc(lines[next:count], isLargest); again >= 0 {
			count = next + again
		}
		c.Tie(match.NoRule, match.Alone, lines[:count], nil)
		lines = lines[count:]
	}
}

// matters reports whether a tie can raise anything. What an opening balance already includes cannot.
func (c *check) matters(tie *match.Tie) bool {
	if c.subject == schema.WalletStatement {
		return c.opening == nil || tie.First > c.opening.Opening.At || tie.Verdict == match.Ambiguous && tie.Last > c.opening.Opening.At
	}
	_, items := c.Members(tie)
	return len(items) == 0 || tie.Verdict != match.Ambiguous || slices.ContainsFunc(items, func(i int32) bool { return !c.facts[i].optional })
}

// describe says what a tie that is no match means.
func (s *surveyor) describe(c *check, t int, sides Sides) *finding {
	tie := &c.Ties[t]
	lines, items := c.Members(tie)
	f := &finding{Finding: Finding{Sides: sides}, during: span{tie.First, tie.Last}, check: c, tie: t}
	f.Wallet, f.Since = c.wallet, tie.First
	f.Environment = cmp.Or(f.Environment, ledger.Production)
	about := []string{string(c.subject), c.wallet.String()}
	if len(lines) > 0 {
		line := &sides.Lines[0]
		f.Reference, f.Detail, about = nameOf(line), line.Description, append(about, line.Key.String())
		if line.At == 0 && len(items) == 0 {
			f.Since = line.Day.Start()
		}
	}
	if len(items) > 0 {
		item := &sides.Items[0]
		f.Wallet, f.Reference, f.Amount, f.Detail = item.Wallet, item.Operation.ID, item.Amount, string(item.Movement)
		if len(lines) == 0 {
			about = append(about, item.Operation.String(), string(item.Movement))
		}
		if c.subject == schema.Orders && item.Reference != "" {
			f.Reference, f.Detail = item.Reference, "payment "+item.Operation.ID
		}
	}

	switch outside, ours := match.Sum(c.Lines, lines), match.Sum(c.Items, items); {
	case tie.Verdict == match.Unequal:
		f.Problem, f.Amount = c.problem(LineDiffers, BankDiffers, OrderDiffers), outside-ours
		f.Detail = fmt.Sprintf("%s %s, books %s", c.subject, outside, ours)
	case tie.Verdict == match.Ambiguous:
		// The counts are part of the id, so that an acceptance lapses when more join them.
		f.Problem, f.Detail = SeveralFit, fmt.Sprintf("of %s each: lines %d, in the books %d", f.Amount, len(lines), len(items))
		about = append(about, strconv.Itoa(len(lines)), strconv.Itoa(len(items)))
		c.trustUncovered(items, len(items)-len(lines))
	case tie.Rule == match.ByAdoption:
		f.Problem, f.Amount, f.during.to = CountedTwice, outside, never
	case tie.Verdict == match.Surplus:
		f.Problem = PaidTwice
	case len(items) > 0:
		f.Problem = c.problem(NotOnStatement, PayoutNotAtBank, NoOrder)
	case c.subject == schema.Orders:
		f.Problem, f.Amount, f.Reference = OrderUnpaid, outside, cmp.Or(sides.Lines[0].Reference, f.Reference)
	default:
		f.Problem, f.Amount = LineNotBooked, outside
		c.allowForPull(f, lines[0])
		s.allowPendingRefund(f)
	}
	if f.ID = ledger.DeriveID(append(about, f.Code)...); f.Is(PaidTwice) && c.paidElsewhere(t) {
		f.Problem = OrderInTwoWallets
	}
	return f
}

func (c *check) problem(statement, bank, orders ledger.Problem) ledger.Problem {
	switch c.subject {
	case schema.BankStatement:
		return bank
	case schema.Orders:
		return orders
	default:
		return statement
	}
}

// trustUncovered takes spare candidates from outside the statement's days to have their lines there.
func (c *check) trustUncovered(items []int32, spare int) {
	for _, i := range items {
		if spare > 0 && (c.facts[i].optional || !c.covered.have(c.Items[i].At)) {
			c.facts[i].trusted, spare = true, spare-1
		}
	}
}

// allowPendingRefund gives a refund's line time for its webhook, where the provider debits refunds on request.
func (s *surveyor) allowPendingRefund(f *finding) {
	line, lead := &f.Lines[0], s.lags(f.Source, ledger.Refund).Debit
	if lead == 0 || f.Amount > 0 || kindOf(&line.Line) != ledger.Refund {
		return
	}
	if !isSettled(line.Status) {
		lead = pendingFor
	}
	f.lag, f.ripe = RefundPending, after(f.during.from, lead)
}

// cancelFailed drops the line of a failed debit that no webhook announced, together with the
// line that gave its money back, where no id of their own joins the two. It takes only a pair with no rival.
func (c *check) cancelFailed(findings []*finding) []*finding {
	debits, credits := map[ledger.Money][]*finding{}, map[ledger.Money][]*finding{}
	for _, f := range findings {
		switch {
		case !f.mayCancel():
		case f.Amount < 0:
			debits[-f.Amount] = append(debits[-f.Amount], f)
		default:
			credits[f.Amount] = append(credits[f.Amount], f)
		}
	}
	cancelled := map[*finding]bool{}
	for _, amount := range slices.Sorted(maps.Keys(credits)) {
		for _, back := range credits[amount] {
			pair := func(out, back *finding) bool {
				debit, credit := &out.Lines[0].Line, &back.Lines[0].Line
				return !cancelled[out] && !cancelled[back] && out.Since <= back.Since && back.Since <= after(out.Since, pendingFor) &&
					!namedApart(debit, credit) && undoes(credit, kindOf(debit), debit.Fee.Value)
			}
			out, found := only(debits[amount], func(out *finding) bool { return pair(out, back) })
			if !found {
				continue
			}
			if _, alone := only(credits[amount], func(rival *finding) bool { return pair(out, rival) }); !alone {
				continue
			}
			first, _ := c.Members(&c.Ties[out.tie])
			second, _ := c.Members(&c.Ties[back.tie])
			c.Tie(match.ByAmount, match.Cancelled, slices.Concat(first, second), nil)
			for _, f := range [...]*finding{out, back} {
				c.ends[f.tie], cancelled[f] = c.Ties[f.tie].Last, true
			}
		}
	}
	return slices.DeleteFunc(findings, func(f *finding) bool { return cancelled[f] })
}

// only returns the one value that fits, if exactly one does.
func only[T any](values []T, fits func(T) bool) (value T, found bool) {
	first := slices.IndexFunc(values, fits)
	if first < 0 || slices.ContainsFunc(values[first+1:], fits) {
		return value, false
	}
	return values[first], true
}

// mayCancel reports whether a line that the books lack can be either half of a debit that failed.
func (f *finding) mayCancel() bool {
	if !f.Is(LineNotBooked) || len(f.Lines) == 0 {
		return false
	}
	line := &f.Lines[0].Line
	return f.Amount < 0 && canFail(kindOf(line)) || f.Amount > 0 && givesBack(line)
}

// canFail reports whether a provider may debit that kind of operation, and then give the money back.
func canFail(kind ledger.Kind) bool {
	return kind == ledger.Refund || kind == ledger.Transfer || kind == ledger.Withdrawal
}

func namedApart(a, b *schema.Line) bool {
	apart := func(ours, theirs string) bool { return ours != "" && theirs != "" && ours != theirs }
	return apart(a.OperationID, b.OperationID) || apart(a.EndToEndID, b.EndToEndID)
}
