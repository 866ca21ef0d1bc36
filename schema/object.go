package schema

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"github.com/lastro-ledger/lastro/ledger"
)

// Object is a JSON object in a payload. A null field counts as absent. The first field
// that is present and wrong, or needed and missing, makes its operation unreadable.
type Object struct {
	fields *fastjson.Object
	reader *PayloadReader
}

// Refuse makes the operation unreadable because of a field.
func (o Object) Refuse(field string, cause error) {
	if o.reader.err == nil {
		o.reader.err = fmt.Errorf("%s: %w", field, cause)
	}
}

// ErrMissing is the cause for a field that is needed and absent.
var ErrMissing = errors.New("needed and missing")

func (o Object) field(name string) *fastjson.Value {
	if o.fields == nil {
		return nil
	}
	if value := o.fields.Get(name); value != nil && value.Type() != fastjson.TypeNull {
		return value
	}
	return nil
}

// scalar returns a string's content or a number's digits.
func (o Object) scalar(name string) (text string, present, isScalar bool) {
	switch value := o.field(name); {
	case value == nil:
		return "", false, true
	case value.Type() == fastjson.TypeString:
		return o.reader.keep(value.GetStringBytes()), true, true
	case value.Type() == fastjson.TypeNumber:
		var digits [32]byte
		return o.reader.keep(value.MarshalTo(digits[:0])), true, true
	default:
		return "", true, false
	}
}

// Object returns a nested object, which is empty if the field is anything else.
func (o Object) Object(name string) Object { return Object{o.field(name).GetObject(), o.reader} }

// Has reports whether a field is there.
func (o Object) Has(name string) bool { return o.field(name) != nil }

// IsEmpty reports whether the object has no fields, or is not there.
func (o Object) IsEmpty() bool { return o.fields == nil || o.fields.Len() == 0 }

// Objects returns a list of at most limit objects.
func (o Object) Objects(name string, limit int) []Object {
	objects, err := o.list(name, limit)
	if err != nil {
		o.Refuse(name, err)
	}
	return objects
}

// OneOrMore is Objects for a field that may hold a lone object. It refuses nothing, and leaves the error to its caller.
func (o Object) OneOrMore(name string, limit int) ([]Object, error) {
	if lone := o.Object(name); !lone.IsEmpty() {
		return []Object{lone}, nil
	}
	objects, err := o.list(name, limit)
	if err != nil {
		err = fmt.Errorf("%s: %w", cmp.Or(name, "the body"), err)
	}
	return objects, err
}

func (o Object) list(name string, limit int) ([]Object, error) {
	value := o.field(name)
	if value == nil {
		return nil, nil
	}
	items, err := value.Array()
	if err != nil || len(items) > limit {
		return nil, fmt.Errorf("not a list of at most %d items", limit)
	}
	objects := make([]Object, len(items))
	for i, item := range items {
		objects[i] = Object{item.GetObject(), o.reader}
	}
	return objects, nil
}

// Text returns a field on which no money depends. Whatever is wrong with it is forgiven.
func (o Object) Text(name string) string {
	text, _, _ := o.scalar(name)
	if len(text) > MaxTextBytes {
		text = strings.Clone(text[:MaxTextBytes])
	}
	if utf8.ValidString(text) {
		return text // much the quicker test
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// WholeText is Text with nothing cut or mended. It is not to be stored.
func (o Object) WholeText(name string) string {
	text, _, _ := o.scalar(name)
	return text
}

// Name returns a field that says whose money it is, or which operation: it is never cut or guessed.
func (o Object) Name(name string) string {
	text, _, isScalar := o.scalar(name)
	if !isScalar || len(text) > MaxTextBytes || !isPlain(text) {
		o.Refuse(name, fmt.Errorf("not plain text of at most %d bytes", MaxTextBytes))
		return ""
	}
	return strings.TrimSpace(text)
}

func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' { // nearly every id is ASCII, which needs no decoding
			return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
		}
	}
	return true
}

// NeededName is Name for a field that must be there.
func (o Object) NeededName(name string) string {
	text := o.Name(name)
	if text == "" {
		o.Refuse(name, ErrMissing)
	}
	return text
}

// Unit reads an amount's text: ledger.ParseReais or ledger.ParseCentavos.
type Unit func(text string) (ledger.Money, error)

// Figure returns an amount, which may be a number in quotes and must not be negative.
func (o Object) Figure(name string, unit Unit) ledger.Figure {
	text, present, _ := o.scalar(name)
	if !present {
		return ledger.Figure{}
	}
	amount, err := unit(text)
	if err == nil && amount < 0 {
		err = errors.New("negative")
	}
	if err != nil {
		o.Refuse(name, err)
		return ledger.Figure{}
	}
	return ledger.Given(amount)
}

// NeededFigure is Figure for a field that must be there.
func (o Object) NeededFigure(name string, unit Unit) ledger.Figure {
	figure := o.Figure(name, unit)
	if !figure.Given {
		o.Refuse(name, ErrMissing)
	}
	return figure
}

// ReadFeeInside reads the figures of an event whose amount includes its fee. It needs the amount or the net.
func (o Object) ReadFeeInside(event *ledger.Event, amount, fee, net string, unit Unit) {
	event.FeeInside = true
	event.Amount, event.Fee, event.Net = o.Figure(amount, unit), o.Figure(fee, unit), o.Figure(net, unit)
	if !event.Amount.Given && !event.Net.Given {
		o.Refuse(amount, ErrMissing)
	}
}

// Shown returns an amount that is only displayed. Whatever is wrong with it is forgiven.
func (o Object) Shown(name string, unit Unit) ledger.Figure {
	text, _, _ := o.scalar(name)
	amount, err := unit(text)
	return ledger.Figure{Value: max(amount, 0), Given: err == nil}
}

// RequireBRL refuses a currency field that names any other.
func (o Object) RequireBRL(name string) {
	if currency := o.Name(name); currency != "" && !strings.EqualFold(currency, "BRL") {
		o.Refuse(name, errors.New("not BRL"))
	}
}
