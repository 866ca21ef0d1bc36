package console

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/statement"
)

// sources returns the text of the files that match, tests left out.
func sources(t *testing.T, patterns ...string) (all string) {
	t.Helper()
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			text, err := fs.ReadFile(os.DirFS(filepath.Dir(path)), filepath.Base(path))
			require.NoError(t, err)
			if !strings.HasSuffix(path, "_test.go") {
				all += string(text)
			}
		}
	}
	return all
}

func named(t *testing.T, text, prefix, pattern string) (keys []string) {
	t.Helper()
	for _, groups := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		keys = append(keys, prefix+groups[1])
	}
	require.NotEmpty(t, keys, pattern)
	return keys
}

func prefixed[T ~string](prefix string, values []T) (keys []string) {
	for _, value := range values {
		keys = append(keys, prefix+string(value))
	}
	return keys
}

func TestBothLanguagesHaveEveryWord(t *testing.T) {
	languages, err := loadLanguages()
	require.NoError(t, err)
	english, portuguese := languages[0], languages[1]
	verbs := regexp.MustCompile(`%[a-z]`)
	for key, words := range english.words {
		assert.NotEmpty(t, words, key)
		assert.NotEmpty(t, portuguese.words[key], key)
		assert.Equal(t, verbs.FindAllString(words, -1), verbs.FindAllString(portuguese.words[key], -1), key)
	}

	own, reconciling := sources(t, "*.go", "templates/*.html", "templates/shared/*.html"), sources(t, "../../../reconcile/*.go", "../../../reconcile/decide/*.go", "../../../reconcile/importing/*.go")
	reader, rules := sources(t, "../../../reconcile/statement/*.go"), sources(t, "../../../ledger/*.go")
	keys := slices.Concat(
		named(t, own, "", `\b(?:t |text\()"(\w+\.\w+)"`),
		named(t, own, "field.", `\.(?:Field|Select|Choose|Sources)[ (]"(\w+)"[ ,]`),
		named(t, own, "refusal.", `(?:refuse\(http\.\w+, |refusing\(http\.\w+, |wrong\([\w"]+, |say\()"(\w+)"`),
		named(t, reconciling, "refusal.", `\.Refuse\("(\w+)"`),
		named(t, reconciling, "warning.", `\.warn\("(\w+)"`),
		named(t, reconciling, "rule.", `\bRule = "(\w+)"`),
		named(t, reader, "left_out.", `\bReason = "(\w+)"`),
		prefixed("column.", statement.Fields()),
		prefixed("kind.", decisionList{}.Kinds()), prefixed("done.", decisionList{}.Kinds()),
	)
	terms := slices.Concat(
		named(t, own, "", `\bterm[ (]"(\w+)"`), named(t, reconciling, "", `\bLag = "(\w+)"`),
		named(t, rules, "", `\b(?:Step|Kind|Cause|Movement) += "(\w+)"`), prefixed("", ledger.CounterAccounts()),
	)
	for _, problem := range slices.Concat(ledger.Problems(), reconcile.Problems()) {
		keys = append(keys, "what."+problem.Code, "advice."+problem.Code, "term."+string(problem.Kind))
		assert.NotContains(t, english.text("advice."+problem.Code), "`", "advice points at the page, not at a command")
	}
	for _, key := range keys {
		assert.NotEmpty(t, english.words[key], "words/ lacks %s", key)
	}
	for _, term := range terms {
		assert.NotEqual(t, term, portuguese.term(term), "words/ lacks term.%s", term)
	}
	for key := range english.words {
		if phrase, is := strings.CutPrefix(key, "file."); is {
			assert.True(t, strings.Contains(reader, phrase), "the statement reader no longer says %q", phrase)
		}
	}
}

func TestMoneyIsWrittenAsInBrazil(t *testing.T) {
	for money, want := range map[ledger.Money]string{
		0: "R$ 0,00", -5: "−R$ 0,05", 99999: "R$ 999,99", 123456: "R$ 1.234,56", -12345678: "−R$ 123.456,78",
		math.MinInt64: "−R$ 92.233.720.368.547.758,08",
	} {
		assert.Equal(t, want, strings.ReplaceAll(reais(money), "\u00a0", " "))
	}
}

func TestTypedAmounts(t *testing.T) {
	for typed, want := range map[string]string{
		"1.234,56": "1234.56", "1,234.56": "1234.56", "1234.5": "1234.50", "R$ 10": "10.00", "−R$\u00a01.234,56": "-1234.56", "1.234.567": "1234567.00",
		"1.234": "", "1,234": "", "0,005": "", "1e3": "", "12.34,56": "", "dez": "", "10000000000,01": "",
	} {
		in := newInput(nil, asPage)
		if figure := in.amount("amount", typed); want == "" {
			assert.Error(t, in.mistake, typed)
		} else {
			assert.NoError(t, in.mistake, typed)
			assert.Equal(t, want, figure.String())
		}
	}
}

func TestTheChartsAxisHoldsItsFigures(t *testing.T) {
	for _, ends := range [][2]ledger.Money{{0, 0}, {0, 1}, {-1, 0}, {-250_01, 999_99}, {-3e17, 2e18}} {
		a := newAxis(ends[0], ends[1], 10, 100)
		assert.True(t, 10 <= a.y(ends[1]) && a.y(ends[1]) <= a.y(0) && a.y(0) <= a.y(ends[0]) && a.y(ends[0]) <= 110, ends)
		assert.LessOrEqual(t, len(a.ticks(new(language))), 30, ends)
	}
}
