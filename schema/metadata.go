package schema

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/valyala/fastjson"
	"golang.org/x/text/unicode/norm"

	"github.com/lastro-ledger/lastro/ledger"
)

// What the words of a field's name, in English or Portuguese, say about its value.
var (
	taxIDWords    = strings.Fields("cpf cnpj cpfcnpj taxid rg")
	identityWords = strings.Fields("name nome fullname firstname lastname surname sobrenome razao document documento doc tax")
	payerWords    = strings.Fields("payer pagador counterpart counterparty debtor devedor")
	personWords   = slices.Concat(payerWords, strings.Fields(`customer cliente client buyer comprador user usuario holder titular
		sender remetente recipient receiver recebedor beneficiary beneficiario favorecido billing shipping first last full completo social`))
	orderWords = strings.Fields("order orders orderid pedido pedidos invoice fatura ref reference referencia sku")
)

// Impersonal returns a merchant's metadata as JSON, or nil if it is empty. It leaves out each field that is named
// as a person's name or document, that repeats the counterpart's, or that holds a CPF and is not named as an order's id.
func (o Object) Impersonal(counterpart Counterpart) []byte {
	if o.IsEmpty() {
		return nil
	}
	filter := personFilter{name: wordsOf(counterpart.Name, false), document: unpunctuated(counterpart.Document)}
	return filter.appendObject(make([]byte, 0, 128), o.fields, nil)
}

// personFilter copies JSON without what identifies a person. It writes its own text, since the parser lets through some that is not JSON.
type personFilter struct {
	name     []string
	document string
}

// appendObject takes the words of the object's own name, which are nil at the top.
func (f personFilter) appendObject(text []byte, object *fastjson.Object, parent []string) []byte {
	text = append(text, '{')
	first := len(text)
	object.Visit(func(key []byte, value *fastjson.Value) {
		field := wordsOf(string(key), true)
		if namesPerson(parent, field, value.Type()) || f.identifies(string(key), false) {
			return
		}
		named := append(appendString(appendComma(text, first), string(key)), ':')
		if whole, kept := f.appendValue(named, value, field); kept {
			text = whole
		}
	})
	return append(text, '}')
}

func (f personFilter) appendValue(text []byte, value *fastjson.Value, field []string) (_ []byte, kept bool) {
	switch value.Type() {
	case fastjson.TypeObject:
		return f.appendObject(text, value.GetObject(), field), true
	case fastjson.TypeArray:
		text = append(text, '[')
		first := len(text)
		for _, item := range value.GetArray() {
			if whole, kept := f.appendValue(appendComma(text, first), item, field); kept {
				text = whole
			}
		}
		return append(text, ']'), true
	case fastjson.TypeString:
		content := string(value.GetStringBytes())
		return appendString(text, content), !f.identifies(content, hasAny(field, orderWords))
	default:
		literal := value.MarshalTo(nil)
		if !json.Valid(literal) {
			return text, false
		}
		return append(text, literal...), !f.identifies(string(literal), hasAny(field, orderWords))
	}
}

// namesPerson tells "customerName", and "name" in "customer" or alone, from "productName" and from "name" in "items".
func namesPerson(parent, field []string, holds fastjson.Type) bool {
	switch {
	case hasAny(field, taxIDWords):
		return true
	case hasAny(field, identityWords):
		return hasAny(field, personWords) || hasAny(parent, personWords) || parent == nil && len(field) == 1 && field[0] != "tax" ||
			field[0] == "tax" && hasAny(field, []string{"id", "number"}) || field[0] == "document" && hasAny(field, []string{"number"})
	}
	return len(field) == 1 && hasAny(field, payerWords) && holds != fastjson.TypeObject
}

// identifies reports whether a text has the counterpart's name or document, or any CPF.
// One order number of eleven digits in a hundred passes for a CPF, and a program needs it whole.
func (f personFilter) identifies(text string, isOrder bool) bool {
	const shortestDocument = 11
	if len(f.document) >= shortestDocument && strings.Contains(unpunctuated(text), f.document) || !isOrder && ledger.MaskCPFs(text) != text {
		return true
	}
	if len(f.name) == 0 || len(text) < len(f.name[0]) {
		return false
	}
	// The first and last names are enough: a shop and a bank seldom spell the rest alike.
	words := wordsOf(text, false)
	return slices.Contains(words, f.name[0]) && slices.Contains(words, f.name[len(f.name)-1])
}

// wordsOf returns a text's runs of letters, in lower case and without accents. The result is never nil.
func wordsOf(text string, camelCase bool) []string {
	plain := make([]byte, 0, len(text)+4)
	var last rune
	for _, r := range norm.NFD.String(text) {
		switch {
		case r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r):
			continue
		case !unicode.IsLetter(r):
			plain = append(plain, ' ')
		case camelCase && unicode.IsUpper(r) && unicode.IsLower(last):
			plain = utf8.AppendRune(append(plain, ' '), unicode.ToLower(r))
		default:
			plain = utf8.AppendRune(plain, unicode.ToLower(r))
		}
		last = r
	}
	return strings.Fields(string(plain))
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func unpunctuated(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || r == '-' || r == '/' || r == ' ' {
			return -1
		}
		return r
	}, text)
}

func appendComma(text []byte, first int) []byte {
	if len(text) > first {
		return append(text, ',')
	}
	return text
}

func appendString(text []byte, content string) []byte {
	quoted, _ := json.Marshal(content) // a string always encodes
	return append(text, quoted...)
}
