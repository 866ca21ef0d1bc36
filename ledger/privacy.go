package ledger

import (
	"regexp"
	"strings"
	"unicode"
)

// cpf matches eleven digits, with or without a CPF's punctuation, and the letters or digits that touch them.
var cpf = regexp.MustCompile(`([0-9A-Za-z]*?)\d{3}[. ]?(\d{3})[. ]?(\d{3})[-./ ]?\d{2}([0-9A-Za-z]*)`)

// MaskCPFs hides all but the middle six digits of anything in the text that looks like a CPF, as Pix receipts do.
func MaskCPFs(text string) string {
	if !hasElevenDigits(text) {
		return text
	}
	return cpf.ReplaceAllStringFunc(text, func(match string) string {
		parts := cpf.FindStringSubmatch(match)
		if label, rest := parts[1], parts[4]; rest == "" && (label == "" || strings.EqualFold(label, "cpf")) {
			return label + "***." + parts[2] + "." + parts[3] + "-**"
		}
		return match // part of a longer id
	})
}

// hasElevenDigits spares most text the much slower pattern.
func hasElevenDigits(text string) bool {
	digits := 0
	for i := 0; i < len(text) && digits < 11; i++ {
		if c := text[i]; '0' <= c && c <= '9' {
			digits++
		} else if !strings.ContainsRune(".-/ ", rune(c)) {
			digits = 0
		}
	}
	return digits == 11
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
