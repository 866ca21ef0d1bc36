package search

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

// A second index says which of the log's messages may mention a CPF or a CNPJ, in any field. It is only ever added to.

// documentsSuffix goes after the name of the books' file. Raise its number with any change to what is stored.
const documentsSuffix = "-documents-2"

const documentsSQL = `CREATE TABLE IF NOT EXISTS runs (
	first    INTEGER PRIMARY KEY, -- the sequence of its first message
	last     INTEGER NOT NULL,
	digest   BLOB    NOT NULL, -- of that message, which ties the run to one history
	mentions BLOB    NOT NULL, -- for each: the start of the document's keyed hash, and its message's place in the run
	seal     BLOB    NOT NULL  -- an HMAC of the rest, which another key or any damage fails
)`

const (
	// A run ends at either of these. The messages after the last are few enough to read.
	runMessages = 4096
	runBytes    = 2 << 20

	documentHashSize = 4
	mentionSize      = documentHashSize + 2
)

// run is the mentions in some consecutive messages.
type run struct {
	first, last            uint64
	digest, mentions, seal []byte
}

func (k key) sealOf(r *run) []byte {
	mac := hmac.New(sha256.New, k)
	mac.Write(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, r.first), r.last))
	mac.Write(r.digest)
	mac.Write(r.mentions)
	return mac.Sum(nil)
}

// hasherOf gives each run a key that no other run and no segment has.
func (k key) hasherOf(r *run) hasher { return k.hasher(-int64(r.first)) }

// Mentioning returns, in order, the messages that may have one of the documents, and the last message that it answers for.
func (x Index) Mentioning(ctx context.Context, view *books.View, documents []string) (sequences []uint64, through uint64, err error) {
	err = x.open(ctx, view, documentsSuffix, func(s *session) error {
		sequences, through = nil, 0
		if err := s.addRuns(); err != nil {
			return err
		}
		for r, err := range sqlite.Each(ctx, s.store.conn, scanRun, "SELECT * FROM runs WHERE last <= ? ORDER BY first", view.Position.Sequence()) {
			if err != nil {
				return err
			}
			if r.first != through+1 {
				return errAltered
			}
			if err := s.checkRun(&r); err != nil {
				return err
			}
			through = r.last
			for _, document := range documents {
				sequences = append(sequences, r.find(s.key.hasherOf(&r).sum(wholeDocument, document)[:documentHashSize])...)
			}
		}
		return nil
	})
	slices.Sort(sequences)
	return slices.Compact(sequences), through, err
}

func scanRun(rows *sql.Rows) (r run, err error) {
	return r, rows.Scan(&r.first, &r.last, &r.digest, &r.mentions, &r.seal)
}

func (r *run) find(hash []byte) (sequences []uint64) {
	for from := 0; ; from++ {
		offset := bytes.Index(r.mentions[from:], hash)
		if offset < 0 {
			return sequences
		}
		if from += offset; from%mentionSize == 0 {
			sequences = append(sequences, r.first+uint64(binary.BigEndian.Uint16(r.mentions[from+documentHashSize:])))
		}
	}
}

// addRuns stores every whole run that the view has and the index lacks. Two processes that do so at once write the same rows.
func (s *session) addRuns() error {
	if err := s.store.exec(documentsSQL); err != nil {
		return err
	}
	// Another process may be ahead of the view, and its runs are then made again to no effect.
	last, err := sqlite.First(sqlite.Each(s.ctx, s.store.conn, scanRun, "SELECT * FROM runs WHERE last <= ? ORDER BY first DESC LIMIT 1", s.view.Position.Sequence()))
	if err == nil {
		err = s.checkRun(&last)
	}
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	var frames schema.FrameDecoder
	var waiting []schema.Message
	size, end := 0, s.view.Position.Sequence()
	for message, err := range s.Log.Read(s.ctx, last.last+1, end) {
		if err != nil {
			return err
		}
		if waiting, size = append(waiting, message), size+len(message.Data); len(waiting) < runMessages && size < runBytes {
			continue
		}
		r, err := s.runOf(&frames, waiting)
		if err == nil {
			err = s.store.exec("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?)", r.first, r.last, r.digest, r.mentions, r.seal)
		}
		if err != nil {
			return err
		}
		waiting, size = waiting[:0], 0
		s.Progress.Report(message.Sequence, end)
	}
	if end-last.last > uint64(len(waiting)) {
		s.Progress.Report(end, end)
	}
	return nil
}

// checkRun fails unless a run is intact, and of the history that the books have.
func (s *session) checkRun(r *run) error {
	digest, err := s.view.FrameDigests(r.last, r.last)
	if err == nil && (!bytes.Equal(digest, r.digest) || !hmac.Equal(r.seal, s.key.sealOf(r))) {
		return errAltered
	}
	return err
}

func (s *session) runOf(frames *schema.FrameDecoder, messages []schema.Message) (run, error) {
	last := messages[len(messages)-1]
	digest := last.Digest()
	r := run{first: messages[0].Sequence, last: last.Sequence, digest: digest[:books.FrameDigestBytes], mentions: []byte{}}
	people := s.key.hasherOf(&r)
	for place, message := range messages {
		records, err := frames.Records(message)
		if err != nil {
			return r, err
		}
		seen := map[string]bool{}
		for i := range records {
			for _, text := range [...][]byte{records[i].Body, []byte(records[i].Headers)} {
				for document := range ledger.DocumentsIn(text) {
					if !seen[document] {
						seen[document] = true
						r.mentions = binary.BigEndian.AppendUint16(append(r.mentions, people.sum(wholeDocument, document)[:documentHashSize]...), uint16(place))
					}
				}
			}
		}
	}
	r.seal = s.key.sealOf(&r)
	return r, nil
}
