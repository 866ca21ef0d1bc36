package schema

import (
	"bytes"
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
	// MaxOperations is more than a body of the largest size can hold of real ones.
	MaxOperations = 10_000
	// MaxShares is ten times what a provider documents.
	MaxShares = 100
	// MaxTextBytes bounds an id. Longer free text is cut there.
	MaxTextBytes = 256
)

// BareList is the field under which a provider that batches finds a body that is only a list.
const BareList = ""

// ErrUnknownEvent is what a provider returns for an event that it does not know how to book.
var ErrUnknownEvent = errors.New("unknown event")

var errNotAnObject = errors.New("the body is not a JSON object, or nests too deeply")

// KeyedEvent is an event with the key of its operation.
type KeyedEvent struct {
	Key   ledger.Key
	Event ledger.Event
	// Undated is set where the event's time is that of its delivery's receipt, for want of its own.
	Undated bool
}

// Digest returns a body's ledger.Event digest.
func Digest(body []byte) uint64 {
	sum := sha256.Sum256(body)
	return binary.BigEndian.Uint64(sum[:])
}

// ReadEvent fills an empty event from an operation's object, leaving out what the record knows: the source and the
// default environment. For an event that it cannot book it returns ErrUnknownEvent, with the name as the event's detail.
type ReadEvent func(operation Object, keyed *KeyedEvent) error

// Operations gathers those of one payload. Each is read by itself, so one that is wrong costs the others nothing.
type Operations struct{ listed []listedOperation }

type listedOperation struct {
	object Object
	read   ReadEvent
}

// Add lists an operation.
func (o *Operations) Add(operation Object, read ReadEvent) {
	o.listed = append(o.listed, listedOperation{operation, read})
}

// PayloadReader turns deliveries into events. It reuses memory, so each goroutine needs its own,
// and what it returns is good until its next use.
type PayloadReader struct {
	parser     fastjson.Parser
	arena      fastjson.Arena
	operations Operations
	events     []KeyedEvent
	err        error
	texts      strings.Builder
	// received is when the delivery being read came.
	received   ledger.Instant
	bodyDigest [sha256.Size]byte
}

// BodyDigest returns the SHA-256 of the last body that Read was given.
func (r *PayloadReader) BodyDigest() [sha256.Size]byte { return r.bodyDigest }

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

// Read returns a delivery's events, at least one, and never fails: what cannot be booked becomes a note that says why.
// The provider is nil when the record names one that this program does not know.
func (r *PayloadReader) Read(provider Provider, delivery *Record) []KeyedEvent {
	r.list(provider, delivery.Body)
	return r.readListed(delivery)
}

// list has the provider name a body's operations. A body that has none, or cannot be taken apart, is one.
func (r *PayloadReader) list(provider Provider, body []byte) {
	r.operations.listed = r.operations.listed[:0]
	payload, err := r.Payload(provider, body)
	if err == nil {
		provider.Read(payload, &r.operations)
		err = r.err
	}
	if len(r.operations.listed) > MaxOperations {
		err = fmt.Errorf("the body has more than %d operations", MaxOperations)
	}
	if err != nil || len(r.operations.listed) == 0 {
		r.operations.listed = r.operations.listed[:0]
		r.operations.Add(Object{reader: r}, func(Object, *KeyedEvent) error { return err })
	}
}

func (r *PayloadReader) readListed(delivery *Record) []KeyedEvent {
	r.events, r.received, r.bodyDigest = r.events[:0], delivery.At, sha256.Sum256(delivery.Body)
	digest := binary.BigEndian.Uint64(r.bodyDigest[:])
	for i, operation := range r.operations.listed {
		r.events, r.err = append(r.events, KeyedEvent{}), nil
		keyed := &r.events[i]
		err := operation.read(operation.object, keyed)
		err = cmp.Or(err, checkShares(keyed.Event.Shares), r.err)

		keyed.Key.Source = delivery.Source
		keyed.Key.Environment = cmp.Or(keyed.Key.Environment, delivery.Environment, ledger.Production)
		keyed.Undated, keyed.Event.At = keyed.Event.At == 0, cmp.Or(keyed.Event.At, delivery.At)
		keyed.Event.Digest = digest + uint64(i)
		switch {
		case errors.Is(err, ErrUnknownEvent):
			*keyed = keyed.Note(ledger.Unrecognised, keyed.Event.Detail)
		case err != nil:
			*keyed = keyed.Note(ledger.Unreadable, err.Error())
		case keyed.Key.ID == "":
			*keyed = keyed.Note(ledger.Noted, "an event that moves no money and names no operation")
		}
	}
	return r.events
}

func checkShares(shares []ledger.Share) error {
	var shared ledger.Money
	for _, share := range shares {
		shared += share.Amount.Abs()
	}
	if shared > ledger.MaxAmount {
		return fmt.Errorf("its shares together are %w", ledger.ErrTooLarge)
	}
	return nil
}

// ObjectsOf returns a way to find the object that a delivery has for each of its operations.
func (r *PayloadReader) ObjectsOf(provider Provider, delivery *Record) func(ledger.Key) Object {
	if r.list(provider, delivery.Body); len(r.operations.listed) == 1 {
		return func(ledger.Key) Object { return r.operations.listed[0].object } // which spares reading it
	}
	objects := map[ledger.Key]Object{}
	for i, keyed := range r.readListed(delivery) {
		objects[keyed.Key] = cmp.Or(objects[keyed.Key], r.operations.listed[i].object)
	}
	return func(key ledger.Key) Object { return cmp.Or(objects[key], Object{reader: r}) }
}

// Payload is Parse for a provider's delivery, which may also be a bare list or an empty probe.
func (r *PayloadReader) Payload(provider Provider, body []byte) (Object, error) {
	if provider == nil {
		return Object{}, errors.New("its provider is unknown")
	}
	switch value := r.parse(body); {
	case value == nil && provider.Profile().Probes && len(bytes.TrimSpace(body)) == 0:
		return Object{reader: r}, nil
	case value != nil && value.Type() == fastjson.TypeArray && provider.Profile().Batches:
		r.arena.Reset()
		wrapped := r.arena.NewObject()
		wrapped.Set(BareList, value)
		return r.top(wrapped)
	default:
		return r.top(value)
	}
}

// Parse returns a body's top object.
func (r *PayloadReader) Parse(body []byte) (Object, error) { return r.top(r.parse(body)) }

// parse returns nil for what is not JSON. The parser's own error quotes the body, which may hold personal data.
func (r *PayloadReader) parse(body []byte) *fastjson.Value {
	r.err = nil
	value, _ := r.parser.ParseBytes(body)
	return value
}

func (r *PayloadReader) top(value *fastjson.Value) (Object, error) {
	if value == nil || value.Type() != fastjson.TypeObject {
		return Object{}, errNotAnObject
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
