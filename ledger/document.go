package ledger

import "iter"

// The forms of a CPF and of a CNPJ: 9 is a digit, A a digit or a letter, and a dot is where punctuation or a space may stand.
const (
	cpfForm  = "999.999.999.99"
	cnpjForm = "AA.AAA.AAA.AAAA.99"
)

// DocumentsIn yields whatever in a text has the form of a CPF or a CNPJ, and is no part of a longer word or number.
// Each is in upper case, without its punctuation. Check digits are not looked at.
func DocumentsIn(text []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		const shortest, longest = 11, 14
		for start := 0; start+shortest <= len(text); start++ {
			if !isAlphanumeric(text[start]) {
				continue
			}
			end := start + 1
			for end < len(text) && isAlphanumeric(text[end]) {
				end++
			}
			// Most words are ruled out by their length and what follows them.
			if length := end - start; length == shortest || length == longest || length < longest && isDocumentMark(byteAt(text, end)) {
				for _, form := range [...]string{cpfForm, cnpjForm} {
					if document := documentAt(text[start:], form); document != "" && !yield(document) {
						return
					}
				}
			}
			start = end
		}
	}
}

func documentAt(text []byte, form string) string {
	var bare [14]byte
	at, length := 0, 0
	for i := 0; i < len(form); i++ {
		if at == len(text) {
			return ""
		}
		switch c := text[at]; {
		case form[i] != '.' && isDigit(c):
			bare[length], at, length = c, at+1, length+1
		case form[i] == 'A' && isAlphanumeric(c):
			bare[length], at, length = c&^('a'-'A'), at+1, length+1
		case form[i] != '.':
			return ""
		case c == '\\' && byteAt(text, at+1) == '/': // as JSON may write it
			at += 2
		case c != '\\' && isDocumentMark(c):
			at++
		}
	}
	if isAlphanumeric(byteAt(text, at)) {
		return ""
	}
	return string(bare[:length])
}

func isDocumentMark(c byte) bool { return c == '.' || c == '-' || c == '/' || c == ' ' || c == '\\' }
