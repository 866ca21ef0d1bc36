package ledger

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const cpfDigits = 11

// MaskCPFs hides all but the middle six digits of each CPF in the text, as Pix receipts do.
// A CPF is eleven digits whose check digits hold, zero-padded or joined to letters too. Written in full
// (123.456.789-00) or labelled CPF it needs no check digits. Ids, hashes, positions and amounts stay.
// It runs on every cell of an export, so patterns are tried only on a number that has passed.
func MaskCPFs(text string) string {
	var masked []byte
	copied := 0
	for n, found := nextCPF(text, 0); found; n, found = nextCPF(text, n.end+1) {
		masked = append(append(masked, text[copied:n.start]...), "***."...)
		masked = append(append(append(append(masked, n.digits[3:6]...), '.'), n.digits[6:9]...), "-**"...)
		copied = n.end
	}
	if masked == nil {
		return text
	}
	return string(append(masked, text[copied:]...))
}

// CPFsIn returns the digits of each CPF that MaskCPFs would hide.
func CPFsIn(text string) (cpfs []string) {
	for n, found := nextCPF(text, 0); found; n, found = nextCPF(text, n.end+1) {
		cpfs = append(cpfs, string(n.digits[:]))
	}
	return cpfs
}

func nextCPF(text string, from int) (n number, found bool) {
	for i := from; i+cpfDigits <= len(text); i++ {
		if !isDigit(text[i]) {
			continue
		}
		n, found = cpfAt(text, i)
		// Digits after a % may end an escape, as in Maria%2012345678909.
		if percent := strings.LastIndexByte(text[max(i-2, 0):i], '%'); !found && percent >= 0 {
			n, found = cpfAt(text, max(i-2, 0)+percent+len("%20"))
		}
		if found {
			break
		}
		i = skip(text, i, isDigit)
	}
	return n, found
}

// MaskDocument masks a field that is known to be a CPF or a CNPJ, whatever its check digits.
func MaskDocument(document string) string {
	const label = "CPF "
	return MaskCPFs(label + document)[len(label):]
}

