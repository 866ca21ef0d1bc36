package console

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	tags "golang.org/x/text/language"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/overlap"
	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/reconcile/statement"
	"github.com/lastro-ledger/lastro/schema"
)

// language is the console's words, and its templates bound to them.
type language struct {
	tag       tags.Tag
	report    report.Language
	words     map[string]string
	templates map[string]*template.Template
}

// loadLanguages reads words/, where each key lists its English and then its Portuguese.
func loadLanguages() ([]*language, error) {
	languages := []*language{
		{tag: tags.English, report: report.English, words: map[string]string{}},
		{tag: tags.BrazilianPortuguese, report: report.Portuguese, words: map[string]string{}},
	}
	paths, err := fs.Glob(files, "words/*.toml")
	for _, file := range paths {
		var sections map[string]map[string][2]string
		text, readErr := files.ReadFile(file)
		err = errors.Join(err, readErr, toml.Unmarshal(text, &sections))
		for section, words := range sections {
			for key, translations := range words {
				for i, l := range languages {
					l.words[section+"."+key] = translations[i]
				}
			}
		}
	}
	for _, l := range languages {
		err = errors.Join(err, l.parseTemplates())
	}
	return languages, err
}

func (l *language) parseTemplates() error {
	shared, err := template.New("layout.html").Funcs(l.functions()).ParseFS(files, "templates/shared/*.html")
	if err != nil {
		return err
	}
	l.templates = map[string]*template.Template{}
	paths, err := fs.Glob(files, "templates/*.html")
	for _, file := range paths {
		page, parseErr := template.Must(shared.Clone()).ParseFS(files, file) // only a template that has run cannot be cloned
		l.templates[strings.TrimSuffix(path.Base(file), ".html")], err = page, errors.Join(err, parseErr)
	}
	return err
}

func (c *Console) languageOf(r *http.Request) *language {
	_, best := tags.MatchStrings(tags.NewMatcher([]tags.Tag{c.languages[0].tag, c.languages[1].tag}), r.Header.Get("Accept-Language"))
	return c.languages[best]
}

func (l *language) wordOr(key, fallback string) string {
	if word, known := l.words[key]; known {
		return word
	}
	return fallback
}

// text fills in a key's words. If the first argument is "1" and the key has a form for one, that is used.
func (l *language) text(key string, args ...any) string {
	words := l.wordOr(key, key)
	if len(args) == 0 {
		return words
	}
	if args[0] == "1" {
		words = l.wordOr(key+"_one", words)
	}
	return fmt.Sprintf(words, args...)
}

// term names a value such as a movement or a state, as the workbook does where it has the word.
func (l *language) term(value any) string {
	name := fmt.Sprint(value)
	return l.wordOr("term."+name, l.report.Word(name))
}

func (l *language) account(account ledger.Account) string {
	if account.IsHeld() {
		return l.term("held") + " · " + l.term(account.Cause())
	}
	return l.term(account)
}

var plainAmount = regexp.MustCompile(`-?\d+\.\d\d`)

// detail puts an exception's particulars in the reader's words, where they are Lastro's own and not a sender's.
func (l *language) detail(e ledger.Exception) string {
	var args []any
	for _, text := range plainAmount.FindAllString(e.Detail, -1) {
		var amount ledger.Money
		if amount.UnmarshalText([]byte(text)) == nil {
			args = append(args, reais(amount))
		}
	}
	if words, known := l.words[fmt.Sprintf("detail.%s_%d", e.Code, len(args))]; known {
		return fmt.Sprintf(words, args...)
	}
	first, rest, _ := strings.Cut(e.Detail, " ")
	switch {
	case e.Is(reconcile.NotOnStatement, reconcile.PayoutNotAtBank, reconcile.CountedTwice, reconcile.NoOrder, reconcile.PaidTwice, reconcile.OrderInTwoWallets):
		return shown(l.term(first) + " " + rest) // it starts with a movement
	case e.Is(reconcile.DeadlineNear):
		if due, err := time.ParseInLocation("2006-01-02 15:04", rest, ledger.Brasilia); err == nil {
			return l.term("deadline") + " " + l.instant(ledger.InstantOf(due))
		}
	}
	return shown(e.Detail)
}

// fileError says why a file was refused, pointing at the page's fields where the reader names a command's flags.
// Each key of the section "file" is a phrase of the reader's message, and the longest that fits is used.
func (l *language) fileError(err error) string {
	if columns, is := errors.AsType[*statement.ColumnsError](err); is {
		switch {
		case columns.OtherLayout != "":
			return l.text("preview.other_layout", columns.OtherLayout)
		case columns.OnlyItems:
			return l.text("preview.only_items")
		}
		var missing []string
		for _, field := range columns.Missing {
			missing = append(missing, l.text("column."+string(field)))
		}
		return l.text("preview.missing_columns", strings.Join(missing, ", "))
	}
	cause, prefix := err.Error(), ""
	var amounts []any
	if line, is := errors.AsType[*statement.LineError](err); is {
		cause, prefix = line.Detail, l.text("preview.at_line", line.Line, excerpt(line.Value))+" "
		if line.Column != "" {
			prefix = l.text("preview.at_cell", line.Line, excerpt(line.Column), excerpt(line.Value)) + " "
		}
		for _, amount := range line.Amounts {
			amounts = append(amounts, reais(amount))
		}
	}
	best := ""
	for key := range l.words {
		if phrase, is := strings.CutPrefix(key, "file."); is && strings.Contains(cause, phrase) && (len(key) > len(best) || len(key) == len(best) && key < best) {
			best = key
		}
	}
	if best == "" {
		return prefix + shown(cause)
	}
	return prefix + l.text(best, amounts...)
}

func (l *language) question(q *overlap.Question) string {
	describe := func(line *schema.Line) string {
		return strings.TrimSpace(fmt.Sprintf("%s, %s, “%s” %s", l.day(line.Day), reais(line.Amount), excerpt(line.Description), excerpt(cmp.Or(line.Names()...))))
	}
	return l.text("preview.overlap", q.Line.Number, describe(&q.Line), q.Earlier.Number, excerpt(q.File), describe(&q.Earlier), q.Count)
}
