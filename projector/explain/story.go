package explain

import (
	"cmp"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Story is all that the ledger knows about a reference. Its lists are never nil.
// Other people's text is as they wrote it, for whatever shows it to mask. Only a counterpart's document
// is masked already, since no later step could tell what it is.
type Story struct {
	Reference string          `json:"reference"`
	Position  schema.Position `json:"position"`
	// Operations are those that the reference names, then those related to them.
	Operations []Operation `json:"operations"`
	// Lines are the imported lines that carry the reference or a name of one of the operations.
	Lines []Line `json:"lines"`
	// Decisions are those that bear on any of the above, oldest first.
	Decisions []books.Decision `json:"decisions"`
	// Cut says that Explainer.Most left some out.
	Cut bool `json:"cut,omitempty"`
}

// Rows returns those of the story's operations.
func (s *Story) Rows() []int64 {
	rows := make([]int64, len(s.Operations))
	for i := range s.Operations {
		rows[i] = s.Operations[i].Row
	}
	return rows
}

// Relation says why an operation is in a story.
type Relation string

// The relations.
const (
	// Named is an operation that the reference itself names.
	Named Relation = "named"
	// Original is the payment or withdrawal from which a named operation takes.
	Original Relation = "original"
	// Claim is a refund, dispute or reversal of another operation in the story.
	Claim Relation = "claim"
)

// Operation is one operation's part of a story.
type Operation struct {
	ledger.Key
	ledger.Names
	Relation Relation `json:"relation"`
	// State is empty when every event was voided or undone.
	State    ledger.Step    `json:"state"`
	Wallet   string         `json:"wallet"`
	At       ledger.Instant `json:"at"`
	Amount   ledger.Money   `json:"amount" doc:"Its principal. For a dispute that blocked nothing, what it lost or else the disputed payment's amount; zero if nothing says"`
	Held     ledger.Money   `json:"held"`
	Deadline ledger.Instant `json:"deadline,omitempty"`
	Detail   string         `json:"detail,omitempty"`

	Unheld bool              `json:"blocked_nothing,omitempty" doc:"Set for a dispute for which no money is known to have been held"`
	Lost   ledger.Money      `json:"lost,omitzero" doc:"What a lost dispute paid out"`
	Shares []ledger.Share    `json:"shares,omitempty" doc:"What a payment's split passed on. A share with no wallet went to one that is not known"`
	Fates  []ledger.Befallen `json:"fates,omitempty" doc:"What refunds, disputes and returns have done to it since it completed"`

	// Deliveries are in the order of the log, duplicates included.
	Deliveries   []Delivery    `json:"deliveries"`
	ManualEvents []ManualEvent `json:"stand_ins"`
	// Entries are in the order in which they were made, corrections included.
	Entries    []Entry     `json:"entries"`
	Exceptions []Exception `json:"exceptions"`

	// Row finds the operation in the view that told the story.
	Row int64 `json:"-"`
}

// Moment is one record on an operation's timeline, with the entries that it caused.
type Moment struct {
	Position     schema.Position
	Delivery     *Delivery
	ManualEvents []ManualEvent
	Entries      []Entry
}

// Timeline puts the operation's deliveries, manual events and entries in the order of the log.
func (o Operation) Timeline() (moments []*Moment) {
	at := func(position schema.Position) *Moment {
		i, found := slices.BinarySearchFunc(moments, position, func(m *Moment, p schema.Position) int { return cmp.Compare(m.Position, p) })
		if !found {
			moments = slices.Insert(moments, i, &Moment{Position: position})
		}
		return moments[i]
	}
	for _, delivery := range o.Deliveries {
		at(delivery.Position).Delivery = &delivery
	}
	for _, manual := range o.ManualEvents {
		m := at(manual.Position)
		m.ManualEvents = append(m.ManualEvents, manual)
	}
	for _, entry := range o.Entries {
		m := at(entry.Position)
		m.Entries = append(m.Entries, entry)
	}
	return moments
}

// Shared is the sum of the operation's shares.
func (o Operation) Shared() (sum ledger.Money) {
	for _, share := range o.Shares {
		sum += share.Amount
	}
	return sum
}

// Counterpart returns the first payer or payee that a delivery names.
func (o Operation) Counterpart() (counterpart schema.Counterpart) {
	for _, delivery := range o.Deliveries {
		counterpart = cmp.Or(counterpart, delivery.Counterpart)
	}
	return counterpart
}

// Delivery is one webhook as it reached the log.
type Delivery struct {
	Position schema.Position `json:"position"`
	Received ledger.Instant  `json:"received"`
	Provider string          `json:"provider"`
	// Step, At and Amount are what it says happened.
	Step   ledger.Step    `json:"step"`
	At     ledger.Instant `json:"at"`
	Amount ledger.Figure  `json:"amount,omitzero"`
	// DuplicateOf is the position of the first delivery with the same body, or zero for that one.
	DuplicateOf schema.Position `json:"duplicate_of,omitempty"`
	// VoidedBy is the id of the void that covers it, if one does.
	VoidedBy string `json:"disowned_by,omitempty"`
	SecretID string `json:"secret"`
	// Signature is the outcome of checking it now.
	Signature       providers.Signature   `json:"signature"`
	Authentication  schema.Authentication `json:"authentication" doc:"signature, token, certificate_and_token or certificate_and_pix_key. Only a signature covers the body"`
	OtherOperations int                   `json:"other_operations,omitempty" doc:"How many more its body holds"`
	Counterpart     schema.Counterpart    `json:"counterpart,omitzero"`
	// Digest is the body's SHA-256 in hex.
	Digest string `json:"sha256"`

	// Headers and Body are exactly as received, with nothing masked. Showing them is a deliberate step.
	Headers schema.Headers `json:"-"`
	Body    []byte         `json:"-"`
}

// ManualEvent is an event that a person's decision supplied.
type ManualEvent struct {
	Position schema.Position `json:"position"`
	Decision string          `json:"decision"`
	Step     ledger.Step     `json:"step"`
	At       ledger.Instant  `json:"at"`
	Amount   ledger.Figure   `json:"amount,omitzero"`
	// Stands is false once it was undone, or replaced by a delivery.
	Stands bool `json:"stands"`
}

// Entry is an entry with the rule that made it.
type Entry struct {
	ID string `json:"id"`
	// Movement names the rule, and Rule states it in English.
	Movement ledger.Movement `json:"movement"`
	Rule     string          `json:"rule"`
	// At is when the money moved; Position and Known are when the books learnt of it.
	At       ledger.Instant  `json:"at"`
	Position schema.Position `json:"position"`
	Known    ledger.Instant  `json:"known"`
	Booked   ledger.Day      `json:"booked"`
	// Reversal marks a correction, and Reverses is the id of the entry that it cancels.
	Reversal bool      `json:"reversal"`
	Reverses string    `json:"reverses,omitempty"`
	Postings []Posting `json:"postings"`
}

// Posting is one line of an entry. A debit is positive.
type Posting struct {
	ledger.Wallet
	Account ledger.Account `json:"account"`
	Amount  ledger.Money   `json:"amount"`
	Share   bool           `json:"share,omitempty" doc:"It is a wallet's share of a payment that another split"`
}

// Exception is an exception that an operation raises.
type Exception struct {
	ledger.Exception
	// Open is false once a person accepted it, or an opening balance explains it.
	Open bool `json:"open"`
}

// Line is an imported line, with the statement or list that it came from.
type Line struct {
	books.Line
	Subject schema.Subject `json:"subject"`
	File    string         `json:"file"`
}

func tellEntry(e *books.Entry) Entry {
	told := Entry{
		ID: e.ID(), Movement: e.Movement, Rule: rule(e.Movement),
		At: e.At, Position: e.Position, Known: e.Known, Booked: e.Booked, Reversal: e.Reversal,
	}
	for _, posting := range ledger.InChart(e.Postings) {
		// The rule posts first to the wallet that charged.
		share := e.Movement == ledger.PaymentReceived && posting.Account == ledger.Available && posting.Wallet != e.Postings[0].Wallet
		told.Postings = append(told.Postings, Posting{posting.Wallet, posting.Account, posting.Amount, share})
	}
	return told
}

func rule(movement ledger.Movement) string {
	switch movement {
	case ledger.OpeningAsserted:
		return "An opening balance brings in the asserted figures, less everything dated earlier."
	case ledger.PaymentReceived, ledger.DepositReceived:
		return "A payment or deposit credits its net, less any shares that a split sends to other wallets."
	case ledger.RefundPaid:
		return "A refund costs its amount and its fee. The payment's own fee stays spent."
	case ledger.WithdrawalPaid:
		return "A withdrawal pays out its net and its fee, from its hold or else from the available balance."
	case ledger.WithdrawalReturn:
		return "A withdrawal that comes back credits its net."
	case ledger.TransferSent:
		return "A sent transfer costs its amount and its fee."
	case ledger.TransferReceived:
		return "A received transfer credits its amount. The sender paid the fee."
	case ledger.HoldPlaced:
		return "A hold moves money out of the available balance until its outcome."
	case ledger.HoldReleased:
		return "A failed withdrawal, or a dispute won or cancelled, returns the hold, less any analysis fee."
	case ledger.DisputeLost:
		return "A lost dispute pays the payer and any fee out of the hold. The wallet keeps or covers the difference."
	case ledger.Corrected:
		return "A correction moves the available balance against the account that its author chose."
	case ledger.Reclassified:
		return "A change of owner makes what the wallet held the day before a debt to its seller, or ends that debt."
	}
	return ""
}
