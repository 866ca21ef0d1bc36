package console

import (
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"

	tags "golang.org/x/text/language"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
)

// language is the catalogue's, with the console's templates bound to it.
type language struct {
	text.Language
	tag       tags.Tag
	templates map[string]*template.Template
}

func loadLanguages() ([]*language, error) {
	english, portuguese := &language{Language: text.English, tag: tags.English}, &language{Language: text.Portuguese, tag: tags.BrazilianPortuguese}
	return []*language{english, portuguese}, errors.Join(english.parseTemplates(), portuguese.parseTemplates())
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

func (l *language) account(account ledger.Account) string {
	if account.IsHeld() {
		return l.Term("held") + " · " + l.Term(account.Cause())
	}
	return l.Term(account)
}

var plainAmount = regexp.MustCompile(`-?\d+\.\d\d`)

// detail puts an exception's particulars in the reader's words, where they are Lastro's own and not a sender's.
func (l *language) detail(e ledger.Exception) string {
	var args []any
	for _, written := range plainAmount.FindAllString(e.Detail, -1) {
		var amount ledger.Money
		if amount.UnmarshalText([]byte(written)) == nil {
			args = append(args, text.Reais(amount))
		}
	}
	if words := l.TextOr(fmt.Sprintf("detail.%s_%d", e.Code, len(args)), ""); words != "" {
		return fmt.Sprintf(words, args...)
	}
	first, rest, _ := strings.Cut(e.Detail, " ")
	switch {
	case e.Is(reconcile.NotOnStatement, reconcile.PayoutNotAtBank, reconcile.CountedTwice, reconcile.NoOrder, reconcile.PaidTwice, reconcile.OrderInTwoWallets):
		return shown(l.Term(first) + " " + rest) // it starts with a movement
	case e.Is(reconcile.DeadlineNear):
		if due, err := time.ParseInLocation("2006-01-02 15:04", rest, ledger.Brasilia); err == nil {
			return l.Term("deadline") + " " + l.Instant(ledger.InstantOf(due))
		}
	}
	return shown(e.Detail)
}
