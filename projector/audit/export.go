package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
)

// Export writes the file from which an auditor recomputes a closed month: every record up to
// the close's own, with the bodies that the month needs and only the digests of the rest.
func (s Signer) Export(ctx context.Context, to io.Writer, month ledger.Month) error {
	view, err := s.View(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	closes, err := view.ActiveDecisions(schema.KindClose)
	if err != nil {
		return err
	}
	c, closed := closingOf(closes, month)
	if !closed {
		return fmt.Errorf("%s is not closed; an audit file is of a closed month, so run `lastro close %[1]s` first", month)
	}
	needed, err := neededFor(ctx, s.Log, view, &c)
	if err != nil {
		return err
	}

	decisions, err := view.Decisions()
	if err != nil {
		return err
	}
	signed := slices.DeleteFunc(checkpointsIn(decisions), func(position schema.Position) bool { return position > c.Close.Position })
	file, err := newSealer(to, title{Format: auditFormat, Books: books.Version(), Closes: signed})
	if err != nil {
		return err
	}
	head, err := s.walk(ctx, view, c.Position, func(record *schema.StoredRecord, digest tlog.Hash) error {
		line := leafOf(record)
		ownList := isReviewList(record.Kind) && record.ID == c.Close.Lists.ID
		if !c.mustShow(record) && !needed.has(record) && !ownList {
			line.Body, line.Withheld = nil, &digest
		}
		return file.lines.Encode(&line)
	})
	if err != nil {
		return err
	}
	return file.seal(s, head)
}

// ExportChecked is Export, and then checks the file as an auditor will. It reports whether nothing differed.
func (s Signer) ExportChecked(ctx context.Context, file *os.File, month ledger.Month) (sound bool, err error) {
	if err := s.Export(ctx, file, month); err != nil {
		return false, err
	}
	keys, keysErr := s.Keys.Verifiers()
	if _, err := file.Seek(0, io.SeekStart); err != nil || keysErr != nil {
		return false, errors.Join(err, keysErr)
	}
	err = CheckExport(ctx, file, keys, nil, nil, func(found *Audit) error {
		sound = len(found.Differences) == 0
		return nil
	})
	return sound, err
}
