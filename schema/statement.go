package schema

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/lastro-ledger/lastro/ledger"
)

// MaxStatementLines is the most lines that one statement may have.
const MaxStatementLines = 2_000_000

// StatementReader is a Provider whose API gives statements as JSON.
type StatementReader interface {
	// ReadStatement reads one page, an array of pages, or an array of lines.
	ReadStatement(data []byte) (Statement, error)
}

// Statement is what one outside file or API answer says: a wallet's or a bank
// account's movements, or a shop's orders.
type Statement struct {
	// From and To are the period that it states, or zero where it states none.
	From ledger.Day `json:"from,omitempty"`
	To   ledger.Day `json:"to,omitempty"`
	// Lines are oldest first.
	Lines    []Line          `json:"lines,omitempty"`
	Balances []StatedBalance `json:"balances,omitempty"`
	// Unpaid are the orders that it lists as not paid. Each has only its number, reference and status.
	Unpaid []Line `json:"unpaid,omitempty"`
	Form   Form   `json:"form,omitzero"`
}

// Line is one movement on a statement, or one order.
type Line struct {
	// Number is the line or row in its file, from 1.
	Number int        `json:"line,omitempty"`
	Day    ledger.Day `json:"date"`
	// IDIsIdentity is set where the ID alone says whether two lines are the same one.
	IDIsIdentity bool `json:"id_is_identity,omitempty"`
	// At is zero when the file gives only a date.
	At ledger.Instant `json:"at,omitempty"`
	// Amount is the signed change in the balance, fee included. For an order it is what the payer owed.
	Amount ledger.Money `json:"amount"`
	// Gross and Fee are unsigned.
	Gross        ledger.Figure `json:"gross,omitzero"`
	Fee          ledger.Figure `json:"fee,omitzero"`
	BalanceAfter ledger.Figure `json:"balance_after,omitzero"`
	Description  string        `json:"description"`

	// ID is the file's own id for the line. It may be an operation's id, and need not be unique.
	ID string `json:"id,omitempty"`
	// OperationID is set only where the file says that it is the provider's id for the operation.
	OperationID string `json:"operation_id,omitempty"`
	EndToEndID  string `json:"end_to_end_id,omitempty"`
	// Reference is the merchant's own: an order number, say.
	Reference string `json:"reference,omitempty"`
	// Type and Status are the file's own words, where it has such columns.
	Type   string `json:"type,omitempty"`
	Status string `json:"status,omitempty"`
	// Kind is set where an API's type says what the line is, so that its words need not. A fee's is ledger.Correction.
	Kind ledger.Kind `json:"kind,omitempty"`
	// FeeOf is set where that type says that the line is the fee for a kind of operation, charged or given back.
	FeeOf ledger.Kind `json:"fee_of,omitempty"`
}

// ByTime orders lines by their days and times.
func ByTime(a, b Line) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.At, b.At)) }

// StatedBalance is what the outside says a balance was at an instant, inclusive.
type StatedBalance struct {
	At        ledger.Instant `json:"at"`
	Available ledger.Money   `json:"available"`
	Held      ledger.Figure  `json:"held,omitzero"`
	// Blocked is the part of Available that the provider has blocked with no event and no line.
	Blocked ledger.Money `json:"blocked,omitzero"`
	// Moved is set only on a balance read from an API: the latest time at which it may have last changed.
	Moved ledger.Instant `json:"moved,omitempty"`
}

// LineKey says whether two lines of one wallet or account are the same line.
// Keys are stored, so the way they are made must never change.
type LineKey [16]byte

// Keys returns each line's key. A file saved again, or one that overlaps it, gives the
// same keys for the same lines. Identical lines in one file differ by their occurrence.
func (s Statement) Keys() []LineKey {
	keys := make([]LineKey, len(s.Lines))
	var hashing sync.WaitGroup
	for core, cores := 0, runtime.GOMAXPROCS(0); core < cores; core++ {
		hashing.Go(func() {
			var content []byte
			for i := len(keys) * core / cores; i < len(keys)*(core+1)/cores; i++ {
				content = s.Lines[i].appendIdentity(content[:0])
				keys[i] = keyOf(content)
			}
		})
	}
	hashing.Wait()

	occurrences := make(map[LineKey]uint32, len(s.Lines))
	for i, key := range keys {
		if line := &s.Lines[i]; !line.IDIsIdentity {
			earlier := occurrences[key]
			if occurrences[key] = earlier + 1; earlier > 0 {
				keys[i] = keyOf(binary.BigEndian.AppendUint32(line.appendIdentity(nil), earlier))
			}
		}
	}
	return keys
}

func keyOf(content []byte) LineKey {
	sum := sha256.Sum256(content)
	return LineKey(sum[:len(LineKey{})])
}

// appendIdentity leaves out what differs between two exports of one line: its row,
// the running balance, its status, and whatever a spreadsheet rewrites on saving.
func (l *Line) appendIdentity(content []byte) []byte {
	if l.IDIsIdentity {
		return append(append(content, 'I'), l.ID...)
	}
	content = append(content, 'C')
	content = binary.AppendVarint(content, int64(l.Day))
	content = binary.AppendVarint(content, int64(l.Amount))

	// The time only tells apart lines that have no id. Spreadsheets drop its seconds.
	minute := int64(l.At) / time.Minute.Microseconds()
	for _, id := range [...]string{l.ID, l.OperationID, l.EndToEndID, l.Reference} {
		if id = strings.TrimLeft(id, "0"); id != "" {
			minute = 0
		}
		content = appendDurable(content, id, "-_/")
	}
	content = binary.AppendVarint(content, minute)
	return appendDurable(content, l.Description, "")
}

// appendDurable keeps what survives a wrong encoding and a change of case or spacing:
// ASCII letters and digits, and the given marks. A zero byte ends the text.
func appendDurable(content []byte, text, marks string) []byte {
	for _, c := range []byte(norm.NFC.String(text)) {
		switch {
		case 'A' <= c && c <= 'Z':
			content = append(content, c-'A'+'a')
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', strings.IndexByte(marks, c) >= 0:
			content = append(content, c)
		}
	}
	return append(content, 0)
}
