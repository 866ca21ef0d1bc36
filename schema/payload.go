package schema

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/lastro-ledger/lastro/ledger"
)

// Limits on what a delivery's body may hold. Nesting is limited by the parser, to fastjson.MaxDepth.
const (
	// MaxShares is ten times what a provider documents.
	MaxShares = 100
	// MaxTextBytes bounds an id. Longer free text is cut there.
	MaxTextBytes = 256
)

// ErrUnknownEvent is what a provider returns for an event name that it does not know.
var ErrUnknownEvent = errors.New("unknown event")

// KeyedEvent is an event with the key of its operation.
type KeyedEvent struct {
	Key   ledger.Key
	Event ledger.Event
}

// Digest returns a body's ledger.Event digest.
func Digest(body []byte) uint64 {
	sum := sha256.Sum256(body)
	return binary.BigEndian.Uint64(sum[:])
}

// PayloadReader turns deliveries into events. It reuses memory, so each goroutine needs its own.
type PayloadReader struct {
	parser fastjson.Parser
	keyed  KeyedEvent
	err    error
	texts  strings.Builder
	// received is when the delivery being read came.
	received ledger.Instant
}

// keep copies text out of the parser's memory. Texts share blocks, which saves an allocation for each field.
func (r *PayloadReader) keep(text []byte) string {
	if r.texts.Cap()-r.texts.Len() < len(text) {
		r.texts.Reset()
		r.texts.Grow(max(len(text), 4<<10))
	}
	start := r.texts.Len()
	r.texts.Write(text)
	return r.texts.String()[start:]
}

// Read never fails: a delivery that cannot be booked becomes a note that says why.
// The provider is nil when the record names one that this program does not know.
func (r *PayloadReader) Read(provider Provider, delivery *Record) KeyedEvent {
	r.keyed, r.received = KeyedEvent{}, delivery.At
	keyed, err := &r.keyed, r.read(provider, delivery.Body)
	keyed.Key.Source = delivery.Source
	keyed.Key.Environment = cmp.Or(keyed.Key.Environment, delivery.Environment, ledger.Production)
	keyed.Event.At = cmp.Or(keyed.Event.At, delivery.At)
	keyed.Event.Digest = Digest(delivery.Body)

	switch {
	case errors.Is(err, ErrUnknownEvent):
		return keyed.Note(ledger.Unrecognised, keyed.Event.Detail)
	case err != nil:
		return keyed.Note(ledger.Unreadable, err.Error())
	case keyed.Key.ID == "":
		return keyed.Note(ledger.Noted, "an event that moves no money and names no operation")
	}
	return *keyed
}

func (r *PayloadReader) read(provider Provider, body []byte) error {
	if provider == nil {
		return errors.New("its provider is unknown")
	}
	root, err := r.Parse(body)
	if err != nil {
		return err
	}
	err = provider.Read(root, &r.keyed)
	var shared ledger.Money
	for _, share := range r.keyed.Event.Shares {
		shared += share.Amount.Abs()
	}
	if shared > ledger.MaxAmount {
		err = cmp.Or(err, fmt.Errorf("its shares together are %w", ledger.ErrTooLarge))
	}
	return cmp.Or(err, r.err)
}

// Parse returns a body's top object, which is good until the reader's next use.
func (r *PayloadReader) Parse(body []byte) (Object, error) {
	r.err = nil
	// The parser's own error quotes the body, which may hold personal data.
	value, err := r.parser.ParseBytes(body)
	if err != nil || value.Type() != fastjson.TypeObject {
		return Object{}, errors.New("the body is not a JSON object, or nests too deeply")
	}
	return Object{value.GetObject(), r}, nil
}

// Note returns the event as an operation of its own, one per distinct body, that books nothing.
func (k KeyedEvent) Note(step ledger.Step, detail string) KeyedEvent {
	id := hex.EncodeToString(binary.BigEndian.AppendUint64(nil, k.Event.Digest))
	return KeyedEvent{
		Key: ledger.Key{Source: k.Key.Source, Environment: k.Key.Environment, Kind: ledger.Note, ID: id},
		Event: ledger.Event{
			Step: step, At: k.Event.At, Detail: detail, Digest: k.Event.Digest,
			Reference: k.Key.ID, EndToEndID: k.Event.EndToEndID,
		},
	}
}
