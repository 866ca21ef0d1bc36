// Package backup copies the log to self-verifying files and restores it from them.
// docs/backup.md describes the format.
package backup

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/lastro-ledger/lastro/schema"
)

const (
	magic      = "lastro backup 1\n"
	bufferSize = 256 << 10
)

// ErrDamaged means that a backup file is not as it was written.
var ErrDamaged = errors.New("the backup is damaged or cut off; use another copy of it")

// Point is a place in one particular log: a message's sequence and digest.
// The zero Point is the start of any log.
type Point struct {
	Sequence uint64
	Digest   [sha256.Size]byte
}

// Summary describes a backup: the messages after one point, through another.
type Summary struct {
	After, Through Point
	Records        int
	// Position is that of the last record, or 0 when there is none.
	Position schema.Position
}

// add decodes a message, so that no backup vouches for a damaged frame.
func (s *Summary) add(frames *schema.FrameDecoder, message schema.Message) error {
	records, err := frames.Records(message)
	if err != nil {
		return err
	}
	s.Records += len(records)
	s.Position = records[len(records)-1].Position
	return nil
}

type header struct {
	After, Through Point
}

type messageHeader struct {
	Decision bool
	Length   uint32
}

// Write copies the log from just after a point to where it ends now. Appends may go on meanwhile.
func Write(ctx context.Context, file io.Writer, log schema.Log, after Point) (Summary, error) {
	end, err := log.End(ctx)
	if err != nil {
		return Summary{}, err
	}
	if found, err := pointAt(ctx, log, min(after.Sequence, end)); err != nil {
		return Summary{}, err
	} else if found != after {
		return Summary{}, fmt.Errorf("the log does not hold message %d as the previous backup has it: "+
			"that backup is another ledger's, or the log has lost records", after.Sequence)
	}
	var frames schema.FrameDecoder
	summary := Summary{After: after}
	if summary.Through, err = pointAt(ctx, log, end); err != nil {
		return Summary{}, err
	}

	checksum := sha256.New()
	w := bufio.NewWriterSize(io.MultiWriter(file, checksum), bufferSize) // remembers the first failed write
	_, _ = w.WriteString(magic)
	_ = binary.Write(w, binary.BigEndian, header{summary.After, summary.Through})
	for message, err := range log.Read(ctx, after.Sequence+1, end) {
		if err == nil {
			err = summary.add(&frames, message)
		}
		if err != nil {
			return Summary{}, err
		}
		_ = binary.Write(w, binary.BigEndian, messageHeader{message.Decision, uint32(len(message.Data))})
		if _, err := w.Write(message.Data); err != nil {
			return Summary{}, err
		}
	}
	if err := w.Flush(); err != nil {
		return Summary{}, err
	}
	_, err = file.Write(checksum.Sum(nil))
	return summary, err
}

func pointAt(ctx context.Context, log schema.Log, sequence uint64) (Point, error) {
	for message, err := range log.Read(ctx, max(sequence, 1), sequence) {
		return Point{message.Sequence, message.Digest()}, err
	}
	return Point{}, nil
}

// read visits each message. Only a nil error at the end vouches for them.
func read(file io.Reader, visit func(schema.Message) error) (Summary, error) {
	checksum := sha256.New()
	buffered := bufio.NewReaderSize(file, bufferSize)
	if start, err := buffered.Peek(len(magic)); err != nil && !errors.Is(err, io.EOF) {
		return Summary{}, err
	} else if string(start) != magic {
		return Summary{}, errors.New("not a backup that this Lastro can read; give a file that lastro backup wrote")
	}
	r := io.TeeReader(buffered, checksum)
	var start struct {
		Magic  [len(magic)]byte
		Header header
	}
	if err := binary.Read(r, binary.BigEndian, &start); err != nil {
		return Summary{}, cutOff(err)
	}

	var frames schema.FrameDecoder
	summary := Summary{After: start.Header.After, Through: start.Header.Through}
	for sequence := summary.After.Sequence; sequence < summary.Through.Sequence; sequence++ {
		message, err := readMessage(r, sequence+1)
		if err != nil {
			return Summary{}, err
		}
		if err := summary.add(&frames, message); errors.Is(err, schema.ErrNewerFormat) {
			return Summary{}, err
		} else if err != nil {
			return Summary{}, fmt.Errorf("message %d: %w", message.Sequence, ErrDamaged)
		}
		if err := visit(message); err != nil {
			return Summary{}, err
		}
	}
	rest, err := io.ReadAll(io.LimitReader(buffered, sha256.Size+1))
	if err == nil && !bytes.Equal(rest, checksum.Sum(nil)) {
		err = ErrDamaged
	}
	return summary, err
}

func readMessage(r io.Reader, sequence uint64) (schema.Message, error) {
	var h messageHeader
	if err := binary.Read(r, binary.BigEndian, &h); err != nil {
		return schema.Message{}, cutOff(err)
	}
	if h.Length > schema.MaxMessageBytes {
		return schema.Message{}, fmt.Errorf("message %d: %w", sequence, ErrDamaged)
	}
	message := schema.Message{Sequence: sequence, Decision: h.Decision, Data: make([]byte, h.Length)}
	_, err := io.ReadFull(r, message.Data)
	return message, cutOff(err)
}

func cutOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrDamaged
	}
	return err
}