// MaskCPFsInJSON masks every string of valid JSON, and leaves the rest as it is.
func MaskCPFsInJSON(text []byte) []byte {
	masked := make([]byte, 0, len(text))
	for {
		start := bytes.IndexByte(text, '"')
		if start < 0 {
			return append(masked, text...)
		}
		end := start + 1
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		quoted, value := text[start:end+1], string(text[start+1:end])
		if strings.Contains(value, `\`) {
			_ = json.Unmarshal(quoted, &value) // it is valid, and an escape's digits must not join a number
		}
		if hidden := MaskCPFs(value); hidden != value {
			quoted, _ = json.Marshal(hidden) // a string always encodes
		}
		masked, text = append(append(masked, text[:start]...), quoted...), text[end+1:]
	}
}

// number is eleven digits laid out as a CPF may be. It is text[start:end], padding included.
type number struct {
	start, end int
	digits     [cpfDigits]byte
	// marks are what stands between the four groups, or zero.
	marks [3]byte
}

// cpfAt reads the CPF whose padding or first digit is at start.
func cpfAt(text string, start int) (number, bool) {
	padding, run := skip(text, start, func(c byte) bool { return c == '0' }), skip(text, start, isDigit)
	for first := max(start, run-cpfDigits); first <= min(padding, run-3); first++ {
		n := number{start: start}
		if n.read(text, first) && n.isCPF(text) && !n.isInID(text) {
			return n, true
		}
	}
	return number{}, false
}

func (n *number) read(text string, at int) bool {
	for i := range n.digits {
		if c := byteAt(text, at); i > 0 && i%3 == 0 && (c == '.' || c == ' ' || i == 9 && (c == '-' || c == '/')) {
			n.marks[i/3-1], at = c, at+1
		}
		if n.digits[i], at = byteAt(text, at), at+1; !isDigit(n.digits[i]) {
			return false
		}
	}
	n.end = at
	return !isDigit(byteAt(text, at))
}

func (n *number) isCPF(text string) bool {
	return n.marks == [3]byte{'.', '.', '-'} || endsInLabel(text[:n.start]) || n.checks() && !n.isFigure(text)
}

// checks reports whether the check digits hold. They do for one digit repeated, which is nobody's CPF.
func (n *number) checks() bool {
	for length := 9; length < cpfDigits; length++ {
		sum := 0
		for i, digit := range n.digits[:length] {
			sum += int(digit-'0') * (length + 1 - i)
		}
		if sum*10%11%10 != int(n.digits[length]-'0') {
			return false
		}
	}
	return bytes.Count(n.digits[:], n.digits[:1]) < cpfDigits
}

func endsInLabel(text string) bool {
	text = strings.TrimRight(text[max(len(text)-24, 0):], ` :=#._-+"'(nNº°`)
	for _, label := range [...]string{"cpf", "cpf/cnpj"} {
		if strings.EqualFold(text[max(len(text)-len(label), 0):], label) {
			return true
		}
	}
	return false
}

// figureEnd is an amount's centavos or a position's index.
var figureEnd = regexp.MustCompile(`^(\.\d\d|:\d{1,5})\.?($|[^.0-9A-Za-z])`)

// isFigure reports whether the number is an amount, a position or an IP address, or runs into one.
func (n *number) isFigure(text string) bool {
	switch next := byteAt(text, n.end); {
	case n.marks == [3]byte{}:
		return (next == '.' || next == ':') && text[n.start] != '0' && !isAlphanumeric(byteAt(text, n.start-1)) && figureEnd.MatchString(text[n.end:])
	case n.marks[2] == ' ':
		return strings.IndexByte(".,:/-", next) >= 0 && isDigit(byteAt(text, n.end+1))
	case n.marks[2] == '.':
		_, notAddress := netip.ParseAddr(text[n.start:n.end])
		return n.marks[1] != '.' || notAddress == nil
	}
	return false
}

var (
	// wordID is one of Lastro's ids, a hash, a cuid, an end-to-end id or a token.
	wordID = regexp.MustCompile(`^([0-9a-f]{16}|[0-9a-fA-F]{32,}|c[0-9a-z]{24}|[ED][0-9A-Z]{8}\d{12}[0-9A-Za-z]{11}|[A-Z2-7]{26})$`)
	// markedID is a UUID, a hash or a signature in base64, a public key or a page's cursor.
	markedID = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-z+/]{43,}=|\+[0-9a-f]{8}\+[0-9a-z+/]{44}|\d+_\d{16}_\d+`)
)

const shortestWordID, shortestMarkedID, longestID = 16, 30, 128

// isInID reports whether the digits are part of something that must stay whole, as they can be by chance.
func (n *number) isInID(text string) bool {
	for _, at := range [...]int{n.start, n.end - 1} {
		from, to := around(text, at, isAlphanumeric)
		if to-from >= shortestWordID && skip(text, from, isDigit) < to && wordID.MatchString(text[from:to]) {
			return true
		}
	}
	from, to := around(text, n.start, func(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("+/=-_", c) >= 0 })
	if to-from < shortestMarkedID {
		return false
	}
	for _, id := range markedID.FindAllStringIndex(text[from:to], -1) {
		if from+id[0] <= n.start && n.start < from+id[1] {
			return true
		}
	}
	return false
}

// around returns the bounds of the run of bytes that holds one. They are limited, so that no text takes quadratic time.
func around(text string, at int, in func(byte) bool) (from, to int) {
	from = at
	for from > max(at-longestID, 0) && in(text[from-1]) {
		from--
	}
	return from, skip(text[:min(at+longestID, len(text))], at, in)
}

func skip(text string, at int, in func(byte) bool) int {
	for at < len(text) && in(text[at]) {
		at++
	}
	return at
}

// byteAt returns zero outside the text.
func byteAt[T string | []byte](text T, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isAlphanumeric looks in a table, since random ids would defeat a processor's guess at each comparison.
func isAlphanumeric(c byte) bool { return alphanumeric[c] }

var alphanumeric = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = isDigit(c) || unicode.IsLetter(rune(c))
	}
	return table
}()

// Printable replaces line breaks, escape codes and direction marks, so that someone's text cannot pose as ours.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
