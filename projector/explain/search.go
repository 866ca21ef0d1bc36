package explain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

// findings are what a reference names.
type findings struct {
	operations []books.Operation
	lines      []books.Line
	decisions  []string
}

func (f *findings) empty() bool { return len(f.operations)+len(f.lines)+len(f.decisions) == 0 }

func (f *findings) addKeys(view *books.View, keys ...ledger.Key) error {
	operations, err := view.WithKeys(keys...)
	f.operations = append(f.operations, operations...)
	return err
}

// addRecord adds what a record is about. Of an import's chunk, or of posted orders, it adds the lines that hold the text.
func (f *findings) addRecord(view *books.View, record *schema.StoredRecord, holds func([]byte) bool) error {
	switch record.Kind {
	case schema.KindDelivery:
		var keys []ledger.Key
		for _, keyed := range providers.Read(new(schema.PayloadReader), &record.Record) {
			keys = append(keys, keyed.Key)
		}
		return f.addKeys(view, keys...)
	case schema.KindLines:
		for text := range bytes.Lines(record.Body) {
			if line := (books.Line{Import: record.ID}); holds(text) && json.Unmarshal(text, &line.KeyedLine) == nil {
				f.lines = append(f.lines, line)
			}
		}
		return nil
	case schema.KindOrders:
		for text := range bytes.Lines(record.Body) {
			if line := (books.Line{Posted: record.At, Position: record.Position}); holds(text) && json.Unmarshal(text, &line) == nil {
				f.lines = append(f.lines, line)
			}
		}
		return nil
	default:
		return f.addDecision(view, record.ID)
	}
}

func (f *findings) addDecision(view *books.View, id string) error {
	decisions, err := view.Decisions()
	for i := range decisions {
		if d := &decisions[i]; d.ID == id {
			f.decisions = append(f.decisions, id)
			for _, keyed := range d.Events(id) {
				err = errors.Join(err, f.addKeys(view, keyed.Key))
			}
			if d.Match != nil {
				err = errors.Join(err, f.addKeys(view, d.Match.Operations...))
			}
		}
	}
	return err
}

func (e Explainer) search(ctx context.Context, reference string) (found findings, err error) {
	if reference == "" {
		return found, nil
	}
	if found, err = e.lookUp(ctx, reference); err != nil || e.Most > 0 {
		return found, err
	}
	// A shop may use its customers' CPFs as references, so being found is no reason to stop.
	if spellings := documentSpellings(reference); spellings != nil && (found.empty() || ledger.CPFsIn(spellings[0]) != nil) {
		spellings = append(spellings, reference)
		return found, e.scanMentions(ctx, &found, spellings)
	}
	if found.empty() && looksLikeID(reference) {
		err = e.scan(ctx, &found, 1, e.View.Position.Sequence(), []string{reference})
	}
	if err == nil && found.empty() && derivedID.MatchString(reference) {
		err = e.scanEntries(&found, reference)
	}
	return found, err
}

// scanEntries looks for an entry's id, which derives from its content and is stored nowhere.
func (e Explainer) scanEntries(found *findings, id string) error {
	for entry, err := range e.View.Entries(books.EntryFilter{}) {
		if err != nil {
			return err
		}
		if entry.ID() == id {
			return found.addKeys(e.View, entry.Operation)
		}
	}
	return nil
}

// lookUp finds what the books index.
func (e Explainer) lookUp(ctx context.Context, reference string) (found findings, err error) {
	resolved, err := e.View.Resolve(reference)
	if err != nil {
		return found, err
	}
	found.operations = resolved.All
	if found.lines, err = books.Collect(e.View.Lines(books.LineFilter{Names: []string{reference}})); err != nil {
		return found, err
	}
	if err = found.addDecision(e.View, reference); err != nil || len(found.operations) > 0 {
		return found, err
	}
	if position, notPosition := schema.ParsePosition(reference); notPosition == nil && position <= e.View.Position {
		for record, err := range schema.ReadRecords(ctx, e.Log, position, position) {
			if err == nil {
				err = found.addRecord(e.View, &record, func([]byte) bool { return true })
			}
			return found, err
		}
	}
	// A line's own id leads to the operations that the line names.
	var names []string
	for _, line := range found.lines {
		names = append(names, line.Names()...)
	}
	found.operations, err = e.View.Find(names...)
	return found, err
}

