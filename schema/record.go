// Package schema defines what is on the wire and on disk: the log's records and frames,
// the books' SQL, and what a provider must supply.
package schema

import (
	"github.com/lastro-ledger/lastro/ledger"
)

// MaxDeliveryBytes is the largest webhook body that ingest accepts.
const MaxDeliveryBytes = 1 << 20

// Kind says what a record's body holds. Kinds are stored: never rename one.
type Kind string

// KindDelivery is a provider's webhook. Every other kind is made by a person, or with a token.
const KindDelivery Kind = "delivery"

// Record is one item in the log.
type Record struct {
	Kind Kind
	// At is when ingest received the delivery, or when the person acted.
	At ledger.Instant

	// ID makes a person's record count once however often it is published.
	ID     string
	Author string

	// Source, Provider and Environment are a delivery's settings at the time it came,
	// so that the books never depend on the configuration file.
	Source      string
	Provider    string
	Environment ledger.Environment
	// SecretID names the secret that verified a delivery, or else its client's certificate; see Secret.ID.
	SecretID string
	Headers  Headers

	// Body is a delivery's bytes exactly as received, or a person's record as JSON.
	Body []byte
}

// appendHeader writes everything but the body.
func (r *Record) appendHeader(buffer []byte) []byte {
	w := Packer{Bytes: buffer}
	w.Text(string(r.Kind))
	w.Int(int64(r.At))
	w.Text(r.ID)
	w.Text(r.Author)
	w.Text(r.Source)
	w.Text(r.Provider)
	w.Text(string(r.Environment))
	w.Text(r.SecretID)
	w.Text(string(r.Headers))
	return w.Bytes
}

// ParseHeader reads a record's stored header. The result has no body.
func ParseHeader(header []byte) (Record, error) {
	r := NewUnpacker(header)
	record := Record{
		Kind:        Kind(r.Text()),
		At:          ledger.Instant(r.Int()),
		ID:          r.Text(),
		Author:      r.Text(),
		Source:      r.Text(),
		Provider:    r.Text(),
		Environment: ledger.Environment(r.Text()),
		SecretID:    r.Text(),
		Headers:     Headers(r.Text()),
	}
	return record, r.Finish()
}

// StoredRecord is a record as read back from the log.
type StoredRecord struct {
	Record
	Position Position
	// Appended is when the record's frame went into the log.
	Appended ledger.Instant
	// Header is the stored bytes of everything but the body. Proofs hash these, never a re-encoding.
	Header []byte
}
