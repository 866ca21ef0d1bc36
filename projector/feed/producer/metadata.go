package producer

import (
	"cmp"
	"context"
	"slices"

	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

const (
	// maxMetadataBytes bounds a page, since a delivery may be a mebibyte.
	maxMetadataBytes = 32 << 10
	// maxGap is how far apart two frames may be for one read to fetch both, and those between.
	maxGap = 4
)

// readMetadata gives each description the metadata of the first of its deliveries that has any. The books hold none, so it comes from the log.
func readMetadata(ctx context.Context, log schema.Log, waiting []*description) error {
	var reader schema.PayloadReader
	var decoder schema.FrameDecoder
	for round := 0; ; round++ {
		waiting = slices.DeleteFunc(waiting, func(d *description) bool {
			return d.Metadata != nil || d.MetadataTooLarge || round >= len(d.deliveries)
		})
		if len(waiting) == 0 {
			return nil
		}
		slices.SortFunc(waiting, func(a, b *description) int { return cmp.Compare(a.deliveries[round], b.deliveries[round]) })
		positions := make([]schema.Position, len(waiting))
		for i, d := range waiting {
			positions[i] = d.deliveries[round]
		}
		var particulars providers.Particulars
		err := readRecords(ctx, log, &decoder, positions, func(i int, delivery *schema.Record) {
			if i == 0 || positions[i] != positions[i-1] {
				particulars = providers.ParticularsOf(&reader, delivery)
			}
			if metadata := particulars.Metadata(waiting[i].operation); len(metadata) > maxMetadataBytes {
				waiting[i].MetadataTooLarge = true
			} else {
				waiting[i].Metadata = metadata
			}
		})
		if err != nil {
			return err
		}
	}
}

// readRecords lends the record at each of some sorted positions. It decodes each frame once.
func readRecords(ctx context.Context, log schema.Log, decoder *schema.FrameDecoder, positions []schema.Position, use func(int, *schema.Record)) error {
	for next := 0; next < len(positions); {
		last := next
		for last+1 < len(positions) && positions[last+1].Sequence() <= positions[last].Sequence()+maxGap {
			last++
		}
		for message, err := range log.Read(ctx, positions[next].Sequence(), positions[last].Sequence()) {
			var records []schema.StoredRecord
			if err == nil && message.Sequence == positions[next].Sequence() {
				records, err = decoder.Records(message)
			}
			if err != nil {
				return err
			}
			for ; next <= last && positions[next].Sequence() == message.Sequence && positions[next].Index() < len(records); next++ {
				use(next, &records[positions[next].Index()].Record)
			}
		}
		if next <= last {
			return books.ErrAltered
		}
	}
	return nil
}
