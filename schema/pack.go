package schema

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed means that stored bytes do not hold the fields they should.
var ErrMalformed = errors.New("malformed bytes")

// Packer writes the two field types of Lastro's binary formats: varints, and byte strings led by their length.
type Packer struct{ Bytes []byte }

// Uint writes an unsigned varint.
func (p *Packer) Uint(n uint64) { p.Bytes = binary.AppendUvarint(p.Bytes, n) }

// Int writes a zig-zag varint.
func (p *Packer) Int(n int64) { p.Bytes = binary.AppendVarint(p.Bytes, n) }

// Text writes a string led by its length.
func (p *Packer) Text(text string) {
	p.Uint(uint64(len(text)))
	p.Bytes = append(p.Bytes, text...)
}

// Blob writes bytes led by their length.
func (p *Packer) Blob(blob []byte) {
	p.Uint(uint64(len(blob)))
	p.Bytes = append(p.Bytes, blob...)
}

// Unpacker reads what a Packer wrote. After a bad field it returns zeros, and Finish reports it.
type Unpacker struct {
	data   []byte
	text   string // data as a string, made once so that every Text shares one allocation
	offset int
	failed bool
}

// NewUnpacker reads from data.
func NewUnpacker(data []byte) Unpacker { return Unpacker{data: data} }

// Uint reads an unsigned varint.
func (u *Unpacker) Uint() uint64 {
	n, size := binary.Uvarint(u.data[u.offset:])
	u.advance(size)
	return n
}

// Int reads a zig-zag varint.
func (u *Unpacker) Int() int64 {
	n, size := binary.Varint(u.data[u.offset:])
	u.advance(size)
	return n
}

func (u *Unpacker) advance(size int) {
	if size <= 0 {
		u.fail()
		return
	}
	u.offset += size
}

func (u *Unpacker) fail() { u.failed, u.offset = true, len(u.data) }

// Count reads a length, which can never exceed the bytes that are left.
func (u *Unpacker) Count() int {
	n := u.Uint()
	if n > uint64(len(u.data)-u.offset) {
		u.fail()
		return 0
	}
	return int(n)
}

// Blob reads bytes without copying them.
func (u *Unpacker) Blob() []byte {
	length := u.Count()
	u.offset += length
	return u.data[u.offset-length : u.offset : u.offset]
}

// Text reads a string.
func (u *Unpacker) Text() string {
	if u.text == "" {
		u.text = string(u.data)
	}
	length := u.Count()
	u.offset += length
	return u.text[u.offset-length : u.offset]
}

// Finish returns ErrMalformed unless every field was whole and nothing is left over.
func (u *Unpacker) Finish() error {
	if u.failed || u.offset != len(u.data) {
		return ErrMalformed
	}
	return nil
}

// More reports whether anything is left to read.
func (u *Unpacker) More() bool { return u.offset < len(u.data) }