// scanMentions reads the records that hold a document: those that the index names, and all that it does not have yet.
func (e Explainer) scanMentions(ctx context.Context, found *findings, spellings []string) (err error) {
	var sequences []uint64
	var indexed uint64
	if e.Mentioning != nil {
		sequences, indexed, err = e.Mentioning(ctx, e.View, slices.Collect(ledger.DocumentsIn([]byte(spellings[0]))))
	}
	for i := 0; i < len(sequences) && err == nil; i++ {
		err = e.scan(ctx, found, sequences[i], sequences[i], spellings)
	}
	return cmp.Or(err, e.scan(ctx, found, indexed+1, e.View.Position.Sequence(), spellings))
}

// scan reads some of the log's messages for the records that hold one of some words.
func (e Explainer) scan(ctx context.Context, found *findings, first, last uint64, words []string) error {
	holds := func(text []byte) bool { return holdsAny(text, words) }
	for record, err := range schema.ScanRecords(ctx, e.Log, schema.PositionAt(first, 0), min(schema.PositionAt(last, schema.MaxFrameRecords), e.View.Position)) {
		if err == nil && (holds(record.Body) || holds([]byte(record.Headers))) {
			err = found.addRecord(e.View, &record, holds)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// looksLikeID keeps a word that every payload has, such as "production", from telling the whole ledger's story.
func looksLikeID(reference string) bool {
	const shortestID = 12
	return len(reference) >= shortestID && strings.ContainsFunc(reference, unicode.IsDigit)
}

var (
	derivedID = regexp.MustCompile(`^[0-9a-f]{16}$`)
	cpfParts  = regexp.MustCompile(`^(\d{3})[. ]?(\d{3})[. ]?(\d{3})[-./ ]?(\d{2})$`)
	cnpjParts = regexp.MustCompile(`^([0-9A-Z]{2})\.?([0-9A-Z]{3})\.?([0-9A-Z]{3})/?([0-9A-Z]{4})-?(\d{2})$`)
)

// IsDocument reports whether a reference may be a CPF or a CNPJ.
func IsDocument(reference string) bool { return documentSpellings(strings.TrimSpace(reference)) != nil }

// documentSpellings returns the ways in which a payload may write a CPF or a CNPJ, bare digits first. A CNPJ may have letters.
func documentSpellings(reference string) (spellings []string) {
	reference = strings.ToUpper(reference)
	spell := func(parts *regexp.Regexp, layouts ...string) {
		for _, layout := range layouts {
			if parts.MatchString(reference) {
				spellings = append(spellings, parts.ReplaceAllString(reference, layout))
			}
		}
	}
	spell(cpfParts, "$1$2$3$4", "$1.$2.$3-$4", "$1$2$3-$4")
	spell(cnpjParts, "$1$2$3$4$5", "$1.$2.$3/$4-$5", `$1.$2.$3\/$4-$5`)
	return spellings
}

// holdsAny reports whether a word stands in the text by itself, and not within a longer number or id.
func holdsAny(text []byte, words []string) bool {
	joined := func(at int) bool {
		return 0 <= at && at < len(text) && text[at] < unicode.MaxASCII && (unicode.IsDigit(rune(text[at])) || unicode.IsLetter(rune(text[at])))
	}
	for _, word := range words {
		for from := 0; ; from++ {
			offset := bytes.Index(text[from:], []byte(word))
			if offset < 0 {
				break
			}
			if from += offset; !joined(from-1) && !joined(from+len(word)) {
				return true
			}
		}
	}
	return false
}
