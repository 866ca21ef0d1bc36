package ledger

import (
	"regexp"
	"strings"
	"unicode"
)

// cpf matches eleven digits that stand alone, with or without a CPF's punctuation.
var cpf = regexp.MustCompile(`(^|[^0-9A-Za-z])\d{3}[. ]?(\d{3})[. ]?(\d{3})[-./ ]?\d{2}\b`)

// MaskCPFs hides all but the middle six digits of anything in the text that looks like a CPF, as Pix receipts do.
func MaskCPFs(text string) string {
	// Counting digits first spares most text the much slower pattern.
	digits := 0
	for _, c := range []byte(text) {
		switch {
		case '0' <= c && c <= '9':
			if digits++; digits == 11 {
				return cpf.ReplaceAllString(text, "$1***.$2.$3-**")
			}
		case c != '.' && c != '-' && c != ' ' && c != '/':
			digits = 0
		}
	}
	return text
}

// Printable replaces line breaks, escape codes and direction marks, so that someone's text cannot pose as ours.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
