package audit

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"sync/atomic"

	"golang.org/x/mod/sumdb/note"

	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// Verifier checks a ledger without changing it.
type Verifier struct {
	Log schema.Log
	// BooksDir is the folder of the stored books. It need not exist.
	BooksDir string
	Secrets  []schema.Secret
	// Keys are the public keys that may have signed checkpoints.
	Keys []note.Verifier
	// Kept are checkpoints that were kept elsewhere.
	Kept     []string
	Progress projector.Progress
}

// Verification is what a check of a ledger found.
type Verification struct {
	// Head is as far as the log could be read.
	Head
	// Compared is set if there were books to compare, and BooksPosition is where they stood.
	Compared      bool
	BooksPosition schema.Position
	// Signatures are the providers'. Missing counts the unchecked ones by the id of their secret.
	Signatures Tally
	// Unsigned counts the deliveries of providers that sign nothing, by how their records say that they were authenticated.
	Unsigned map[schema.Authentication]int
	Missing  map[string]int
	Findings
}

// Verify reads the log once: to check its signatures and checkpoints, and to build scratch books that it
// compares with the stored ones, at the position where those stand. What it finds wrong is no error.
func (v Verifier) Verify(ctx context.Context) (Verification, error) {
	x := &examination{Log: v.Log, secrets: v.Secrets, history: newHistory(v.Keys), found: Verification{Missing: map[string]int{}, Unsigned: map[schema.Authentication]int{}}}
	for _, checkpoint := range v.Kept {
		x.addKept(checkpoint)
	}
	// The snapshot comes before the log's end is asked for, so a busy ledger's books are never ahead of it.
	stored, err := openStored(ctx, v.BooksDir)
	if err = x.Differences.addUnreadable(ctx, err); err != nil {
		return Verification{}, err
	}
	if stored != nil {
		defer stored.close()
	}
	if err := x.Differences.AddDamage(x.run(ctx, stored, v.Progress)); err != nil {
		return Verification{}, err
	}
	x.Differences.sort()
	x.found.Head, x.found.Findings = x.head(), x.Findings
	return x.found, nil
}

// examination is a log that examines its messages as a build reads them.
type examination struct {
	schema.Log
	// started is set by the first read. Later ones are the build's looking back for what a void covers.
	started atomic.Bool

	frames schema.FrameDecoder
	*history
	secrets []schema.Secret
	found   Verification

	// digests is nil where there are no books, and after the first message that they do not know.
	digests *digestCheck
}

func (x *examination) run(ctx context.Context, stored *storedBooks, progress projector.Progress) error {
	end, err := x.End(ctx)
	if err != nil {
		return err
	}
	built := end
	var beside *sql.Tx
	if stored != nil {
		x.digests, x.found.BooksPosition = &digestCheck{view: stored.view, last: stored.view.Position.Sequence()}, stored.view.Position
		built, beside = min(end, x.found.BooksPosition.Sequence()), stored.tx
		decisions, _ := stored.view.DecisionsOf(schema.KindClose) // only a hint
		x.expectCloses(decisions)
	}
	return projector.Scratch{Log: x, End: built, Progress: progress, Beside: beside}.With(ctx, func(*books.View) error {
		if err := x.finishLog(ctx, end); err != nil || stored == nil {
			return err
		}
		if end < x.found.BooksPosition.Sequence() {
			return &schema.DamageError{Sequence: end + 1, Detail: "the log stops short of there, but the books stand at " + x.found.BooksPosition.String()}
		}
		x.found.Compared = true
		return x.Differences.addUnreadable(ctx, stored.compare(ctx, &x.Differences))
	})
}

// finishLog examines whatever the build did not read, then settles the checkpoints.
func (x *examination) finishLog(ctx context.Context, end uint64) error {
	for _, err := range x.examined(ctx, x.last.Sequence()+1, end) {
		if err != nil {
			return err
		}
	}
	// A close follows the position of its checkpoint, so one that the books did not announce takes a second look.
	var unexpected schema.Position
	for _, c := range x.signed {
		if _, expected := x.heads[c.Position]; !expected && c.Position <= x.last {
			x.expect(c.Position)
			unexpected = max(unexpected, c.Position)
		}
	}
	again := history{heads: x.heads}
	for record, err := range schema.ReadRecords(ctx, x.Log, 0, unexpected) {
		if err != nil {
			return err
		}
		again.add(&record, bodyDigest(&record))
	}
	x.settle()
	return nil
}

// Read implements schema.Log.
func (x *examination) Read(ctx context.Context, from, to uint64) iter.Seq2[schema.Message, error] {
	if from != 1 || x.started.Swap(true) {
		return x.Log.Read(ctx, from, to)
	}
	return x.examined(ctx, from, to)
}

func (x *examination) examined(ctx context.Context, from, to uint64) iter.Seq2[schema.Message, error] {
	return func(yield func(schema.Message, error) bool) {
		for message, err := range x.Log.Read(ctx, from, to) {
			if err == nil {
				err = x.examine(message)
			}
			if !yield(message, err) || err != nil {
				return
			}
		}
	}
}

func (x *examination) examine(message schema.Message) error {
	var unseen error
	if x.digests != nil && message.Sequence <= x.found.BooksPosition.Sequence() {
		unseen = x.digests.check(message)
	}
	records, err := x.frames.Records(message)
	if errors.Is(err, schema.ErrNewerFormat) && unseen != nil {
		return unseen // it was of this format when the books were made
	}
	if err != nil {
		return err
	}
	if unseen != nil {
		x.digests, _ = nil, x.Differences.AddDamage(unseen) // books that cannot be read are reported when they are compared
	}
	for i := range records {
		record := &records[i]
		x.add(record, bodyDigest(record))
		if record.Kind == schema.KindDelivery {
			x.checkSignature(record)
		}
	}
	return nil
}

func (x *examination) checkSignature(delivery *schema.StoredRecord) {
	switch providers.Recheck(x.secrets, &delivery.Record) {
	case providers.SignatureValid:
		x.found.Signatures.Valid++
	case providers.Unsigned:
		x.found.Unsigned[delivery.Authentication()]++
	case providers.SignatureUnchecked:
		x.found.Signatures.Unchecked++
		x.found.Missing[delivery.SecretID]++
	case providers.SignatureInvalid:
		if x.found.Signatures.Invalid++; x.found.Signatures.Invalid == 1 {
			x.Differences.add(InSignature, delivery.Position, "this delivery to %s no longer matches its signature by secret %s", delivery.Source, delivery.SecretID)
		}
	}
}
