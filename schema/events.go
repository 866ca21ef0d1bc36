package schema

import (
	"time"

	"github.com/lastro-ledger/lastro/ledger"
)

// Arrival says how an event got into the books.
type Arrival struct {
	// Position is that of the event's first copy.
	Position Position
	// Copies counts its copies that were not voided, undone or replaced. The event counts while this is positive.
	Copies int
	// Turns are the positions after its first at which the event stopped counting, or began to.
	Turns []Position
	// Shifts are what redating has added to the event's times, oldest first.
	Shifts []Shift
}

// Shift is a change to an event's times, made at a position.
type Shift struct {
	Position Position
	By       time.Duration
}

// Shifted returns how far the event's times now are from those that its delivery gave.
func (a *Arrival) Shifted() (sum time.Duration) {
	for _, shift := range a.Shifts {
		sum += shift.By
	}
	return sum
}

// Rewind makes the arrival count, or not, and gives its event the times, that they had at an earlier position.
func (a *Arrival) Rewind(event *ledger.Event, position Position) {
	for len(a.Shifts) > 0 && a.Shifts[len(a.Shifts)-1].Position > position {
		event.Shift(-a.Shifts[len(a.Shifts)-1].By)
		a.Shifts = a.Shifts[:len(a.Shifts)-1]
	}
	for len(a.Turns) > 0 && a.Turns[len(a.Turns)-1] > position {
		a.Turns = a.Turns[:len(a.Turns)-1]
		if a.Copies > 0 {
			a.Copies = 0
		} else {
			a.Copies = 1
		}
	}
}

// The bits of a packed event's flags. The first four say which figures follow.
const (
	flagFeeInside = 1 << (4 + iota)
	flagWasHeld
	flagManual
	flagTurns
	flagPart
	flagFeeOnStatement
	flagShifts
	// The event's assumptions follow the last flag.
	assumedShift = 4 + iota
)

func figuresOf(e *ledger.Event) [4]*ledger.Figure {
	return [...]*ledger.Figure{&e.Amount, &e.Fee, &e.Net, &e.Settled}
}

func flagIf(set bool, flag uint64) uint64 {
	if set {
		return flag
	}
	return 0
}

// PackEvents appends an operation's events, and their arrivals, as the books store them.
func PackEvents(buffer []byte, events []ledger.Event, arrivals []Arrival) []byte {
	w := Packer{Bytes: buffer}
	w.Uint(uint64(len(events)))
	for i := range events {
		e := &events[i]
		w.Uint(uint64(arrivals[i].Position))
		w.Int(int64(arrivals[i].Copies))
		w.Uint(e.Digest)

		flags := flagIf(e.FeeInside, flagFeeInside) | flagIf(e.WasHeld, flagWasHeld) | flagIf(e.Manual, flagManual) |
			flagIf(e.Part, flagPart) | flagIf(e.FeeOnStatement, flagFeeOnStatement) | uint64(e.Assumed)<<assumedShift
		for bit, figure := range figuresOf(e) {
			flags |= flagIf(figure.Given, 1<<bit)
		}
		turns, shifts := arrivals[i].Turns, arrivals[i].Shifts
		w.Uint(flags | flagIf(len(turns) > 0, flagTurns) | flagIf(len(shifts) > 0, flagShifts))
		if len(shifts) > 0 {
			w.Uint(uint64(len(shifts)))
			for _, shift := range shifts {
				w.Uint(uint64(shift.Position))
				w.Int(int64(shift.By))
			}
		}
		if len(turns) > 0 {
			w.Uint(uint64(len(turns)))
			for _, turn := range turns {
				w.Uint(uint64(turn))
			}
		}
		for _, figure := range figuresOf(e) {
			if figure.Given {
				w.Int(int64(figure.Value))
			}
		}
		for _, instant := range [...]ledger.Instant{e.At, e.HeldAt, e.Deadline} {
			w.Int(int64(instant))
		}
		for _, text := range [...]string{string(e.Step), e.Wallet, string(e.Cause), string(e.Against), e.Original, e.EndToEndID, e.Reference, e.Detail} {
			w.Text(text)
		}
		w.Uint(uint64(len(e.Shares)))
		for _, share := range e.Shares {
			w.Text(share.Wallet)
			w.Int(int64(share.Amount))
		}
	}
	return w.Bytes
}

// UnpackEvents reads what PackEvents wrote. The results share no memory with packed.
func UnpackEvents(packed []byte) ([]ledger.Event, []Arrival, error) {
	r := NewUnpacker(packed)
	events := make([]ledger.Event, r.Count())
	arrivals := make([]Arrival, len(events))
	for i := range events {
		e := &events[i]
		arrivals[i] = Arrival{Position: Position(r.Uint()), Copies: int(r.Int())}
		e.Digest = r.Uint()

		flags := r.Uint()
		if flags&flagShifts != 0 {
			for range r.Count() {
				arrivals[i].Shifts = append(arrivals[i].Shifts, Shift{Position(r.Uint()), time.Duration(r.Int())})
			}
		}
		if flags&flagTurns != 0 {
			for range r.Count() {
				arrivals[i].Turns = append(arrivals[i].Turns, Position(r.Uint()))
			}
		}
		e.FeeInside, e.WasHeld, e.Manual = flags&flagFeeInside != 0, flags&flagWasHeld != 0, flags&flagManual != 0
		e.Part, e.FeeOnStatement, e.Assumed = flags&flagPart != 0, flags&flagFeeOnStatement != 0, ledger.Assumption(flags>>assumedShift)
		for bit, figure := range figuresOf(e) {
			if flags&(1<<bit) != 0 {
				*figure = ledger.Given(ledger.Money(r.Int()))
			}
		}
		e.At, e.HeldAt, e.Deadline = ledger.Instant(r.Int()), ledger.Instant(r.Int()), ledger.Instant(r.Int())
		e.Step, e.Wallet, e.Cause, e.Against = ledger.Step(r.Text()), r.Text(), ledger.Cause(r.Text()), ledger.Account(r.Text())
		e.Original, e.EndToEndID, e.Reference, e.Detail = r.Text(), r.Text(), r.Text(), r.Text()
		for range r.Count() {
			e.Shares = append(e.Shares, ledger.Share{Wallet: r.Text(), Amount: ledger.Money(r.Int())})
		}
	}
	return events, arrivals, r.Finish()
}
